/* The command line, split into flags and operands. A flag is known by the address of its declaration. */
#ifndef SHELL_ARGUMENTS_H
#define SHELL_ARGUMENTS_H

#include "host/memory.h"

#include <stdbool.h>

struct flag {
    const char *name;
    const char *letters;    /* Its short forms. */
    const char *value_name; /* NULL if it takes no value. */
    const char *help;       /* NULL keeps it out of the help. */
    enum { FLAG_ONCE, FLAG_REPEATABLE, FLAG_UNSUPPORTED } use;
};

/* Flags that go together. It ends with NULL. */
typedef const struct flag *const *flag_list;
#define FLAG_LIST(...) ((const struct flag *const[]){__VA_ARGS__, NULL})

struct given_flag {
    const struct flag *flag;
    const char *value; /* "" if it takes none. */
};

struct arguments {
    struct given_flag *given; /* In the order of the command line. */
    size_t given_count;
    char **operands; /* Followed by NULL. */
    int operand_count;
    struct hs_buffer mistake; /* The first thing that is wrong with the flags, if any. */
};

/* Parses all but argv[0]. `lists` ends with NULL. Operands after the first `flag_operands` end the flags, as
 * "--" does. The result borrows the words. */
struct arguments arguments_parse(int argc, char *const *argv, const flag_list *lists, int flag_operands);
void arguments_free(struct arguments *arguments);

/* NULL for a flag that is absent, "" for one that takes no value, and the last value of a repeated one. */
const char *flag_value(const struct arguments *arguments, const struct flag *flag);

/* Leaves *number alone if the flag is absent. Returns false after reporting a value that is out of range. */
bool flag_number(const struct arguments *arguments, const struct flag *flag, long least, long most,
                 long *number);

bool flag_is_among(const struct flag *flag, flag_list list);

/* The first flag of the list that is given, or NULL. */
const struct flag *flag_given_among(const struct arguments *arguments, flag_list list);

#endif
