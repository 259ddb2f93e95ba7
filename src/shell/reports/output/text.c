/* Sections for a terminal or a log. */
#include "host/text.h"
#include "shell/reports/output/cells.h"
#include "shell/reports/output/output.h"

enum { INDENT = 2, GAP = 2, ENTRY_INDENT = 5, WIDEST_PROSE = 100, LOG_WIDTH = 120 };

struct sheet {
    struct buffer *out;
    size_t prose_width, line_width;
    bool wide;
};

/* A line that is too long loses the end of its parameters or template arguments, but no part of a name. */
static void append_line(const struct sheet *sheet, const char *text, size_t size, size_t indent)
{
    size_t room = sheet->line_width > indent + 1 ? sheet->line_width - indent : 1;
    size_t kept = size;
    if (!sheet->wide && text_width(text, size) > room) {
        kept = text_fit(text, size, room - 1).size;
        size_t name_size = 0;
        while (name_size < size &&
               !(name_size && text[name_size - 1] != ' ' && strchr("(<", text[name_size])))
            name_size++;
        kept = kept > name_size ? kept : name_size;
    }
    buffer_append(sheet->out, text, kept);
    buffer_append_string(sheet->out, kept < size ? "\xe2\x80\xa6\n" : "\n");
}

/* The line already has `indent` cells. */
static void append_prose(const struct sheet *sheet, const char *text, size_t indent)
{
    text_append_folded(sheet->out, text, strlen(text), indent, sheet->prose_width);
}

static void append_gap(const struct sheet *sheet)
{
    if (sheet->out->size)
        buffer_append_char(sheet->out, '\n');
}

static void append_facts(const struct sheet *sheet, struct view *view)
{
    const struct section *section = view->section;
    if (section->heap == section || !section->heap)
        append_gap(sheet);
    for (size_t column = 0; column < view->column_count; column++) {
        const char *text = view_cell(view, 0, column);
        if (section->heap == section && column == 0)
            buffer_printf(sheet->out, "== %s ==\n", text);
        else
            append_prose(sheet, text, 0);
    }
}

/* Row 0 is the header. */
static const char *table_cell(struct view *view, size_t row, size_t column)
{
    return row ? view_cell(view, row - 1, column) : view->columns[column]->label;
}

static void append_table(const struct sheet *sheet, struct view *view)
{
    size_t last = view->column_count - 1 - (view->columns[view->column_count - 1]->style >= CELL_PATH);
    size_t widths[MOST_SHOWN_COLUMNS] = {0};
    size_t used = INDENT;
    for (size_t column = 0; column < last; column++) {
        for (size_t row = 0; row <= view->row_count; row++) {
            const char *text = table_cell(view, row, column);
            size_t width = text_width(text, strlen(text));
            widths[column] = width > widths[column] ? width : widths[column];
        }
        used += widths[column] + GAP;
    }
    for (size_t row = 0; row <= view->row_count; row++) {
        buffer_append_repeated(sheet->out, ' ', INDENT);
        for (size_t column = 0; column < last; column++) {
            const char *text = table_cell(view, row, column);
            size_t padding = widths[column] - text_width(text, strlen(text));
            size_t before = view->columns[column]->style < CELL_NAME ? padding : 0;
            buffer_printf(sheet->out, "%*s%s%*s", (int)before, "", text, (int)(padding - before + GAP), "");
        }
        bool is_branch = row && view->section->kind->layout == LAYOUT_TREE;
        size_t indent =
            is_branch ? INDENT * (size_t)result_integer(&view->section->rows, row - 1, "level") : 0;
        const char *name = is_branch ? view_branch(view, row - 1, sheet->wide) : table_cell(view, row, last);
        buffer_append_repeated(sheet->out, ' ', indent);
        append_line(sheet, name, strlen(name), used + indent);
    }
}

static void append_steps(const struct sheet *sheet, struct view *view, size_t row, size_t column)
{
    const char *label = view->columns[column]->label;
    size_t indent = ENTRY_INDENT + (*label ? INDENT : 0);
    if (*label)
        buffer_printf(sheet->out, "%*s%s:\n", ENTRY_INDENT, "", label);
    for (const char *line = view_steps(view, row, column, sheet->wide); *line;) {
        size_t size = strcspn(line, "\n");
        buffer_append_repeated(sheet->out, ' ', indent);
        append_line(sheet, line, size, indent);
        line += size + 1;
    }
}

static void append_list(const struct sheet *sheet, struct view *view)
{
    for (size_t row = 0; row < view->row_count; row++) {
        buffer_printf(sheet->out, "%s%3zu. %s\n", row ? "\n" : "", row + 1, view_headline(view, row));
        for (size_t column = 0; column < view->column_count; column++) {
            enum cell_style style = view->columns[column]->style;
            if (style < CELL_SENTENCE || view_value(view, row, column).type == HEAPSQL_NULL)
                continue;
            if (style == CELL_SENTENCE) {
                buffer_append_repeated(sheet->out, ' ', ENTRY_INDENT);
                append_prose(sheet, view_cell(view, row, column), ENTRY_INDENT);
            } else {
                append_steps(sheet, view, row, column);
            }
        }
    }
}

static void append_notes(const struct sheet *sheet, struct view *view)
{
    for (size_t row = 0; row < view->row_count; row++) {
        buffer_append_string(sheet->out, "  - ");
        append_prose(sheet, view_note(view, row), strlen("  - "));
    }
}

void append_text(struct buffer *out, const struct section *sections, size_t width, bool wide)
{
    static void (*const appenders[])(const struct sheet *, struct view *) = {
        [LAYOUT_TABLE] = append_table, [LAYOUT_TREE] = append_table,  [LAYOUT_LIST] = append_list,
        [LAYOUT_NOTES] = append_notes, [LAYOUT_FACTS] = append_facts,
    };
    struct sheet sheet = {.out = out,
                          .prose_width = width < WIDEST_PROSE ? width : WIDEST_PROSE,
                          .line_width = width == SIZE_MAX ? LOG_WIDTH : width,
                          .wide = wide};
    for (const struct section *section = sections; section; section = section->next) {
        struct view view = view_of(section);
        if (view.column_count && *section->heading) {
            append_gap(&sheet);
            buffer_printf(out, "%s\n", section->heading);
        }
        if (view.column_count)
            appenders[section->kind->layout](&sheet, &view);
        if (section->rest.count)
            buffer_printf(out, "%s%*s%s\n", section->kind->layout == LAYOUT_LIST ? "\n" : "", INDENT, "",
                          view_rest(&view));
        buffer_free(&view.cell);
    }
}
