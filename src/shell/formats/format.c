/* The list of output formats, and the pieces that several of them share. */
#include "shell/formats/format.h"

#include "shell/util/console.h"
#include "shell/util/text.h"

#include <math.h>

const struct format *const formats[] = {&table_format,  &csv_format,      &json_format,
                                        &ndjson_format, &markdown_format, NULL};

const struct format *format_find(const char *name)
{
    for (const struct format *const *format = formats; *format; format++) {
        if (strcmp((*format)->name, name) == 0)
            return *format;
    }
    struct buffer names = {0};
    for (const struct format *const *format = formats; *format; format++)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", (*format)->name);
    console_report("unknown format '%s'; the formats are %s", name, buffer_string(&names));
    buffer_free(&names);
    return NULL;
}

void writer_separate_results(struct writer *writer)
{
    if (writer->has_written)
        buffer_append_char(&writer->out, '\n');
}

heapsql_type writer_append_readable(const struct writer *writer, int column, struct buffer *out)
{
    heapsql_type type = heapsql_column_type(writer->cursor, column);
    size_t size = 0;
    if (type == HEAPSQL_NULL) {
        buffer_append_string(out, "NULL");
    } else if (type == HEAPSQL_INTEGER) {
        buffer_append_integer(out, heapsql_column_integer(writer->cursor, column));
    } else if (type == HEAPSQL_BLOB) {
        const void *blob = heapsql_column_blob(writer->cursor, column, &size);
        buffer_append_string(out, "x'");
        buffer_append_hex(out, blob, size);
        buffer_append_char(out, '\'');
    } else {
        const char *text = heapsql_column_text(writer->cursor, column, &size);
        text_append_visible(out, text, size);
    }
    return type;
}

bool format_append_whole_real(struct buffer *out, double value)
{
    if (!(fabs(value) < 1e15) || value != trunc(value))
        return false;
    if (signbit(value))
        buffer_append_char(out, '-');
    buffer_append_integer(out, (int64_t)fabs(value));
    return true;
}
