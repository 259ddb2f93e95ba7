/* What an output format is. To add one, define a struct format and list it in format.c. */
#ifndef SHELL_FORMATS_FORMAT_H
#define SHELL_FORMATS_FORMAT_H

#include "host/rows.h"

#include <stdbool.h>

/* How the user wants results shown. */
struct display {
    const struct format *format;
    bool wide;           /* A table keeps its values whole, though it may not fit the terminal. */
    size_t column_limit; /* The most cells that text in a table may take; 0 for no limit. */
};

/* The output of one or more statements, on its way to standard output. */
struct writer {
    const struct display *display;
    size_t terminal_width;   /* SIZE_MAX if the output is not a terminal. */
    struct buffer out;       /* Not yet written. Dropped if the statement fails. */
    bool has_written;        /* Something has left `out` for good. */
    bool is_torn;            /* A write stopped part of the way. */
    const struct rows *rows; /* The result being written. */
    int column_count;
    void *state; /* The format's own, from begin_result to end_result. */
};

/* Each function appends to writer->out. The last two may be NULL. */
struct format {
    const char *name;
    void (*begin_result)(struct writer *writer); /* The rows are on the first, if there is one. */
    void (*write_row)(struct writer *writer);
    void (*end_result)(struct writer *writer); /* Also called when the statement failed. */
    void (*end_output)(struct writer *writer);
};

extern const struct format table_format, csv_format, json_format, ndjson_format, markdown_format;

/* Ends with NULL. */
extern const struct format *const formats[];

/* Returns NULL, after reporting which formats there are, if none has this name. */
const struct format *format_find(const char *name);

void json_append_value(struct buffer *out, const struct value *value);

/* `text` has no controls. */
void markdown_append_escaped(struct buffer *out, const char *text);

/* For the formats to use */

static inline bool writer_is_terminal(const struct writer *writer)
{
    return writer->terminal_width != SIZE_MAX;
}

/* Appends an empty line if another result came before. */
void writer_separate_results(struct writer *writer);

/* Appends a value of the current row as people read it, safe for a terminal, and returns its type. */
heapsql_type writer_append_readable(const struct writer *writer, int column, struct buffer *out);

/* Appends the digits of a real that is a small whole number, as counters mostly are, at a fraction of
 * printf's cost. Returns false, having appended nothing, for any other. */
bool format_append_whole_real(struct buffer *out, double value);

/* Appends what stands between the quotes of a JSON string. */
void json_append_escaped(struct buffer *out, const char *text, size_t size);

#endif
