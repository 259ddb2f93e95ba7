/* JSON and NDJSON. A row is an object in both. JSON puts the rows of all statements in one array, so that
 * the output is a single document of one shape however many statements there are. */
#include "host/text.h"
#include "shell/formats/format.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void append_escape(struct buffer *out, wchar_t character)
{
    if (character == '"' || character == '\\') {
        buffer_append_char(out, '\\');
        buffer_append_char(out, (char)character);
    } else if (character == '\n') {
        buffer_append_string(out, "\\n");
    } else if (character == '\t') {
        buffer_append_string(out, "\\t");
    } else {
        buffer_printf(out, "\\u%04x", (unsigned)character);
    }
}

void json_append_escaped(struct buffer *out, const char *text, size_t size)
{
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        if (text[at] >= ' ' && text[at] <= '~' && text[at] != '"' && text[at] != '\\') {
            at++;
            continue;
        }
        wchar_t character;
        size_t length = text_decode(text + at, size - at, &character);
        if (length > 1 && !text_is_control(character)) {
            at += length;
            continue;
        }
        buffer_append(out, text + copied, at - copied);
        if (length)
            append_escape(out, character);
        else
            buffer_append_string(out, "\xef\xbf\xbd"); /* U+FFFD, the replacement character. */
        at += length ? length : 1;
        copied = at;
    }
    if (copied < size)
        buffer_append(out, text + copied, size - copied);
}

static void append_real(struct buffer *out, double value)
{
    if (!isfinite(value)) {
        buffer_append_string(out, "null");
    } else if (format_append_whole_real(out, value)) {
        buffer_append_string(out, ".0");
    } else {
        char digits[32];
        (void)snprintf(digits, sizeof digits, "%.*g", DBL_DIG, value);
        if (strtod(digits, NULL) != value)
            (void)snprintf(digits, sizeof digits, "%.*g", DBL_DECIMAL_DIG, value);
        buffer_append_string(out, digits);
    }
}

void json_append_value(struct buffer *out, const struct value *value)
{
    if (value->type == HEAPSQL_NULL) {
        buffer_append_string(out, "null");
    } else if (value->type == HEAPSQL_INTEGER) {
        buffer_append_integer(out, value->integer);
    } else if (value->type == HEAPSQL_REAL) {
        append_real(out, value->real);
    } else {
        buffer_append_char(out, '"');
        if (value->type == HEAPSQL_TEXT)
            json_append_escaped(out, value->bytes, value->size);
        else
            buffer_append_hex(out, value->bytes, value->size);
        buffer_append_char(out, '"');
    }
}

static bool is_taken(struct buffer *keys, int column)
{
    for (int earlier = 0; earlier < column; earlier++) {
        if (strcmp(buffer_string(&keys[earlier]), buffer_string(&keys[column])) == 0)
            return true;
    }
    return false;
}

/* Parsers keep only one of two equal keys, so a repeated name gets its position: id, id:2. */
static void make_keys(struct writer *writer)
{
    struct buffer *keys = allocated(calloc((size_t)writer->column_count, sizeof *keys));
    for (int column = 0; column < writer->column_count; column++) {
        const char *name = writer->rows->names[column];
        json_append_escaped(&keys[column], name, strlen(name));
        while (is_taken(keys, column))
            buffer_printf(&keys[column], ":%d", column + 1);
    }
    writer->state = keys;
}

static void free_keys(struct writer *writer)
{
    struct buffer *keys = writer->state;
    for (int column = 0; column < writer->column_count; column++)
        buffer_free(&keys[column]);
    free(keys);
}

static void append_object(struct writer *writer)
{
    const struct buffer *keys = writer->state;
    struct buffer *out = &writer->out;
    for (int column = 0; column < writer->column_count; column++) {
        buffer_append(out, column ? ",\"" : "{\"", 2);
        buffer_append(out, keys[column].data, keys[column].size);
        buffer_append_string(out, "\":");
        json_append_value(out, &writer->rows->values[column]);
    }
    buffer_append_char(out, '}');
}

static void write_element(struct writer *writer)
{
    buffer_append(&writer->out, writer->has_written || writer->out.size ? ",\n" : "[\n", 2);
    append_object(writer);
}

static void close_array(struct writer *writer)
{
    buffer_append_string(&writer->out, writer->has_written ? "\n]\n" : "[]\n");
}

static void write_line(struct writer *writer)
{
    append_object(writer);
    buffer_append_char(&writer->out, '\n');
}

const struct format json_format = {.name = "json",
                                   .begin_result = make_keys,
                                   .write_row = write_element,
                                   .end_result = free_keys,
                                   .end_output = close_array};

const struct format ndjson_format = {
    .name = "ndjson", .begin_result = make_keys, .write_row = write_line, .end_result = free_keys};
