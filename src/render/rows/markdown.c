/* GitHub-flavoured Markdown tables, for pasting into reviews and job summaries. */
#include "render/rows/printer.h"

static void add_cell(heapsql_printer *printer, const struct heapsql_value *value)
{
    struct hs_buffer *cell = printer->state;
    hs_add_readable_value(hs_buffer_reset(cell), value);
    hs_buffer_add(&printer->out, hs_text("| "));
    hs_add_markdown_text(&printer->out, hs_buffer_string(cell));
    hs_buffer_add_char(&printer->out, ' ');
    hs_pass_on_failure(&printer->out, cell);
}

static void add_names(heapsql_printer *printer, const char *const *names)
{
    struct hs_buffer *cell = hs_printer_make_state(printer, sizeof *cell);
    if (!cell)
        return;
    *cell = hs_buffer_new(&printer->result_pool);
    hs_printer_separate_results(printer);
    for (size_t column = 0; column < printer->column_count; column++) {
        struct heapsql_value name = hs_text_value(names[column]);
        add_cell(printer, &name);
    }
    hs_buffer_add(&printer->out, hs_text("|\n"));
}

/* `first_row` may be NULL. */
static void add_alignments(heapsql_printer *printer, const struct heapsql_value *first_row)
{
    for (size_t column = 0; column < printer->column_count; column++) {
        heapsql_type type = first_row ? first_row[column].type : HEAPSQL_NULL;
        hs_buffer_add_text(&printer->out,
                           type == HEAPSQL_INTEGER || type == HEAPSQL_REAL ? "| ---: " : "| --- ");
    }
    hs_buffer_add(&printer->out, hs_text("|\n"));
}

static void add_row(heapsql_printer *printer, const struct heapsql_value *values)
{
    if (printer->row_count == 0)
        add_alignments(printer, values);
    for (size_t column = 0; column < printer->column_count; column++)
        add_cell(printer, &values[column]);
    hs_buffer_add(&printer->out, hs_text("|\n"));
}

static void end_table(heapsql_printer *printer)
{
    if (printer->row_count == 0)
        add_alignments(printer, NULL);
}

const struct hs_row_form hs_markdown_form = {add_names, add_row, end_table};
