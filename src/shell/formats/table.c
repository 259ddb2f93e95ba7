/* Aligned columns for people to read.
 *
 * Rows are laid out a page at a time, so that a large result streams. The first page sizes the columns and
 * later pages can only widen them. To fit a terminal the widest text is cut; names and numbers never are.
 * If that is not enough, each row becomes a record with one line for each column. */
#include "host/text.h"
#include "shell/formats/format.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PAGE_ROWS = 1000, PAGE_BYTES = 1 << 20, GAP = 2, NARROWEST_CUT = 16 };

#define ELLIPSIS "\xe2\x80\xa6"

struct cell {
    size_t start; /* In table.text. */
    struct text_extent extent;
};

struct column {
    struct buffer name;
    size_t name_width;
    size_t uncut_width; /* Of the name and the widest value that is never cut. */
    size_t text_width;  /* Of the widest text or blob. */
    size_t width;       /* As laid out. */
    bool has_numbers;
};

struct table {
    struct buffer text;  /* The page's values, end to end. */
    struct buffer cells; /* The page's struct cell, row by row. */
    size_t page_rows;
    uint64_t written_rows;
    bool has_cut;
    size_t column_count;
    struct column columns[];
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Gives the columns the widths they have when text is cut to `limit`, and returns the width of a line. */
static size_t limit_columns(struct table *table, size_t limit)
{
    size_t total = GAP * (table->column_count - 1);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        column->width = larger(column->uncut_width, column->text_width < limit ? column->text_width : limit);
        total += column->width;
    }
    return total;
}

/* Returns false if the columns cannot fit side by side. */
static bool lay_out(struct table *table, const struct writer *writer)
{
    size_t room = writer->display->wide ? SIZE_MAX : writer->terminal_width;
    size_t limit = writer->display->column_limit ? writer->display->column_limit : SIZE_MAX;
    if (limit_columns(table, limit) <= room)
        return true;
    for (limit = limit < room ? limit : room; limit >= NARROWEST_CUT; limit--) {
        if (limit_columns(table, limit) <= room)
            return true;
    }
    return false;
}

/* Cuts out the middle, since Java names and paths differ most at their ends. Returns the cells taken. */
static size_t append_cut(struct buffer *out, const char *text, struct text_extent whole, size_t width)
{
    struct text_extent head = text_fit(text, whole.size, width / 3);
    size_t before_tail = whole.width - (width - 1 - head.width);
    struct text_extent skipped = text_fit(text, whole.size, before_tail);
    if (skipped.width < before_tail) /* A wide character straddles the cut. */
        skipped = text_fit(text, whole.size, before_tail + 1);
    buffer_append(out, text, head.size);
    buffer_append_string(out, ELLIPSIS);
    buffer_append(out, text + skipped.size, whole.size - skipped.size);
    return head.width + 1 + whole.width - skipped.width;
}

static void write_cell(struct table *table, size_t index, const char *text, struct text_extent extent,
                       struct buffer *out)
{
    const struct column *column = &table->columns[index];
    size_t used = extent.width;
    if (extent.width > column->width) {
        used = append_cut(out, text, extent, column->width);
        table->has_cut = true;
    } else {
        if (column->has_numbers && column->text_width == 0) {
            buffer_append_repeated(out, ' ', column->width - extent.width);
            used = column->width;
        }
        buffer_append(out, text, extent.size);
    }
    if (index + 1 == table->column_count)
        buffer_append_char(out, '\n');
    else
        buffer_append_repeated(out, ' ', column->width - used + GAP);
}

static void write_header(struct table *table, struct buffer *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        struct text_extent extent = {column->name.size, column->name_width};
        write_cell(table, i, buffer_string(&column->name), extent, out);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        buffer_append_repeated(out, ' ', i ? GAP : 0);
        buffer_append_repeated(out, '-', table->columns[i].width);
    }
    buffer_append_char(out, '\n');
}

static void write_record(struct table *table, const struct cell *cells, struct writer *writer)
{
    size_t indent = 0;
    for (size_t i = 0; i < table->column_count; i++)
        indent = larger(indent, table->columns[i].name_width + GAP);
    buffer_printf(&writer->out, "-[ row %" PRIu64 " ]-\n", table->written_rows + 1);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        buffer_append(&writer->out, column->name.data, column->name.size);
        buffer_append_repeated(&writer->out, ' ', indent - column->name_width);
        text_append_folded(&writer->out, table->text.data + cells[i].start, cells[i].extent.size, indent,
                           writer->terminal_width);
    }
}

static void write_page(struct table *table, struct writer *writer)
{
    bool fits = lay_out(table, writer);
    if (table->written_rows == 0 && (fits || table->page_rows == 0))
        write_header(table, &writer->out);
    const char *text = buffer_string(&table->text);
    for (size_t row = 0; row < table->page_rows; row++, table->written_rows++) {
        const struct cell *cells = (const struct cell *)table->cells.data + row * table->column_count;
        if (!fits) {
            write_record(table, cells, writer);
            continue;
        }
        for (size_t i = 0; i < table->column_count; i++)
            write_cell(table, i, text + cells[i].start, cells[i].extent, &writer->out);
    }
    table->page_rows = table->text.size = table->cells.size = 0;
}

static void begin_table(struct writer *writer)
{
    size_t column_count = (size_t)writer->column_count;
    struct table *table = allocated(calloc(1, sizeof *table + column_count * sizeof table->columns[0]));
    table->column_count = column_count;
    for (int i = 0; i < writer->column_count; i++) {
        struct column *column = &table->columns[i];
        const char *name = writer->rows->names[i];
        text_append_visible(&column->name, name, strlen(name));
        column->name_width = column->uncut_width = text_width(column->name.data, column->name.size);
    }
    writer->state = table;
    writer_separate_results(writer);
}

static void add_row(struct writer *writer)
{
    struct table *table = writer->state;
    for (int i = 0; i < writer->column_count; i++) {
        struct column *column = &table->columns[i];
        struct cell cell = {.start = table->text.size};
        heapsql_type type = writer_append_readable(writer, i, &table->text);
        cell.extent.size = cell.extent.width = table->text.size - cell.start;
        if (type == HEAPSQL_TEXT || type == HEAPSQL_BLOB) {
            cell.extent.width = text_width(buffer_string(&table->text) + cell.start, cell.extent.size);
            column->text_width = larger(column->text_width, cell.extent.width);
        } else {
            column->uncut_width = larger(column->uncut_width, cell.extent.width);
            column->has_numbers |= type != HEAPSQL_NULL;
        }
        buffer_append(&table->cells, &cell, sizeof cell);
    }
    if (++table->page_rows == PAGE_ROWS || table->text.size >= PAGE_BYTES)
        write_page(table, writer);
}

static void end_table(struct writer *writer)
{
    struct table *table = writer->state;
    write_page(table, writer);
    if (writer_is_terminal(writer)) {
        buffer_printf(&writer->out, "(%" PRIu64 " row%s%s)\n", table->written_rows,
                      table->written_rows == 1 ? "" : "s",
                      table->has_cut ? "; .width off or -W shows whole values" : "");
    }
    for (size_t i = 0; i < table->column_count; i++)
        buffer_free(&table->columns[i].name);
    buffer_free(&table->text);
    buffer_free(&table->cells);
    free(table);
}

const struct format table_format = {
    .name = "table", .begin_result = begin_table, .write_row = add_row, .end_result = end_table};
