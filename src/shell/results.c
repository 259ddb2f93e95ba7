/* Steps through statements and feeds their rows to a format.
 *
 * The start of each result is held back, so that a statement which fails early prints nothing. Past that
 * the rows stream, and are written only whole, so a later failure still leaves output that parses. */
#include "shell/results.h"

#include "host/console.h"
#include "host/interrupt.h"

#include <unistd.h>

enum { HELD_BYTES = 1 << 20, STREAMED_BYTES = 1 << 16 };

static bool flush(struct writer *writer)
{
    writer->has_written |= writer->out.size > 0;
    writer->is_torn = !console_write(&writer->out);
    return !writer->is_torn;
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
    writer->column_count = rows->column_count;
    if (writer->column_count == 0 || (status != HEAPSQL_ROW && status != HEAPSQL_DONE))
        return status;

    const struct format *format = writer->display->format;
    format->begin_result(writer);
    for (size_t threshold = HELD_BYTES; status == HEAPSQL_ROW; status = step(rows)) {
        format->write_row(writer);
        if (writer->out.size >= threshold) {
            if (!flush(writer))
                break;
            threshold = STREAMED_BYTES;
        }
    }
    if (format->end_result)
        format->end_result(writer);
    if (status == HEAPSQL_DONE)
        flush(writer);
    writer->out.size = 0;
    return writer->is_torn ? HEAPSQL_IO : status;
}

static void report_failure(struct rows *rows)
{
    if (interrupt_is_pending()) /* The newline leaves the line on which a terminal echoed ^C. */
        console_note("%sheapsql: interrupted", isatty(STDERR_FILENO) ? "\n" : "");
    else if (rows->message.size)
        console_note("%s", buffer_string(&rows->message));
}

bool results_print_rows(const struct display *display, struct rows *rows)
{
    struct writer writer = {.display = display, .terminal_width = console_width(STDOUT_FILENO), .rows = rows};
    heapsql_status status = rows->next_result(rows);
    while (status == HEAPSQL_OK) {
        status = print_statement(&writer, rows);
        if (status == HEAPSQL_DONE)
            status = rows->next_result(rows);
    }
    bool succeeded = status == HEAPSQL_DONE;

    if (display->format->end_output && !writer.is_torn && (succeeded || writer.has_written)) {
        display->format->end_output(&writer);
        succeeded &= flush(&writer);
    }
    if (!succeeded && (!writer.is_torn || interrupt_is_pending()))
        report_failure(rows);
    buffer_free(&writer.out);
    return succeeded;
}

bool results_print(heapsql *handle, const struct display *display, struct script *scripts, size_t count)
{
    struct script_rows source = script_rows_open(handle, scripts, count);
    bool succeeded = results_print_rows(display, &source.rows);
    script_rows_close(&source);
    return succeeded;
}

bool results_visit(heapsql *handle, struct script *script, struct row_visitor visitor)
{
    struct script_rows source = script_rows_open(handle, script, 1);
    struct rows *rows = &source.rows;
    heapsql_status status;
    while ((status = rows->next_result(rows)) == HEAPSQL_OK) {
        status = step(rows);
        if (rows->column_count && (status == HEAPSQL_ROW || status == HEAPSQL_DONE))
            visitor.begin_result(visitor.context, rows);
        for (; status == HEAPSQL_ROW; status = step(rows))
            visitor.take_row(visitor.context, rows);
        if (status != HEAPSQL_DONE)
            break;
    }
    if (status != HEAPSQL_DONE)
        report_failure(rows);
    script_rows_close(&source);
    return status == HEAPSQL_DONE;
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
