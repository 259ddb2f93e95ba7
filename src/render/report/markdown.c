/* Sections as Markdown, for a review or a CI job's summary. */
#include "render/report/cells.h"

static void add_wrapped(struct hs_buffer *out, const char *before, const char *text, const char *after)
{
    hs_buffer_add_text(out, before);
    hs_add_markdown_text(out, text);
    hs_buffer_add_text(out, after);
}

static void add_table(struct hs_buffer *out, struct hs_view *view, bool wide)
{
    size_t count = view->column_count - (view->columns[view->column_count - 1]->style >= HS_CELL_PATH);
    for (size_t column = 0; column < count; column++)
        hs_buffer_format(out, "| %s ", view->columns[column]->label);
    hs_buffer_add_text(out, "|\n");
    for (size_t column = 0; column < count; column++)
        hs_buffer_add_text(out, view->columns[column]->style < HS_CELL_NAME ? "| ---: " : "| --- ");
    hs_buffer_add_text(out, "|\n");
    for (size_t row = 0; row < view->row_count; row++) {
        for (size_t column = 0; column + 1 < count; column++)
            add_wrapped(out, "| ", hs_view_cell(view, row, column), " ");
        hs_buffer_add_text(out, "| ");
        for (int64_t level = hs_integer_at(&view->section->rows, row, "level"); level > 0; level--)
            hs_buffer_add_text(out, "&emsp;");
        bool is_tree = view->section->layout == HS_SECTION_TREE;
        add_wrapped(out, "", is_tree ? hs_view_branch(view, row, wide) : hs_view_cell(view, row, count - 1),
                    " |\n");
    }
    hs_buffer_add_char(out, '\n');
}

/* Steps go in an indented code block, which no text can end. */
static void add_entry(struct hs_buffer *out, struct hs_view *view, size_t row, bool wide)
{
    add_wrapped(out, "1. **", hs_view_headline(view, row), "**\n\n");
    for (size_t column = 0; column < view->column_count; column++) {
        const struct hs_column_look *look = view->columns[column];
        if (look->style < HS_CELL_SENTENCE || hs_view_value(view, row, column).type == HEAPSQL_NULL)
            continue;
        if (look->style == HS_CELL_SENTENCE) {
            add_wrapped(out, "   ", hs_view_cell(view, row, column), "\n\n");
            continue;
        }
        if (*look->label)
            hs_buffer_format(out, "   %s:\n\n", look->label);
        for (const char *line = hs_view_steps(view, row, column, wide); *line;) {
            size_t size = strcspn(line, "\n") + 1;
            hs_buffer_format(out, "       %.*s", (int)size, line);
            line += size;
        }
        hs_buffer_add_char(out, '\n');
    }
}

static void add_section(struct hs_buffer *out, struct hs_view *view, bool wide)
{
    const struct hs_section *section = view->section;
    if (*section->rows.heading)
        hs_buffer_format(out, "%s %s\n\n", section->rows.heap ? "###" : "##", section->rows.heading);
    switch (section->layout) {
    case HS_SECTION_FACTS:
        for (size_t column = 0; column < view->column_count; column++)
            add_wrapped(out, hs_is_heap(section) && !column ? "## " : "", hs_view_cell(view, 0, column),
                        "\n\n");
        break;
    case HS_SECTION_LIST:
        for (size_t row = 0; row < view->row_count; row++)
            add_entry(out, view, row, wide);
        break;
    case HS_SECTION_NOTES:
        for (size_t row = 0; row < view->row_count; row++)
            add_wrapped(out, "- ", hs_view_note(view, row), row + 1 < view->row_count ? "\n" : "\n\n");
        break;
    default:
        add_table(out, view, wide);
    }
    if (section->rows.rows_not_shown)
        add_wrapped(out, "", hs_view_rest(view), "\n\n");
}

void hs_add_report_markdown(struct hs_buffer *out, const heapsql_report *report,
                            const struct heapsql_render_options *options)
{
    for (uint32_t i = 0; i < report->sections.count; i++) {
        struct hs_view view = hs_view_of(report->sections.at[i], out);
        if (view.column_count)
            add_section(out, &view, options->wide);
        hs_view_close(&view, out);
    }
    out->bytes.count -= out->bytes.count > 0; /* The last empty line. */
}

void hs_add_labelled_markdown(struct hs_buffer *out, const heapsql_report *report,
                              const struct heapsql_render_options *options)
{
    struct hs_buffer name = hs_buffer_new(out->pool);
    hs_text_add_visible(&name, hs_text(options->trace));
    add_wrapped(out, "# ", hs_buffer_string(&name), "\n\n");
    hs_pass_on_failure(out, &name);
    hs_add_report_markdown(out, report, options);
}
