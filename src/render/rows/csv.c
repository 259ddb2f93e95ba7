/* CSV as Perfetto's trace processor prints it, so that scripts which read it keep working. The one change
 * is that a quote inside text is doubled. */
#include <stdio.h>

#include "render/rows/printer.h"

enum { LONGEST_REAL = 255 };

static void add_quoted(heapsql_printer *printer, const char *text)
{
    struct hs_buffer *out = &printer->out;
    hs_buffer_add_char(out, '"');
    if (printer->options.guard_formulas && text && strspn(text, "=+-@\t\r"))
        hs_buffer_add_char(out, '\'');
    while (text) {
        const char *end = strchrnul(text, '"');
        if (printer->options.width)
            hs_text_add_visible(out, hs_bytes_at(text, (size_t)(end - text)));
        else
            hs_buffer_add(out, hs_bytes_at(text, (size_t)(end - text)));
        if (!*end)
            break;
        hs_buffer_add_text(out, "\"\"");
        text = end + 1;
    }
    hs_buffer_add_char(out, '"');
}

static void add_real(struct hs_buffer *out, double value)
{
    if (hs_add_whole_real(out, value)) {
        hs_buffer_add(out, hs_text(".000000"));
        return;
    }
    char digits[LONGEST_REAL + 1];
    locale_t callers = hs_use_plain_numbers(out);
    (void)snprintf(digits, sizeof digits, "%f", value);
    hs_restore_numbers(callers);
    hs_buffer_add_text(out, digits);
}

static void add_header(heapsql_printer *printer, const char *const *names)
{
    hs_printer_separate_results(printer);
    for (size_t column = 0; column < printer->column_count; column++) {
        add_quoted(printer, names[column]);
        hs_buffer_add_char(&printer->out, column + 1 < printer->column_count ? ',' : '\n');
    }
}

static void add_row(heapsql_printer *printer, const struct heapsql_value *values)
{
    struct hs_buffer *out = &printer->out;
    for (size_t column = 0; column < printer->column_count; column++) {
        const struct heapsql_value *value = &values[column];
        switch (value->type) {
        case HEAPSQL_NULL:
            hs_buffer_add(out, hs_text("\"[NULL]\""));
            break;
        case HEAPSQL_INTEGER:
            hs_buffer_add_integer(out, value->integer);
            break;
        case HEAPSQL_REAL:
            add_real(out, value->real);
            break;
        case HEAPSQL_TEXT:
            add_quoted(printer, value->text);
            break;
        case HEAPSQL_BLOB:
            hs_buffer_add_text(out, "\"<raw bytes>\"");
            break;
        }
        hs_buffer_add_char(out, column + 1 < printer->column_count ? ',' : '\n');
    }
}

const struct hs_row_form hs_csv_form = {add_header, add_row};
