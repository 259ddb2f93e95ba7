/* Sections as one HTML page: their rows and looks as JSON, which web/src/report draws. A page is passed
 * around, so it has only the columns that it shows. */
#include "render/report/page.h"

#include "render/report/cells.h"

static const char *const layout_names[] = {
    [HS_SECTION_TABLE] = "table", [HS_SECTION_TREE] = "tree",   [HS_SECTION_LIST] = "list",
    [HS_SECTION_NOTES] = "notes", [HS_SECTION_FACTS] = "facts", [HS_SECTION_CHART] = "chart",
    [HS_SECTION_FLAME] = "flame",
};

static const char *const style_names[] = {
    [HS_CELL_AMOUNT] = "amount",   [HS_CELL_AMOUNT_CHANGE] = "amount_change",
    [HS_CELL_COUNT] = "count",     [HS_CELL_COUNT_CHANGE] = "count_change",
    [HS_CELL_PERCENT] = "percent", [HS_CELL_ID] = "id",
    [HS_CELL_NAME] = "name",       [HS_CELL_SENTENCE] = "sentence",
    [HS_CELL_PATH] = "path",       [HS_CELL_STACK] = "stack",
};

static void add_text_member(struct hs_buffer *out, const char *before, const char *key, const char *text)
{
    hs_buffer_format(out, "%s\"%s\":\"", before, key);
    hs_text_add_json(out, hs_text(text));
    hs_buffer_add_char(out, '"');
}

static bool is_needed(const struct hs_view *view, const char *name)
{
    bool is_shown = !view->section->shown || strcmp(name, "level") == 0 || strcmp(name, "unit") == 0 ||
                    strcmp(name, "short_path") == 0 ||
                    (view->section->layout == HS_SECTION_NOTES && strcmp(name, "kind") == 0);
    for (size_t column = 0; column < view->column_count; column++)
        is_shown |= strcmp(view->columns[column]->name, name) == 0;
    return is_shown;
}

static void add_value(struct hs_buffer *out, const char *name, const struct heapsql_value *value)
{
    if (value->step_count || hs_column_has_steps(name))
        hs_add_json_steps(out, value);
    else
        hs_add_json_value(out, value);
}

/* The first row has the names. */
static void add_rows(struct hs_buffer *out, const struct hs_view *view)
{
    const struct heapsql_section *rows = &view->section->rows;
    for (size_t row = 0; row <= rows->row_count; row++) {
        const char *comma = "";
        hs_buffer_add_text(out, row ? ",[" : "[");
        for (size_t column = 0; column < rows->column_count; column++) {
            const char *name = rows->column_names[column];
            if (!is_needed(view, name))
                continue;
            hs_buffer_add_text(out, comma);
            comma = ",";
            if (row)
                add_value(out, name, &rows->values[(row - 1) * rows->column_count + column]);
            else
                hs_buffer_format(out, "\"%s\"", name);
        }
        hs_buffer_add_char(out, ']');
    }
}

static void add_view(struct hs_buffer *out, struct hs_view *view)
{
    const struct hs_section *section = view->section;
    const struct heapsql_section *heap = section->rows.heap;
    add_text_member(out, "{", "layout", hs_is_heap(section) ? "heap" : layout_names[section->layout]);
    add_text_member(out, ",", "heading", section->rows.heading);
    add_text_member(out, ",", "heap_kind", heap ? hs_text_at(heap, 0, "kind") : "");
    add_text_member(out, ",", "unit", heap ? hs_text_at(heap, 0, "unit") : "bytes");
    add_text_member(out, ",", "rest", hs_view_rest(view));
    hs_buffer_add_text(out, ",\"columns\":[");
    for (size_t column = 0; column < view->column_count; column++) {
        add_text_member(out, column ? ",{" : "{", "key", view->columns[column]->name);
        add_text_member(out, ",", "label", view->columns[column]->label);
        add_text_member(out, ",", "style", style_names[view->columns[column]->style]);
        hs_buffer_add_char(out, '}');
    }
    hs_buffer_add_text(out, "],\"rows\":[");
    add_rows(out, view);
    hs_buffer_add_text(out, "]}");
}

static void add_sections(struct hs_buffer *out, const heapsql_report *report)
{
    const char *comma = "";
    for (uint32_t i = 0; i < report->sections.count; i++) {
        struct hs_view view = hs_view_of(report->sections.at[i], out);
        if (view.row_count && (view.column_count || !view.section->shown)) {
            hs_buffer_add_text(out, comma);
            comma = ",\n";
            add_view(out, &view);
        }
        hs_view_close(&view, out);
    }
}

/* In JSON a < can only be in a string. Without any, nothing can end the element that holds it. */
static void add_without_tags(struct hs_buffer *out, struct hs_bytes json)
{
    while (json.size) {
        const struct hs_bytes plain = hs_before(json, "<");
        hs_buffer_add(out, plain);
        hs_buffer_add_text(out, plain.size < json.size ? "\\u003c" : "");
        json = hs_after(json, "<");
    }
}

void hs_add_report_page(struct hs_buffer *out, const heapsql_report *report,
                        const struct heapsql_render_options *options)
{
    struct hs_buffer json = hs_buffer_new(out->pool);
    add_text_member(&json, "{", "command", report->command);
    add_text_member(&json, ",", "trace", options->trace);
    hs_buffer_add_text(&json, ",\"sections\":[\n");
    add_sections(&json, report);
    hs_buffer_add_text(&json, "]}");

    hs_buffer_add_text(out, hs_page_head_html);
    hs_buffer_format(out, "<title>heapsql %s: ", report->command);
    hs_text_add_markup(out, hs_text(options->trace));
    hs_buffer_add_text(out, "</title>\n<script type=\"application/json\" id=\"report\">");
    add_without_tags(out, hs_buffer_bytes(&json));
    hs_buffer_add_text(out, "</script>\n");
    hs_buffer_add_text(out, hs_page_tail_html);
    hs_pass_on_failure(out, &json);
}
