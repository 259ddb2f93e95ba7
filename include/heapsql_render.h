/* heapsql: rows and reports as text. */
#ifndef HEAPSQL_RENDER_H
#define HEAPSQL_RENDER_H

#include "heapsql.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Like heapsql_render, for a caller that joins the reports of many traces: gives a part that is labelled with
 * options->trace, or HEAPSQL_DONE past the last. CSV and NDJSON have a part for each main list; unless
 * options->trace is NULL, it has the columns "trace" and, if it is about a heap, "dump" in front. The other
 * forms have one: in JSON an object with the key "trace", and in JUnit a testsuite element. HTML and SQL are
 * HEAPSQL_MISUSE. */
HEAPSQL_API heapsql_status heapsql_render_part(heapsql_report *report, size_t index, heapsql_form form,
                                               const struct heapsql_render_options *options,
                                               const char **text, size_t *size);

/* Printing rows
 *
 * A printer turns any number of results into one text, which the caller takes piece by piece, so that a
 * result of any size streams. It belongs to no handle. A failure is final: later calls repeat it. */

typedef struct heapsql_printer heapsql_printer;

/* A value of the cursor's current row, in its own type. Text and blobs are in `text`, and are borrowed as
 * with heapsql_column_text. */
HEAPSQL_API struct heapsql_value heapsql_column_value(const heapsql_cursor *cursor, int column);

struct heapsql_printer_options {
    size_t size;         /* sizeof this struct. New fields go last; zero means the default. */
    size_t width;        /* Of the terminal that the text is for. */
    int wide;            /* Non-zero: a table keeps its values whole, though it may not fit that. */
    size_t column_limit; /* The most cells that text in a table may take. */
};

/* `form` is text, which is a table, Markdown, JSON, CSV or NDJSON; another is HEAPSQL_MISUSE. `options` may
 * be NULL. On failure *out is NULL. */
HEAPSQL_API heapsql_status heapsql_printer_new(heapsql_form form,
                                               const struct heapsql_printer_options *options,
                                               heapsql_printer **out);
HEAPSQL_API void heapsql_printer_free(heapsql_printer *printer);

/* A result has at least one column, and each of its rows a value for each. Nothing given is kept. */
HEAPSQL_API heapsql_status heapsql_printer_begin_result(heapsql_printer *printer, const char *const *names,
                                                        size_t count);
HEAPSQL_API heapsql_status heapsql_printer_add_row(heapsql_printer *printer,
                                                   const struct heapsql_value *values);
HEAPSQL_API heapsql_status heapsql_printer_end_result(heapsql_printer *printer);

/* Adds what ends the text, such as JSON's last bracket. If a result has not been ended, as when its query
 * failed, all that has not been taken is dropped first. */
HEAPSQL_API heapsql_status heapsql_printer_finish(heapsql_printer *printer);

/* Takes the text so far, which ends with a whole row, if it has at least `least` bytes; otherwise *size is 0.
 * It is borrowed until the next call on the printer. */
HEAPSQL_API const char *heapsql_printer_take(heapsql_printer *printer, size_t least, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
