/* What a subcommand is. To add one, define a struct command and put it in one of the lists below. */
#ifndef SHELL_COMMAND_H
#define SHELL_COMMAND_H

#include "shell/arguments.h"

enum exit_code { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_PROBLEM_FOUND = 2, EXIT_DAMAGED_TRACE = 3 };

/* Not to know is worse than to be over a budget, as it is within one check. */
static inline enum exit_code worse_exit_code(enum exit_code a, enum exit_code b)
{
    return a == EXIT_FAILED || b == EXIT_FAILED ? EXIT_FAILED : HS_MAX(a, b);
}

enum { MOST_FLAG_LISTS = 14 };

struct command {
    const char *name;                 /* NULL for the form without a command. */
    const char *operands;             /* As the usage line shows them. */
    const char *summary;              /* One line. */
    const char *details;              /* Whole lines, for the command's own help. */
    flag_list flags[MOST_FLAG_LISTS]; /* Every command also takes --help. */
    bool needs_trace;                 /* As its first operand. */
    flag_list traceless_flags;        /* With one of these it needs none. May be NULL. */
    bool runs_program;                /* Its first operand ends the flags. */
    int most_operands;                /* With one trace. */
    bool takes_series;                /* Its trace may be several operands. */
    /* The flags and the number of operands have been checked. The command's name is not an operand. It
     * returns an exit_code, unless it runs a program. */
    enum exit_code (*run)(const struct arguments *arguments);
};

extern const struct command classic_command, metrics_command;

/* Each list ends with NULL. */
extern const struct command *const report_commands[], *const ui_commands[], *const sql_commands[];
extern const struct command *const record_commands[], *const export_commands[];
extern const struct command *const server_commands[], *const cache_commands[];

/* One of the things that a command can do, named by its first operand. */
struct mode {
    const char *name; /* NULL ends a list. */
    enum exit_code (*run)(const struct arguments *arguments);
};

enum exit_code run_mode(const char *command, const struct mode *modes, const struct arguments *arguments);

/* Returns false after reporting that one of the flags, which `mode` has no use for, is given. */
bool refuse_flags(const struct arguments *arguments, flag_list flags, const char *mode);

#endif
