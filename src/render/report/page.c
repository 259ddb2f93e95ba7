/* Sections as one HTML page. Tables and text are written here; page/script.js draws the flame graph and the
 * chart from rows in an attribute. Every text from the trace passes through hs_text_add_markup. */
#include <inttypes.h>

#include "render/report/cells.h"
#include "render/report/page.h"

static void add_markup(struct hs_buffer *out, const char *text)
{
    hs_text_add_markup(out, hs_text(text));
}

static void add_element(struct hs_buffer *out, const char *tag, const char *text)
{
    hs_buffer_format(out, "<%s>", tag);
    add_markup(out, text);
    hs_buffer_format(out, "</%s>\n", tag);
}

static void add_table(struct hs_buffer *out, struct hs_view *view)
{
    hs_buffer_add_text(out, "<div class='table'><table><thead><tr>");
    for (size_t column = 0; column < view->column_count; column++)
        hs_buffer_format(out, "<th%s><button>%s</button></th>",
                         view->columns[column]->style < HS_CELL_NAME ? " class='number'" : "",
                         view->columns[column]->label);
    hs_buffer_add_text(out, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < view->row_count; row++) {
        hs_buffer_add_text(out, "<tr>");
        for (size_t column = 0; column < view->column_count; column++) {
            struct heapsql_value value = hs_view_value(view, row, column);
            if (value.type == HEAPSQL_INTEGER)
                hs_buffer_format(out, "<td data-number='%" PRId64 "'>", value.integer);
            else if (value.type == HEAPSQL_REAL)
                hs_buffer_format(out, "<td data-number='%g'>", value.real);
            else
                hs_buffer_add_text(out, "<td>");
            add_markup(out, hs_view_cell(view, row, column));
            hs_buffer_add_text(out, "</td>");
        }
        hs_buffer_add_text(out, "</tr>\n");
    }
    hs_buffer_add_text(out, "</tbody></table></div>\n");
}

static void add_lines(struct hs_buffer *out, const char *lines)
{
    hs_buffer_add_text(out, "<pre>");
    for (struct hs_bytes rest = hs_text(lines); rest.size; rest = hs_after(rest, "\n")) {
        hs_text_add_markup(out, hs_before(rest, "\n"));
        hs_buffer_add_char(out, '\n');
    }
    hs_buffer_add_text(out, "</pre>\n");
}

static void add_steps(struct hs_buffer *out, struct hs_view *view, size_t row, size_t column)
{
    const bool is_path = view->columns[column]->style == HS_CELL_PATH;
    if (*view->columns[column]->label)
        add_element(out, "p", view->columns[column]->label);
    add_lines(out, hs_view_steps(view, row, column, !is_path));
    if (!is_path)
        return;
    hs_buffer_add_text(out, "<details><summary>Every step</summary>");
    add_lines(out, hs_view_steps(view, row, column, true));
    hs_buffer_add_text(out, "</details>\n");
}

static void add_list(struct hs_buffer *out, struct hs_view *view)
{
    hs_buffer_add_text(out, "<ol>\n");
    for (size_t row = 0; row < view->row_count; row++) {
        hs_buffer_add_text(out, "<li>");
        add_element(out, "strong", hs_view_headline(view, row));
        for (size_t column = 0; column < view->column_count; column++) {
            enum hs_cell_style style = view->columns[column]->style;
            if (style < HS_CELL_SENTENCE || hs_view_value(view, row, column).type == HEAPSQL_NULL)
                continue;
            if (style == HS_CELL_SENTENCE)
                add_element(out, "p", hs_view_cell(view, row, column));
            else
                add_steps(out, view, row, column);
        }
        hs_buffer_add_text(out, "</li>\n");
    }
    hs_buffer_add_text(out, "</ol>\n");
}

static void add_drawing(struct hs_buffer *out, const struct hs_section *section)
{
    struct hs_buffer rows = hs_buffer_new(out->pool);
    hs_add_json_rows(&rows, &section->rows, "");
    hs_buffer_format(out, "<div class='%s' data-unit='",
                     section->layout == HS_SECTION_FLAME ? "flame" : "chart");
    add_markup(out, hs_text_at(section->rows.heap, 0, "unit"));
    hs_buffer_add_text(out, "' data-rows='");
    add_markup(out, hs_buffer_string(&rows));
    hs_buffer_add_text(out, "'></div>\n");
    hs_pass_on_failure(out, &rows);
}

static void add_view(struct hs_buffer *out, struct hs_view *view)
{
    const struct hs_section *section = view->section;
    if (*section->rows.heading)
        add_element(out, section->rows.heap ? "h3" : "h2", section->rows.heading);
    switch (section->layout) {
    case HS_SECTION_FACTS:
        for (size_t column = 0; column < view->column_count; column++)
            add_element(out, hs_is_heap(section) && !column ? "h2" : "p", hs_view_cell(view, 0, column));
        break;
    case HS_SECTION_LIST:
        add_list(out, view);
        break;
    case HS_SECTION_NOTES:
        for (size_t row = 0; row < view->row_count; row++)
            add_element(out, "aside", hs_view_note(view, row));
        break;
    case HS_SECTION_CHART:
    case HS_SECTION_FLAME:
        add_drawing(out, section);
        break;
    default:
        add_table(out, view);
    }
    if (section->rows.rows_not_shown)
        add_element(out, "p", hs_view_rest(view));
}

static void add_section(struct hs_buffer *out, const struct hs_section *section)
{
    struct hs_view view = hs_view_of(section, out);
    if (view.row_count && (view.column_count || !section->shown))
        add_view(out, &view);
    hs_view_close(&view, out);
}

/* A text ends with a heap's notes, where the reader of a terminal is. On a page they follow the flame graph.
 */
static void add_sections(struct hs_buffer *out, struct hs_section *const *sections, size_t count)
{
    const struct heapsql_section *noted_heap = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct heapsql_section *heap = sections[i]->rows.heap;
        if (sections[i]->layout != HS_SECTION_NOTES || !heap || heap != noted_heap)
            add_section(out, sections[i]);
        if (sections[i]->layout != HS_SECTION_FLAME)
            continue;
        noted_heap = heap;
        for (size_t later = i; later < count && sections[later]->rows.heap == heap; later++) {
            if (sections[later]->layout == HS_SECTION_NOTES)
                add_section(out, sections[later]);
        }
    }
}

static void add_title(struct hs_buffer *out, const char *tag, const char *command, const char *trace)
{
    hs_buffer_format(out, "<%s>heapsql %s: ", tag, command);
    add_markup(out, trace);
    hs_buffer_format(out, "</%s>\n", tag);
}

void hs_add_report_page(struct hs_buffer *out, const heapsql_report *report,
                        const struct heapsql_render_options *options)
{
    hs_buffer_format(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n%s", hs_page_head_html);
    add_title(out, "title", report->command, options->trace);
    hs_buffer_format(out, "<style>\n%s</style>\n</head>\n<body>\n", hs_page_style_css);
    add_title(out, "h1", report->command, options->trace);
    add_sections(out, report->sections.at, report->sections.count);
    hs_buffer_format(out, "%s<script>\n%s</script>\n</body>\n</html>\n", hs_page_flame_html,
                     hs_page_script_js);
}
