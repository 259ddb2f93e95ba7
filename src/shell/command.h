/* What a subcommand is. To add one, define a struct command and list it in main.c. */
#ifndef SHELL_COMMAND_H
#define SHELL_COMMAND_H

#include "shell/arguments.h"

enum exit_code { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_DAMAGED_TRACE = 3 };

#define FLAG_BIT(id) (UINT64_C(1) << (id))

struct command {
    const char *name;     /* NULL for the form without a command. */
    const char *operands; /* As the usage line shows them. */
    const char *summary;  /* One line. */
    const char *details;  /* Whole lines, for the command's own help. */
    uint64_t flags;       /* The FLAG_BIT of each flag that it takes. */
    bool needs_trace;     /* As its first operand. */
    int most_operands;
    /* The flags and the number of operands have been checked. The command's name is not an operand. */
    enum exit_code (*run)(const struct arguments *arguments);
};

extern const struct command classic_command, query_command, interactive_command;

#endif
