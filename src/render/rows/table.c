/* Aligned columns for people to read.
 *
 * Rows are laid out a page at a time, so that a large result streams. The first page sizes the columns and
 * later pages can only widen them. To fit a terminal the widest text is cut; names and numbers never are.
 * If that is not enough, each row becomes a record with one line for each column. */
#include <inttypes.h>

#include "render/rows/printer.h"

enum { PAGE_ROWS = 1000, PAGE_BYTES = 1 << 20, GAP = 2, NARROWEST_CUT = 16 };

struct cell {
    size_t start; /* In table.text. */
    struct hs_text_extent extent;
};

struct column {
    struct hs_buffer name;
    size_t name_width;
    size_t uncut_width; /* Of the name and the widest value that is never cut. */
    size_t text_width;  /* Of the widest text or blob. */
    size_t width;       /* As laid out. */
    bool has_numbers;
};

struct table {
    struct hs_buffer text;       /* The page's values, end to end. */
    HS_ARRAY(struct cell) cells; /* The page's, row by row. */
    size_t page_rows;
    uint64_t written_rows;
    bool has_cut;
    size_t column_count;
    struct column columns[];
};

/* Gives the columns the widths they have when text is cut to `limit`, and returns the width of a line. */
static size_t limit_columns(struct table *table, size_t limit)
{
    size_t total = GAP * (table->column_count - 1);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        size_t text_width = HS_MIN(column->text_width, limit);
        column->width = HS_MAX(column->uncut_width, text_width);
        total += column->width;
    }
    return total;
}

/* Returns false if the columns cannot fit side by side. */
static bool lay_out(struct table *table, const struct heapsql_printer_options *options)
{
    size_t room = options->wide || !options->width ? SIZE_MAX : options->width;
    size_t limit = options->column_limit ? options->column_limit : SIZE_MAX;
    if (limit_columns(table, limit) <= room)
        return true;
    for (limit = HS_MIN(limit, room); limit >= NARROWEST_CUT; limit--) {
        if (limit_columns(table, limit) <= room)
            return true;
    }
    return false;
}

/* Cuts out the middle, since Java names and paths differ most at their ends. Returns the cells taken. */
static size_t add_cut(struct hs_buffer *out, struct hs_bytes text, size_t text_width, size_t width)
{
    struct hs_text_extent head = hs_text_fit(text, width / 3);
    size_t before_tail = text_width - (width - 1 - head.width);
    struct hs_text_extent skipped = hs_text_fit(text, before_tail);
    if (skipped.width < before_tail) /* A wide character straddles the cut. */
        skipped = hs_text_fit(text, before_tail + 1);
    hs_buffer_add(out, hs_head(text, head.size));
    hs_buffer_add_text(out, HS_ELLIPSIS);
    hs_buffer_add(out, hs_skip(text, skipped.size));
    return head.width + 1 + text_width - skipped.width;
}

static void add_cell(struct table *table, size_t index, struct hs_bytes text, size_t text_width,
                     struct hs_buffer *out)
{
    const struct column *column = &table->columns[index];
    size_t used = text_width;
    if (text_width > column->width) {
        used = add_cut(out, text, text_width, column->width);
        table->has_cut = true;
    } else {
        if (column->has_numbers && column->text_width == 0) {
            hs_buffer_add_repeated(out, ' ', column->width - text_width);
            used = column->width;
        }
        hs_buffer_add(out, text);
    }
    if (index + 1 == table->column_count)
        hs_buffer_add_char(out, '\n');
    else
        hs_buffer_add_repeated(out, ' ', column->width - used + GAP);
}

static void add_header(struct table *table, struct hs_buffer *out)
{
    for (size_t i = 0; i < table->column_count; i++)
        add_cell(table, i, hs_buffer_bytes(&table->columns[i].name), table->columns[i].name_width, out);
    for (size_t i = 0; i < table->column_count; i++) {
        hs_buffer_add_repeated(out, ' ', i ? GAP : 0);
        hs_buffer_add_repeated(out, '-', table->columns[i].width);
    }
    hs_buffer_add_char(out, '\n');
}

