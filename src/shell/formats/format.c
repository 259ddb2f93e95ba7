/* The list of output formats, and the pieces that several of them share. */
#include "shell/formats/format.h"

#include "host/console.h"
#include "host/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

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

/* As CAST(value AS TEXT) spells it: 15 digits, and always a point. */
static void append_readable_real(struct buffer *out, double value)
{
    if (isinf(value)) {
        buffer_append_string(out, value < 0 ? "-Inf" : "Inf");
        return;
    }
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.*g", DBL_DIG, value);
    size_t mantissa_size = strcspn(digits, "e");
    buffer_append(out, digits, mantissa_size);
    buffer_append_string(out, strchr(digits, '.') ? "" : ".0");
    buffer_append_string(out, digits + mantissa_size);
}

heapsql_type writer_append_readable(const struct writer *writer, int column, struct buffer *out)
{
    const struct value *value = &writer->rows->values[column];
    if (value->type == HEAPSQL_NULL) {
        buffer_append_string(out, "NULL");
    } else if (value->type == HEAPSQL_INTEGER) {
        buffer_append_integer(out, value->integer);
    } else if (value->type == HEAPSQL_REAL) {
        append_readable_real(out, value->real);
    } else if (value->type == HEAPSQL_BLOB) {
        buffer_append_string(out, "x'");
        buffer_append_hex(out, value->bytes, value->size);
        buffer_append_char(out, '\'');
    } else {
        text_append_visible(out, value->bytes, value->size);
    }
    return value->type;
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
