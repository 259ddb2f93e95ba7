/* One JSON object. The sections about a heap are in an element of its array "heaps". */
#include <inttypes.h>

#include "render/report/cells.h"

static void add_comma(struct hs_buffer *out)
{
    struct hs_bytes written = hs_buffer_bytes(out);
    if (!hs_ends_with(written, "{") && !hs_ends_with(written, "["))
        hs_buffer_add_char(out, ',');
}

static void add_key(struct hs_buffer *out, const char *indent, const char *key, const char *suffix)
{
    add_comma(out);
    hs_buffer_format(out, "%s\"%s%s\":", indent, key, suffix);
}

void hs_add_json_steps(struct hs_buffer *out, const struct heapsql_value *value)
{
    hs_buffer_add_char(out, '[');
    for (size_t i = 0; i < value->step_count; i++) {
        hs_buffer_add_text(out, i ? ",{\"id\":" : "{\"id\":");
        if (value->steps[i].id < 0)
            hs_buffer_add_text(out, "null");
        else
            hs_buffer_add_integer(out, value->steps[i].id);
        hs_buffer_add_text(out, ",\"text\":\"");
        hs_text_add_json(out, hs_text(value->steps[i].text));
        hs_buffer_add_text(out, "\"}");
    }
    hs_buffer_add_char(out, ']');
}

static void add_members(struct hs_buffer *out, const struct heapsql_section *rows, size_t row,
                        const char *indent)
{
    static const struct heapsql_value absent = {HEAPSQL_NULL};
    for (size_t column = 0; column < rows->column_count; column++) {
        const char *name = rows->column_names[column];
        const struct heapsql_value *value =
            row < rows->row_count ? &rows->values[row * rows->column_count + column] : &absent;
        add_key(out, indent, name, "");
        hs_add_json_value(out, value);
        if (value->step_count || hs_column_has_steps(name)) {
            add_key(out, indent, name, "_steps");
            hs_add_json_steps(out, value);
        }
    }
}

static void add_rows(struct hs_buffer *out, const struct heapsql_section *rows, const char *indent)
{
    hs_buffer_add_char(out, '[');
    for (size_t row = 0; row < rows->row_count; row++) {
        hs_buffer_format(out, "%s%s{", row ? "," : "", indent);
        add_members(out, rows, row, "");
        hs_buffer_add_char(out, '}');
    }
    hs_buffer_add_char(out, ']');
}

static void add_rest(struct hs_buffer *out, const struct hs_section *section, const char *indent)
{
    if (!section->rows.rows_not_shown)
        return;
    add_key(out, indent, section->rows.key, "_not_shown");
    hs_buffer_format(out, "{\"rows\":%" PRId64, section->rows.rows_not_shown);
    if (section->rest_column)
        hs_buffer_format(out, ",\"%s\":%" PRId64, section->rest_column, section->rest_amount);
    hs_buffer_add_char(out, '}');
}

static void add_section(struct hs_buffer *out, const struct hs_section *section)
{
    const char *indent = section->rows.heap ? "\n    " : "\n  ";
    if (section->layout == HS_SECTION_FACTS) {
        add_members(out, &section->rows, 0, indent);
    } else if (section->rows.key) {
        add_key(out, indent, section->rows.key, "");
        add_rows(out, &section->rows, section->rows.heap ? "\n      " : "\n    ");
        add_rest(out, section, indent);
    }
}

static void add_contents(struct hs_buffer *out, struct hs_section *const *sections, size_t count)
{
    add_key(out, "\n  ", "heaps", "");
    hs_buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (!hs_is_heap(sections[i]))
            continue;
        add_comma(out);
        hs_buffer_add_char(out, '{');
        for (size_t later = i; later < count && sections[later]->rows.heap == &sections[i]->rows; later++)
            add_section(out, sections[later]);
        hs_buffer_add_text(out, "\n  }");
    }
    hs_buffer_add_char(out, ']');
    for (size_t i = 0; i < count; i++) {
        if (!sections[i]->rows.heap)
            add_section(out, sections[i]);
    }
}

void hs_add_report_json(struct hs_buffer *out, const heapsql_report *report,
                        const struct heapsql_render_options *options)
{
    (void)options;
    hs_buffer_add_char(out, '{');
    add_contents(out, report->sections.at, report->sections.count);
    hs_buffer_add_text(out, "\n}\n");
}

void hs_add_labelled_json(struct hs_buffer *out, const heapsql_report *report,
                          const struct heapsql_render_options *options)
{
    hs_buffer_add_text(out, "{\n  \"trace\":\"");
    hs_text_add_json(out, hs_text(options->trace));
    hs_buffer_add_char(out, '"');
    add_contents(out, report->sections.at, report->sections.count);
    hs_buffer_add_text(out, "\n}");
}
