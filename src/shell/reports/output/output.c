/* Picks the form, and feeds the main sections to the formats that know only rows. */
#include "shell/reports/output/output.h"

#include "host/console.h"
#include "shell/results.h"

#include <stdlib.h>
#include <unistd.h>

struct section_rows {
    struct rows rows;
    const struct section *current, *next;
    size_t row;
    struct buffer *guarded; /* For CSV: room for each column's text. Otherwise NULL. */
};

static heapsql_status next_main_section(struct rows *rows)
{
    struct section_rows *source = (struct section_rows *)rows;
    while (source->next && !source->next->kind->is_main)
        source->next = source->next->next;
    const struct section *section = source->current = source->next;
    if (!section)
        return HEAPSQL_DONE;
    if (section->heap)
        console_report("%s", result_text(&section->heap->rows, 0, "title"));
    source->next = section->next;
    source->row = 0;
    rows_resize(rows, section->rows.column_count);
    for (int column = 0; column < rows->column_count; column++)
        rows->names[column] = section->rows.names[column];
    return HEAPSQL_OK;
}

static heapsql_status next_row(struct rows *rows)
{
    struct section_rows *source = (struct section_rows *)rows;
    if (source->row == source->current->rows.row_count)
        return HEAPSQL_DONE;
    const struct value *values = result_row(&source->current->rows, source->row++);
    for (int column = 0; column < rows->column_count; column++) {
        struct value *value = &rows->values[column];
        *value = values[column];
        /* A spreadsheet would take such a name for a formula. */
        if (source->guarded && value->type == HEAPSQL_TEXT && strspn(value->bytes, "=+-@\t\r")) {
            source->guarded[column].size = 0;
            buffer_printf(&source->guarded[column], "'%s", value->bytes);
            value->bytes = buffer_string(&source->guarded[column]);
            value->size = source->guarded[column].size;
        }
    }
    return HEAPSQL_ROW;
}

static bool print_main_rows(const struct section *sections, const struct display *display)
{
    int most_columns = 1;
    for (const struct section *section = sections; section; section = section->next)
        most_columns = section->rows.column_count > most_columns ? section->rows.column_count : most_columns;
    struct buffer *room = allocated(calloc((size_t)most_columns, sizeof *room));
    struct section_rows source = {.rows = {.next_result = next_main_section, .step = next_row},
                                  .next = sections,
                                  .guarded = display->format == &csv_format ? room : NULL};
    bool succeeded = results_print_rows(display, &source.rows);
    rows_free(&source.rows);
    for (int column = 0; column < most_columns; column++)
        buffer_free(&room[column]);
    free(room);
    return succeeded;
}

bool print_sections(const struct section *sections, const struct display *display)
{
    struct buffer out = {0};
    if (display->format == &table_format)
        append_text(&out, sections, console_width(STDOUT_FILENO), display->wide);
    else if (display->format == &markdown_format)
        append_markdown(&out, sections, display->wide);
    else if (display->format == &json_format)
        append_json(&out, sections);
    else
        return print_main_rows(sections, display);
    bool is_written = console_write(&out);
    buffer_free(&out);
    return is_written;
}
