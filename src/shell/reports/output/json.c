/* One JSON object. The sections about a heap are in an element of its array "heaps". */
#include "shell/reports/output/output.h"

#include <inttypes.h>

static void append_key(struct buffer *out, const char *key, const char *indent)
{
    buffer_printf(out, "%s%s\"%s\":", out->data[out->size - 1] == '{' ? "" : ",", indent, key);
}

static void append_members(struct buffer *out, const struct result *rows, size_t row, const char *indent)
{
    for (int column = 0; column < rows->column_count; column++) {
        append_key(out, rows->names[column], indent);
        json_append_value(out, row < rows->row_count ? &result_row(rows, row)[column] : &(struct value){0});
    }
}

void append_json_rows(struct buffer *out, const struct result *rows, const char *indent)
{
    buffer_append_char(out, '[');
    for (size_t row = 0; row < rows->row_count; row++) {
        buffer_printf(out, "%s%s{", row ? "," : "", indent);
        append_members(out, rows, row, "");
        buffer_append_char(out, '}');
    }
    buffer_append_char(out, ']');
}

static void append_rest(struct buffer *out, const struct section *section, const char *indent)
{
    const struct rest *rest = &section->rest;
    if (!rest->count)
        return;
    buffer_printf(out, ",%s\"%s_not_shown\":{\"rows\":%" PRId64, indent, section->kind->key, rest->count);
    if (rest->column)
        buffer_printf(out, ",\"%s\":%" PRId64, rest->column, rest->amount);
    buffer_append_char(out, '}');
}

static void append_sections(struct buffer *out, const struct section *sections, const struct section *heap)
{
    const char *indent = heap ? "\n    " : "\n  ";
    for (const struct section *section = sections; section; section = section->next) {
        if (section->heap == heap && section->kind->layout == LAYOUT_FACTS) {
            append_members(out, &section->rows, 0, indent);
        } else if (section->heap == heap && section->kind->key) {
            append_key(out, section->kind->key, indent);
            append_json_rows(out, &section->rows, heap ? "\n      " : "\n    ");
            append_rest(out, section, indent);
        }
    }
}

void append_json(struct buffer *out, const struct section *sections)
{
    buffer_append_string(out, "{\n  \"heaps\":[");
    for (const struct section *section = sections; section; section = section->next) {
        if (section->heap != section)
            continue;
        buffer_append_string(out, out->data[out->size - 1] == '[' ? "{" : ",{");
        append_sections(out, section, section);
        buffer_append_string(out, "\n  }");
    }
    buffer_append_char(out, ']');
    append_sections(out, sections, NULL);
    buffer_append_string(out, "\n}\n");
}
