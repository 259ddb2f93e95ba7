/* The command line, split into flags and operands. All commands draw their flags from one list. */
#ifndef SHELL_ARGUMENTS_H
#define SHELL_ARGUMENTS_H

#include "shell/util/buffer.h"

#include <stdbool.h>

enum flag_id {
    FLAG_QUERY_FILE,
    FLAG_QUERY_STRING,
    FLAG_INTERACTIVE,
    FLAG_FORMAT,
    FLAG_WIDE,
    FLAG_STRICT,
    FLAG_MEMORY_LIMIT,
    FLAG_JVM_REFERENCES,
    FLAG_ADD_SQL_PACKAGE,
    FLAG_OVERRIDE_SQL_PACKAGE,
    FLAG_PERF_FILE,
    FLAG_VERSION,
    FLAG_HELP,
    FLAG_HELP_CLASSIC,
    FLAG_COUNT
};

struct flag {
    const char *name;
    const char *letters;    /* Its short forms. */
    const char *value_name; /* NULL if it takes no value. */
    const char *help;
};

extern const struct flag flags[FLAG_COUNT];

struct repeated_flag {
    enum flag_id id;
    const char *value;
};

struct arguments {
    const char *values[FLAG_COUNT]; /* NULL for a flag that is absent, "" for one that takes no value. */
    struct repeated_flag *packages; /* Each use of the two package flags, in order. */
    size_t package_count;
    char **operands;
    int operand_count;
    struct buffer mistake; /* The first thing that is wrong with the flags, if any. */
};

/* The operands are kept in `argv`, which is rearranged. The caller frees `packages` and `mistake`. */
struct arguments arguments_parse(int argc, char **argv);

#endif
