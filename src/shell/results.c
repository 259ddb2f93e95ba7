/* Steps through statements and feeds their rows to a printer.
 *
 * The start of each result is held back, so that a statement which fails early prints nothing. Past that
 * the rows stream, and are written only whole, so a later failure still leaves output that parses. */
#include "shell/results.h"

#include "host/console.h"
#include "host/interrupt.h"

#include <unistd.h>

enum { HELD_BYTES = 1 << 20, STREAMED_BYTES = 1 << 16 };

struct writer {
    heapsql_printer *printer;
    bool has_written;
    bool is_torn; /* A write stopped part of the way. */
};

/* Writes what the printer has gathered, if that is `least` bytes or more. Returns whether it was. */
static bool flush(struct writer *writer, size_t least)
{
    size_t size;
    const char *text = heapsql_printer_take(writer->printer, least, &size);
    if (size) {
        writer->has_written = true;
        writer->is_torn = !console_print(hs_bytes_at(text, size));
    }
    return size > 0;
}

/* The library forgets a cancel that comes just before a query starts, so Ctrl-C is also checked here. */
static heapsql_status step(struct rows *rows)
{
    return interrupt_is_pending() ? HEAPSQL_CANCELLED : rows->step(rows);
}

/* Returns HEAPSQL_DONE or a failure. */
static heapsql_status print_statement(struct writer *writer, struct rows *rows)
{
    heapsql_status status = step(rows);
    if (rows->column_count == 0 || (status != HEAPSQL_ROW && status != HEAPSQL_DONE))
        return status;
    must((hs_status)heapsql_printer_begin_result(writer->printer, rows->names, (size_t)rows->column_count));
    for (size_t least = HELD_BYTES; status == HEAPSQL_ROW; status = step(rows)) {
        must((hs_status)heapsql_printer_add_row(writer->printer, rows->values));
        if (flush(writer, least))
            least = STREAMED_BYTES;
        if (writer->is_torn)
            return HEAPSQL_IO;
    }
    if (status == HEAPSQL_DONE) {
        must((hs_status)heapsql_printer_end_result(writer->printer));
        flush(writer, 0);
    }
    return writer->is_torn ? HEAPSQL_IO : status;
}

void results_report_interrupt(void)
{
    /* The newline leaves the line on which a terminal echoed ^C. */
    console_note("%sheapsql: interrupted", isatty(STDERR_FILENO) ? "\n" : "");
}

bool results_print_rows(const struct display *display, struct rows *rows)
{
    struct heapsql_printer_options options = {sizeof options, display_width(), display->wide,
                                              display->column_limit};
    struct writer writer = {0};
    must((hs_status)heapsql_printer_new(display->format->form, &options, &writer.printer));
    heapsql_status status = rows->next_result(rows);
    while (status == HEAPSQL_OK) {
        status = print_statement(&writer, rows);
        if (status == HEAPSQL_DONE)
            status = rows->next_result(rows);
    }
    if (!writer.is_torn && (status == HEAPSQL_DONE || writer.has_written)) {
        must((hs_status)heapsql_printer_finish(writer.printer));
        flush(&writer, 0);
    }
    heapsql_printer_free(writer.printer);
    bool succeeded = status == HEAPSQL_DONE && !writer.is_torn;
    if (!succeeded && interrupt_is_pending())
        results_report_interrupt();
    else if (!writer.is_torn && rows->message.bytes.count)
        console_note("%s", hs_buffer_string(&rows->message));
    return succeeded;
}

bool results_print(heapsql *handle, const struct display *display, struct script *scripts, size_t count)
{
    struct script_rows source = script_rows_open(handle, scripts, count);
    bool succeeded = results_print_rows(display, &source.rows);
    script_rows_close(&source);
    return succeeded;
}

const struct format table_format = {"table", HEAPSQL_FORM_TEXT}, csv_format = {"csv", HEAPSQL_FORM_CSV};
static const struct format json_format = {"json", HEAPSQL_FORM_JSON},
                           ndjson_format = {"ndjson", HEAPSQL_FORM_NDJSON},
                           markdown_format = {"markdown", HEAPSQL_FORM_MARKDOWN};
const struct format *const formats[] = {&table_format,  &csv_format,      &json_format,
                                        &ndjson_format, &markdown_format, NULL};

const struct format *format_find(const char *name)
{
    for (const struct format *const *format = formats; *format; format++) {
        if (strcmp((*format)->name, name) == 0)
            return *format;
    }
    struct hs_buffer names = new_buffer();
    for (const struct format *const *format = formats; *format; format++)
        hs_buffer_format(&names, "%s%s", format == formats ? "" : ", ", (*format)->name);
    console_report("unknown format '%s'; the formats are %s", name, hs_buffer_string(&names));
    free_buffer(&names);
    return NULL;
}

size_t display_width(void)
{
    size_t width = console_width(STDOUT_FILENO);
    return width == SIZE_MAX ? 0 : width;
}

const struct flag format_flag = {"format", "", "FORMAT", "table, csv, json, ndjson or markdown"};
static const struct flag wide_flag = {"wide", "W", NULL, "Do not cut a table to fit the terminal"};
const struct flag *const display_flags[] = {&format_flag, &wide_flag, NULL};

bool display_read(struct display *display, const struct arguments *arguments, const struct format *by_default)
{
    const char *name = flag_value(arguments, &format_flag);
    display->wide = flag_value(arguments, &wide_flag) != NULL;
    display->format = name ? format_find(name) : by_default;
    return display->format != NULL;
}
