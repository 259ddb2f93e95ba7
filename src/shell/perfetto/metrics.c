#include "shell/perfetto/metrics.h"

#include "base/arena.h"
#include "host/console.h"
#include "host/gather.h"
#include "host/list.h"

#include <unistd.h>

static bool read_encoding(heapsql_metrics_encoding *encoding, const char *name)
{
    static const char *const names[] = {[HEAPSQL_METRICS_BINARY] = "binary",
                                        [HEAPSQL_METRICS_TEXT] = "text",
                                        [HEAPSQL_METRICS_JSON] = "json"};
    size_t found = 0;
    while (found < HS_COUNT(names) && strcmp(names[found], name) != 0)
        found++;
    *encoding = (heapsql_metrics_encoding)found;
    if (found == HS_COUNT(names))
        console_report("metrics are printed as text, json or binary, not as '%s'", name);
    else if (found == HEAPSQL_METRICS_BINARY && isatty(STDOUT_FILENO))
        console_report("standard output is a terminal; redirect binary metrics to a file");
    else
        return true;
    return false;
}

static bool compute(heapsql *handle, const struct metric_choice *choice, const struct heapsql_output *output)
{
    struct hs_pool pool = hs_pool_new(program_pool()->env);
    struct hs_arena texts = {0};
    HS_ARRAY(const char *) names = {0};
    struct hs_bytes name;
    for (const char *rest = choice->names; list_next(&rest, &name);)
        must(HS_PUSH(&pool, &names, allocated(hs_arena_copy(&pool, &texts, name))));
    bool succeeded = names.count && heapsql_export_metrics(handle, names.at, names.count, choice->encoding,
                                                           output) == HEAPSQL_OK;
    if (!succeeded)
        console_report("%s", names.count ? heapsql_message(handle)
                                         : "no metric is named; see 'heapsql help metrics'");
    hs_pool_clear(&pool);
    return succeeded;
}

bool metrics_read_choice(struct metric_choice *choice, const char *names, const char *encoding)
{
    *choice = (struct metric_choice){names};
    heapsql *empty;
    must((hs_status)heapsql_open(NULL, &empty));
    bool are_known = compute(empty, choice, NULL);
    heapsql_close(empty);
    return are_known && read_encoding(&choice->encoding, encoding ? encoding : "text");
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
        console_note("%s", hs_buffer_string(&rows->message));
    script_rows_close(&source);
    return status == HEAPSQL_DONE;
}

bool metrics_print(heapsql *handle, const struct metric_choice *choice)
{
    struct hs_buffer out = new_buffer();
    struct heapsql_output output = gather_in(&out);
    bool is_computed = compute(handle, choice, &output);
    if (choice->encoding != HEAPSQL_METRICS_BINARY)
        hs_buffer_add_char(&out, '\n');
    bool is_printed = is_computed && console_print(hs_buffer_bytes(&out));
    free_buffer(&out);
    return is_printed;
}
