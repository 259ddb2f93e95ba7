/* Runs SQL and prints its results. */
#ifndef SHELL_RESULTS_H
#define SHELL_RESULTS_H

#include "host/rows.h"
#include "shell/arguments.h"

struct format {
    const char *name;
    heapsql_form form;
};

extern const struct format table_format, csv_format;

/* Ends with NULL. */
extern const struct format *const formats[];

/* Returns NULL, after reporting which formats there are, if none has this name. */
const struct format *format_find(const char *name);

/* How the user wants results shown. */
struct display {
    const struct format *format;
    bool wide;           /* A table keeps its values whole, though it may not fit the terminal. */
    size_t column_limit; /* The most cells that text in a table may take; 0 for no limit. */
};

/* Of standard output, or 0 if that is no terminal. */
size_t display_width(void);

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

/* Says that Ctrl-C has stopped the work. */
void results_report_interrupt(void);

#endif
