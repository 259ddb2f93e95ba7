#include "shell/metrics/printing.h"

#include "host/console.h"
#include "host/list.h"

#include <unistd.h>

static bool read_encoding(enum encoding *encoding, const char *name)
{
    static const char *const names[] = {
        [ENCODING_BINARY] = "binary", [ENCODING_TEXT] = "text", [ENCODING_JSON] = "json"};
    size_t found = 0;
    while (found < HS_COUNT(names) && strcmp(names[found], name) != 0)
        found++;
    *encoding = (enum encoding)found;
    if (found == HS_COUNT(names))
        console_report("metrics are printed as text, json or binary, not as '%s'", name);
    else if (found == ENCODING_BINARY && isatty(STDOUT_FILENO))
        console_report("standard output is a terminal; redirect binary metrics to a file");
    else
        return true;
    return false;
}

bool metrics_read_choice(struct metric_choice *choice, const char *names, const char *encoding)
{
    struct buffer name = {0};
    struct buffer error = {0};
    for (struct hs_bytes item; !error.size && list_next(&names, &item); name.size = 0) {
        buffer_append(&name, item.data, item.size);
        metrics_choose(choice, buffer_string(&name), &error);
    }
    if (error.size == 0 && choice->count == 0)
        buffer_append_string(&error, "no metric is named; see 'heapsql help metrics'");
    bool is_chosen = error.size == 0;
    if (!is_chosen)
        console_report("%s", buffer_string(&error));
    buffer_free(&name);
    buffer_free(&error);
    return is_chosen && read_encoding(&choice->encoding, encoding ? encoding : "text");
}

bool metrics_prepare(heapsql *handle, struct script *script)
{
    struct script_rows source = script_rows_open(handle, script, 1);
    struct rows *rows = &source.rows;
    heapsql_status status = rows->next_result(rows);
    while (status == HEAPSQL_OK && (status = rows->step(rows)) == HEAPSQL_DONE)
        status = rows->next_result(rows);
    if (status == HEAPSQL_ROW)
        console_report("%s: SQL that runs before the metrics must give no rows", script->name);
    else if (status != HEAPSQL_DONE)
        console_note("%s", buffer_string(&rows->message));
    script_rows_close(&source);
    return status == HEAPSQL_DONE;
}

bool metrics_print(heapsql *handle, const struct metric_choice *choice)
{
    struct buffer out = {0};
    bool is_computed = metrics_compute(handle, choice, &out);
    if (!is_computed)
        console_note("%s", buffer_string(&out));
    else if (choice->encoding != ENCODING_BINARY)
        buffer_append_char(&out, '\n');
    bool is_printed = is_computed && console_write(&out);
    buffer_free(&out);
    return is_printed;
}
