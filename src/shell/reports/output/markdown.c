/* Sections as Markdown, for a review or a CI job's summary. */
#include "shell/reports/output/cells.h"
#include "shell/reports/output/output.h"

static void append_wrapped(struct buffer *out, const char *before, const char *text, const char *after)
{
    buffer_append_string(out, before);
    markdown_append_escaped(out, text);
    buffer_append_string(out, after);
}

static void append_table(struct buffer *out, struct view *view, bool wide)
{
    size_t count = view->column_count - (view->columns[view->column_count - 1]->style >= CELL_PATH);
    for (size_t column = 0; column < count; column++)
        buffer_printf(out, "| %s ", view->columns[column]->label);
    buffer_append_string(out, "|\n");
    for (size_t column = 0; column < count; column++)
        buffer_append_string(out, view->columns[column]->style < CELL_NAME ? "| ---: " : "| --- ");
    buffer_append_string(out, "|\n");
    for (size_t row = 0; row < view->row_count; row++) {
        for (size_t column = 0; column + 1 < count; column++)
            append_wrapped(out, "| ", view_cell(view, row, column), " ");
        buffer_append_string(out, "| ");
        for (int64_t level = result_integer(&view->section->rows, row, "level"); level > 0; level--)
            buffer_append_string(out, "&emsp;");
        bool is_tree = view->section->kind->layout == LAYOUT_TREE;
        append_wrapped(out, "", is_tree ? view_branch(view, row, wide) : view_cell(view, row, count - 1),
                       " |\n");
    }
    buffer_append_char(out, '\n');
}

/* Steps go in an indented code block, which no text can end. */
static void append_entry(struct buffer *out, struct view *view, size_t row, bool wide)
{
    append_wrapped(out, "1. **", view_headline(view, row), "**\n\n");
    for (size_t column = 0; column < view->column_count; column++) {
        const struct column_look *look = view->columns[column];
        if (look->style < CELL_SENTENCE || view_value(view, row, column).type == HEAPSQL_NULL)
            continue;
        if (look->style == CELL_SENTENCE) {
            append_wrapped(out, "   ", view_cell(view, row, column), "\n\n");
            continue;
        }
        if (*look->label)
            buffer_printf(out, "   %s:\n\n", look->label);
        for (const char *line = view_steps(view, row, column, wide); *line;) {
            size_t size = strcspn(line, "\n") + 1;
            buffer_printf(out, "       %.*s", (int)size, line);
            line += size;
        }
        buffer_append_char(out, '\n');
    }
}

static void append_section(struct buffer *out, struct view *view, bool wide)
{
    const struct section *section = view->section;
    if (*section->heading)
        buffer_printf(out, "%s %s\n\n", section->heap ? "###" : "##", section->heading);
    switch (section->kind->layout) {
    case LAYOUT_FACTS:
        for (size_t column = 0; column < view->column_count; column++)
            append_wrapped(out, section->heap == section && !column ? "## " : "", view_cell(view, 0, column),
                           "\n\n");
        break;
    case LAYOUT_LIST:
        for (size_t row = 0; row < view->row_count; row++)
            append_entry(out, view, row, wide);
        break;
    case LAYOUT_NOTES:
        for (size_t row = 0; row < view->row_count; row++)
            append_wrapped(out, "- ", view_note(view, row), row + 1 < view->row_count ? "\n" : "\n\n");
        break;
    default:
        append_table(out, view, wide);
    }
    if (section->rest.count)
        append_wrapped(out, "", view_rest(view), "\n\n");
}

void append_markdown(struct buffer *out, const struct section *sections, bool wide)
{
    for (const struct section *section = sections; section; section = section->next) {
        struct view view = view_of(section);
        if (view.column_count)
            append_section(out, &view, wide);
        buffer_free(&view.cell);
    }
    out->size -= out->size > 0; /* The last empty line. */
}
