/* JSON and NDJSON. A row is an object in both. JSON puts the rows of all results in one array, so that the
 * output is a single document of one shape however many statements there are. */
#include "render/rows/printer.h"

static bool is_taken(const struct hs_buffer *keys, size_t column)
{
    for (size_t earlier = 0; earlier < column; earlier++) {
        if (hs_equal(hs_buffer_bytes(&keys[earlier]), hs_buffer_bytes(&keys[column])))
            return true;
    }
    return false;
}

/* Parsers keep only one of two equal keys, so a repeated name gets its position: id, id:2. */
static void make_keys(heapsql_printer *printer, const char *const *names)
{
    struct hs_buffer *keys = hs_printer_make_state(printer, printer->column_count * sizeof *keys);
    for (size_t column = 0; keys && column < printer->column_count; column++) {
        keys[column] = hs_buffer_new(&printer->result_pool);
        hs_buffer_add_char(&keys[column], '"');
        hs_text_add_json(&keys[column], hs_text(names[column]));
        while (keys[column].status == HS_OK && is_taken(keys, column))
            hs_buffer_format(&keys[column], ":%zu", column + 1);
    }
    for (size_t column = 0; keys && column < printer->column_count; column++) {
        hs_buffer_add_text(&keys[column], "\":");
        hs_pass_on_failure(&printer->out, &keys[column]);
    }
}

static void add_object(heapsql_printer *printer, const struct heapsql_value *values)
{
    const struct hs_buffer *keys = printer->state;
    struct hs_buffer *out = &printer->out;
    for (size_t column = 0; column < printer->column_count; column++) {
        hs_buffer_add_char(out, column ? ',' : '{');
        hs_buffer_add(out, hs_buffer_bytes(&keys[column]));
        hs_add_json_value(out, &values[column]);
    }
    hs_buffer_add_char(out, '}');
}

static void add_element(heapsql_printer *printer, const struct heapsql_value *values)
{
    hs_buffer_add_char(&printer->out, hs_printer_has_begun(printer) ? ',' : '[');
    hs_buffer_add_char(&printer->out, '\n');
    add_object(printer, values);
}

static void close_array(heapsql_printer *printer)
{
    hs_buffer_add_text(&printer->out, hs_printer_has_begun(printer) ? "\n]\n" : "[]\n");
}

static void add_line(heapsql_printer *printer, const struct heapsql_value *values)
{
    add_object(printer, values);
    hs_buffer_add_char(&printer->out, '\n');
}

const struct hs_row_form hs_json_form = {make_keys, add_element, .finish = close_array};
const struct hs_row_form hs_ndjson_form = {make_keys, add_line};
