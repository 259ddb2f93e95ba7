/* Runs SQL and prints its results. */
#ifndef SHELL_RESULTS_H
#define SHELL_RESULTS_H

#include "host/script.h"
#include "shell/arguments.h"
#include "shell/formats/format.h"

extern const struct flag format_flag;
extern const struct flag *const display_flags[]; /* --format and --wide. */

/* Returns false after reporting an unknown format. */
bool display_read(struct display *display, const struct arguments *arguments,
                  const struct format *by_default);

/* Runs the scripts in turn, as one output, and stops at the first failure. Returns false after reporting
 * it. */
bool results_print(heapsql *handle, const struct display *display, struct script *scripts, size_t count);

/* The same for results from any source. */
bool results_print_rows(const struct display *display, struct rows *rows);

/* Each function is given `context`. */
struct row_visitor {
    void *context;
    void (*begin_result)(void *context, const struct rows *rows); /* Of a statement that has columns. */
    void (*take_row)(void *context, const struct rows *rows);
};

/* Runs a script and prints nothing. Returns false after reporting a failure. */
bool results_visit(heapsql *handle, struct script *script, struct row_visitor visitor);

#endif