static struct hs_bytes text_of(const struct table *table, const struct cell *cell)
{
    return hs_bytes_at(hs_buffer_bytes(&table->text).data + cell->start, cell->extent.size);
}

static void add_record(heapsql_printer *printer, const struct cell *cells)
{
    const struct table *table = printer->state;
    size_t indent = 0;
    for (size_t i = 0; i < table->column_count; i++)
        indent = HS_MAX(indent, table->columns[i].name_width + GAP);
    hs_buffer_format(&printer->out, "-[ row %" PRIu64 " ]-\n", table->written_rows + 1);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        hs_buffer_add(&printer->out, hs_buffer_bytes(&column->name));
        hs_buffer_add_repeated(&printer->out, ' ', indent - column->name_width);
        hs_text_add_folded(&printer->out, text_of(table, &cells[i]), indent, printer->options.width);
    }
}

static void add_page(heapsql_printer *printer)
{
    struct table *table = printer->state;
    bool fits = lay_out(table, &printer->options);
    if (table->written_rows == 0 && (fits || table->page_rows == 0))
        add_header(table, &printer->out);
    for (size_t row = 0; row < table->page_rows; row++, table->written_rows++) {
        const struct cell *cells = table->cells.at + row * table->column_count;
        if (!fits) {
            add_record(printer, cells);
            continue;
        }
        for (size_t i = 0; i < table->column_count; i++)
            add_cell(table, i, text_of(table, &cells[i]), cells[i].extent.width, &printer->out);
    }
    table->page_rows = table->text.bytes.count = table->cells.count = 0;
}

static void begin_table(heapsql_printer *printer, const char *const *names)
{
    struct table *table =
        hs_printer_make_state(printer, sizeof *table + printer->column_count * sizeof table->columns[0]);
    if (!table)
        return;
    table->text = hs_buffer_new(&printer->result_pool);
    table->column_count = printer->column_count;
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        column->name = hs_buffer_new(&printer->result_pool);
        hs_text_add_visible(&column->name, hs_text(names[i]));
        hs_pass_on_failure(&printer->out, &column->name);
        column->name_width = column->uncut_width = hs_text_width(hs_buffer_bytes(&column->name));
    }
    hs_printer_separate_results(printer);
}

static void add_row(heapsql_printer *printer, const struct heapsql_value *values)
{
    struct table *table = printer->state;
    if (HS_RESERVE(&printer->result_pool, &table->cells, table->column_count) != HS_OK) {
        printer->out.status = HS_NOMEM;
        return;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        struct cell *cell = &table->cells.at[table->cells.count++];
        cell->start = table->text.bytes.count;
        hs_add_readable_value(&table->text, &values[i]);
        cell->extent.size = cell->extent.width = table->text.bytes.count - cell->start;
        if (values[i].type == HEAPSQL_TEXT || values[i].type == HEAPSQL_BLOB) {
            cell->extent.width = hs_text_width(text_of(table, cell));
            column->text_width = HS_MAX(column->text_width, cell->extent.width);
        } else {
            column->uncut_width = HS_MAX(column->uncut_width, cell->extent.width);
            column->has_numbers |= values[i].type != HEAPSQL_NULL;
        }
    }
    hs_pass_on_failure(&printer->out, &table->text);
    if (++table->page_rows == PAGE_ROWS || table->text.bytes.count >= PAGE_BYTES)
        add_page(printer);
}

static void end_table(heapsql_printer *printer)
{
    const struct table *table = printer->state;
    add_page(printer);
    if (printer->options.width) {
        hs_buffer_format(&printer->out, "(%" PRIu64 " row%s%s)\n", table->written_rows,
                         table->written_rows == 1 ? "" : "s",
                         table->has_cut ? "; .width off or -W shows whole values" : "");
    }
}

const struct hs_row_form hs_table_form = {begin_table, add_row, end_table};
