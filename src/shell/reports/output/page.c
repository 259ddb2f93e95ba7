/* Sections as one HTML page. Tables and text are written here; page/page.js draws the flame graph and the
 * chart from rows in an attribute. Every text from the trace passes through append_markup_text. */
#include "host/text.h"
#include "shell/reports/output/cells.h"
#include "shell/reports/output/output.h"
#include "shell/reports/template.h"

#include <inttypes.h>

void append_markup_text(struct buffer *out, const char *text)
{
    struct buffer visible = {0};
    text_append_visible(&visible, text, strlen(text));
    for (const char *at = buffer_string(&visible); *at; at++) {
        if (strchr("&<>'", *at)) {
            buffer_printf(out, "&#%d;", *at);
        } else if (strncmp(at, "\xef\xbf", 2) == 0 && (unsigned char)at[2] >= 0xbe) {
            buffer_append_string(out, "&#xfffd;"); /* XML forbids U+FFFE and U+FFFF. */
            at += 2;
        } else {
            buffer_append_char(out, *at);
        }
    }
    buffer_free(&visible);
}

static void append_element(struct buffer *out, const char *tag, const char *text)
{
    buffer_printf(out, "<%s>", tag);
    append_markup_text(out, text);
    buffer_printf(out, "</%s>\n", tag);
}

static void append_table(struct buffer *out, struct view *view)
{
    buffer_append_string(out, "<div class='table'><table><thead><tr>");
    for (size_t column = 0; column < view->column_count; column++)
        buffer_printf(out, "<th%s><button>%s</button></th>",
                      view->columns[column]->style < CELL_NAME ? " class='number'" : "",
                      view->columns[column]->label);
    buffer_append_string(out, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < view->row_count; row++) {
        buffer_append_string(out, "<tr>");
        for (size_t column = 0; column < view->column_count; column++) {
            struct value value = view_value(view, row, column);
            if (value.type == HEAPSQL_INTEGER)
                buffer_printf(out, "<td data-number='%" PRId64 "'>", value.integer);
            else if (value.type == HEAPSQL_REAL)
                buffer_printf(out, "<td data-number='%g'>", value.real);
            else
                buffer_append_string(out, "<td>");
            append_markup_text(out, view_cell(view, row, column));
            buffer_append_string(out, "</td>");
        }
        buffer_append_string(out, "</tr>\n");
    }
    buffer_append_string(out, "</tbody></table></div>\n");
}

static void append_steps(struct buffer *out, struct view *view, size_t row, size_t column)
{
    if (*view->columns[column]->label)
        append_element(out, "p", view->columns[column]->label);
    buffer_append_string(out, "<pre>");
    view_steps(view, row, column, true);
    for (char *rest = view->cell.data; rest && *rest; buffer_append_char(out, '\n'))
        append_markup_text(out, strsep(&rest, "\n"));
    buffer_append_string(out, "</pre>\n");
}

static void append_list(struct buffer *out, struct view *view)
{
    buffer_append_string(out, "<ol>\n");
    for (size_t row = 0; row < view->row_count; row++) {
        buffer_append_string(out, "<li>");
        append_element(out, "strong", view_headline(view, row));
        for (size_t column = 0; column < view->column_count; column++) {
            enum cell_style style = view->columns[column]->style;
            if (style < CELL_SENTENCE || view_value(view, row, column).type == HEAPSQL_NULL)
                continue;
            if (style == CELL_SENTENCE)
                append_element(out, "p", view_cell(view, row, column));
            else
                append_steps(out, view, row, column);
        }
        buffer_append_string(out, "</li>\n");
    }
    buffer_append_string(out, "</ol>\n");
}

static void append_drawing(struct buffer *out, const struct section *section)
{
    struct buffer rows = {0};
    append_json_rows(&rows, &section->rows, "");
    buffer_printf(out, "<div class='%s' data-unit='",
                  section->kind->layout == LAYOUT_FLAME ? "flame" : "chart");
    append_markup_text(out, result_text(&section->heap->rows, 0, "unit"));
    buffer_append_string(out, "' data-rows='");
    append_markup_text(out, buffer_string(&rows));
    buffer_append_string(out, "'></div>\n");
    buffer_free(&rows);
}

static void append_view(struct buffer *out, struct view *view)
{
    const struct section *section = view->section;
    if (*section->heading)
        append_element(out, section->heap ? "h3" : "h2", section->heading);
    switch (section->kind->layout) {
    case LAYOUT_FACTS:
        for (size_t column = 0; column < view->column_count; column++)
            append_element(out, section->heap == section && !column ? "h2" : "p", view_cell(view, 0, column));
        break;
    case LAYOUT_LIST:
        append_list(out, view);
        break;
    case LAYOUT_NOTES:
        for (size_t row = 0; row < view->row_count; row++)
            append_element(out, "aside", view_note(view, row));
        break;
    case LAYOUT_CHART:
    case LAYOUT_FLAME:
        append_drawing(out, section);
        break;
    default:
        append_table(out, view);
    }
    if (section->rest.count)
        append_element(out, "p", view_rest(view));
}

static void append_section(struct buffer *out, const struct section *section)
{
    struct view view = view_of(section);
    if (view.row_count && (view.column_count || !section->kind->shown))
        append_view(out, &view);
    buffer_free(&view.cell);
}

/* A text ends with a heap's notes, where the reader of a terminal is. On a page they follow the flame graph.
 */
static void append_sections(struct buffer *out, const struct section *sections)
{
    for (const struct section *section = sections; section; section = section->next) {
        if (section->kind->layout != LAYOUT_NOTES || !section->heap)
            append_section(out, section);
        if (section->kind->layout != LAYOUT_FLAME)
            continue;
        for (const struct section *later = section; later && later->heap == section->heap;
             later = later->next) {
            if (later->kind->layout == LAYOUT_NOTES)
                append_section(out, later);
        }
    }
}

void append_page(struct buffer *out, const struct section *sections, const char *command, const char *trace)
{
    struct variables parts = {0};
    buffer_printf(variable(&parts, "title"), "heapsql %s: ", command);
    append_markup_text(variable(&parts, "title"), trace);
    variable_set(&parts, "style", "%s", template_text("page", "page.css"));
    variable_set(&parts, "script", "%s", template_text("page", "page.js"));
    append_sections(variable(&parts, "sections"), sections);
    template_expand(out, template_text("page", "page.html"), &parts);
    variables_free(&parts);
}
