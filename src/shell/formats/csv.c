/* CSV as Perfetto's trace processor prints it, so that scripts which read it keep working. The one change
 * is that a quote inside text is doubled. */
#include "host/text.h"
#include "shell/formats/format.h"

#include <stdio.h>

enum { LONGEST_REAL = 255 };

static void append_quoted(struct writer *writer, const char *text)
{
    struct buffer *out = &writer->out;
    buffer_append_char(out, '"');
    while (text) {
        const char *end = strchrnul(text, '"');
        if (writer_is_terminal(writer))
            text_append_visible(out, text, (size_t)(end - text));
        else
            buffer_append(out, text, (size_t)(end - text));
        if (!*end)
            break;
        buffer_append_string(out, "\"\"");
        text = end + 1;
    }
    buffer_append_char(out, '"');
}

static void append_real(struct buffer *out, double value)
{
    if (format_append_whole_real(out, value)) {
        buffer_append_string(out, ".000000");
        return;
    }
    char digits[LONGEST_REAL + 1];
    (void)snprintf(digits, sizeof digits, "%f", value);
    buffer_append_string(out, digits);
}

static void write_header(struct writer *writer)
{
    writer_separate_results(writer);
    for (int column = 0; column < writer->column_count; column++) {
        append_quoted(writer, writer->rows->names[column]);
        buffer_append_char(&writer->out, column + 1 < writer->column_count ? ',' : '\n');
    }
}

static void write_row(struct writer *writer)
{
    struct buffer *out = &writer->out;
    for (int column = 0; column < writer->column_count; column++) {
        const struct value *value = &writer->rows->values[column];
        switch (value->type) {
        case HEAPSQL_NULL:
            buffer_append_string(out, "\"[NULL]\"");
            break;
        case HEAPSQL_INTEGER:
            buffer_append_integer(out, value->integer);
            break;
        case HEAPSQL_REAL:
            append_real(out, value->real);
            break;
        case HEAPSQL_TEXT:
            append_quoted(writer, value->bytes);
            break;
        case HEAPSQL_BLOB:
            buffer_append_string(out, "\"<raw bytes>\"");
            break;
        }
        buffer_append_char(out, column + 1 < writer->column_count ? ',' : '\n');
    }
}

const struct format csv_format = {.name = "csv", .begin_result = write_header, .write_row = write_row};
