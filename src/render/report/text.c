/* Sections for a terminal or a log. */
#include "render/report/cells.h"

enum { INDENT = 2, GAP = 2, ENTRY_INDENT = 5, WIDEST_PROSE = 100, LOG_WIDTH = 120 };

struct sheet {
    struct hs_buffer *out;
    size_t prose_width, line_width;
    bool wide;
};

/* A line that is too long loses the end of its parameters or template arguments, but no part of a name. */
static void add_line(const struct sheet *sheet, const char *text, size_t size, size_t indent)
{
    size_t room = sheet->line_width > indent + 1 ? sheet->line_width - indent : 1;
    size_t kept = size;
    if (!sheet->wide && hs_text_width(hs_bytes_at(text, size)) > room) {
        kept = hs_text_fit(hs_bytes_at(text, size), room - 1).size;
        size_t name_size = 0;
        while (name_size < size &&
               !(name_size && text[name_size - 1] != ' ' && strchr("(<", text[name_size])))
            name_size++;
        kept = kept > name_size ? kept : name_size;
    }
    hs_buffer_add(sheet->out, hs_bytes_at(text, kept));
    hs_buffer_add_text(sheet->out, kept < size ? HS_ELLIPSIS "\n" : "\n");
}

/* The line already has `indent` cells. */
static void add_prose(const struct sheet *sheet, const char *text, size_t indent)
{
    hs_text_add_folded(sheet->out, hs_text(text), indent, sheet->prose_width);
}

static void add_gap(const struct sheet *sheet)
{
    if (sheet->out->bytes.count)
        hs_buffer_add_char(sheet->out, '\n');
}

static void add_facts(const struct sheet *sheet, struct hs_view *view)
{
    const struct hs_section *section = view->section;
    if (hs_is_heap(section) || !section->rows.heap)
        add_gap(sheet);
    for (size_t column = 0; column < view->column_count; column++) {
        const char *text = hs_view_cell(view, 0, column);
        if (hs_is_heap(section) && column == 0)
            hs_buffer_format(sheet->out, "== %s ==\n", text);
        else
            add_prose(sheet, text, 0);
    }
}

/* Row 0 is the header. */
static const char *table_cell(struct hs_view *view, size_t row, size_t column)
{
    return row ? hs_view_cell(view, row - 1, column) : view->columns[column]->label;
}

static void add_table(const struct sheet *sheet, struct hs_view *view)
{
    size_t last = view->column_count - 1 - (view->columns[view->column_count - 1]->style >= HS_CELL_PATH);
    size_t widths[HS_MOST_SHOWN_COLUMNS] = {0};
    size_t used = INDENT;
    for (size_t column = 0; column < last; column++) {
        for (size_t row = 0; row <= view->row_count; row++) {
            const char *text = table_cell(view, row, column);
            size_t width = hs_text_width(hs_text(text));
            widths[column] = width > widths[column] ? width : widths[column];
        }
        used += widths[column] + GAP;
    }
    for (size_t row = 0; row <= view->row_count; row++) {
        hs_buffer_add_repeated(sheet->out, ' ', INDENT);
        for (size_t column = 0; column < last; column++) {
            const char *text = table_cell(view, row, column);
            size_t padding = widths[column] - hs_text_width(hs_text(text));
            size_t before = view->columns[column]->style < HS_CELL_NAME ? padding : 0;
            hs_buffer_format(sheet->out, "%*s%s%*s", (int)before, "", text, (int)(padding - before + GAP),
                             "");
        }
        bool is_branch = row && view->section->layout == HS_SECTION_TREE;
        size_t indent =
            is_branch ? INDENT * (size_t)hs_integer_at(&view->section->rows, row - 1, "level") : 0;
        const char *name =
            is_branch ? hs_view_branch(view, row - 1, sheet->wide) : table_cell(view, row, last);
        hs_buffer_add_repeated(sheet->out, ' ', indent);
        add_line(sheet, name, strlen(name), used + indent);
    }
}

static void add_steps(const struct sheet *sheet, struct hs_view *view, size_t row, size_t column)
{
    const char *label = view->columns[column]->label;
    size_t indent = ENTRY_INDENT + (*label ? INDENT : 0);
    if (*label)
        hs_buffer_format(sheet->out, "%*s%s:\n", ENTRY_INDENT, "", label);
    for (const char *line = hs_view_steps(view, row, column, sheet->wide); *line;) {
        size_t size = strcspn(line, "\n");
        hs_buffer_add_repeated(sheet->out, ' ', indent);
        add_line(sheet, line, size, indent);
        line += size + 1;
    }
}

static void add_list(const struct sheet *sheet, struct hs_view *view)
{
    for (size_t row = 0; row < view->row_count; row++) {
        hs_buffer_format(sheet->out, "%s%3zu. %s\n", row ? "\n" : "", row + 1, hs_view_headline(view, row));
        for (size_t column = 0; column < view->column_count; column++) {
            enum hs_cell_style style = view->columns[column]->style;
            if (style < HS_CELL_SENTENCE || hs_view_value(view, row, column).type == HEAPSQL_NULL)
                continue;
            if (style == HS_CELL_SENTENCE) {
                hs_buffer_add_repeated(sheet->out, ' ', ENTRY_INDENT);
                add_prose(sheet, hs_view_cell(view, row, column), ENTRY_INDENT);
            } else {
                add_steps(sheet, view, row, column);
            }
        }
    }
}

static void add_notes(const struct sheet *sheet, struct hs_view *view)
{
    for (size_t row = 0; row < view->row_count; row++) {
        hs_buffer_add_text(sheet->out, "  - ");
        add_prose(sheet, hs_view_note(view, row), strlen("  - "));
    }
}

void hs_add_report_text(struct hs_buffer *out, const heapsql_report *report,
                        const struct heapsql_render_options *options)
{
    static void (*const adders[])(const struct sheet *, struct hs_view *) = {
        [HS_SECTION_TABLE] = add_table, [HS_SECTION_TREE] = add_table,  [HS_SECTION_LIST] = add_list,
        [HS_SECTION_NOTES] = add_notes, [HS_SECTION_FACTS] = add_facts,
    };
    struct sheet sheet = {.out = out,
                          .prose_width = options->width ? HS_MIN(options->width, WIDEST_PROSE) : WIDEST_PROSE,
                          .line_width = options->width ? options->width : LOG_WIDTH,
                          .wide = options->wide};
    for (uint32_t i = 0; i < report->sections.count; i++) {
        const struct hs_section *section = report->sections.at[i];
        struct hs_view view = hs_view_of(section, out);
        if (view.column_count && *section->rows.heading) {
            add_gap(&sheet);
            hs_buffer_format(out, "%s\n", section->rows.heading);
        }
        if (view.column_count)
            adders[section->layout](&sheet, &view);
        if (section->rows.rows_not_shown)
            hs_buffer_format(out, "%s%*s%s\n", section->layout == HS_SECTION_LIST ? "\n" : "", INDENT, "",
                             hs_view_rest(&view));
        hs_view_close(&view, out);
    }
}

void hs_add_labelled_text(struct hs_buffer *out, const heapsql_report *report,
                          const struct heapsql_render_options *options)
{
    hs_buffer_add_text(out, "==> ");
    hs_text_add_visible(out, hs_text(options->trace));
    hs_buffer_add_text(out, " <==\n");
    hs_add_report_text(out, report, options);
}
