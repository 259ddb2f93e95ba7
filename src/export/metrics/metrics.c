/* Perfetto's memory metrics, as one TraceMetrics message: the flat rows of each metric's query are folded
 * into nested messages. */
#include "export/metrics/message.h"
#include "export/metrics/queries.h"
#include "protos/metrics.pb-c.h"

enum { METRIC_DEPTH = 1, PROCESS_DEPTH, DUMP_DEPTH };
enum { UPID_COLUMN, TS_COLUMN, KEY_COLUMNS };

static hs_status add_columns(struct hs_message_writer *writer, const heapsql_cursor *cursor, int first)
{
    for (int column = first; column < heapsql_column_count(cursor); column++)
        HS_TRY(hs_message_add_column(writer, cursor, column));
    return HS_OK;
}

/* Leaves the field open, if there is a row for it. */
static hs_status add_about_process(struct hs_message_writer *writer, const char *field, const char *sql,
                                   int64_t upid)
{
    heapsql_cursor *row = hs_export_query(writer->export, sql);
    hs_export_bind_integer(writer->export, row, 1, upid);
    if (hs_export_step(writer->export, row)) {
        hs_message_enter(writer, field);
        HS_TRY(add_columns(writer, row, 0));
    }
    return hs_export_close(writer->export, row);
}

struct dump_key {
    int64_t upid, ts;
};

/* Makes the row's dump the innermost open message. */
static hs_status enter_dump(struct hs_message_writer *writer, const heapsql_cursor *row,
                            struct dump_key *current)
{
    struct dump_key key = {heapsql_column_integer(row, UPID_COLUMN), heapsql_column_integer(row, TS_COLUMN)};
    bool is_new_process = writer->depth == METRIC_DEPTH || key.upid != current->upid;
    if (is_new_process) {
        hs_message_return_to(writer, METRIC_DEPTH);
        hs_message_enter(writer, "instance_stats");
        HS_TRY(hs_message_add_column(writer, row, UPID_COLUMN));
        HS_TRY(add_about_process(writer, "process", hs_metric_process_sql, key.upid));
        if (writer->depth > PROCESS_DEPTH)
            HS_TRY(add_about_process(writer, "package", hs_metric_package_sql, key.upid));
    }
    if (is_new_process || key.ts != current->ts) {
        hs_message_return_to(writer, PROCESS_DEPTH);
        hs_message_enter(writer, "samples");
        HS_TRY(hs_message_add_column(writer, row, TS_COLUMN));
    }
    *current = key;
    return HS_OK;
}

static hs_status add_metric(struct hs_message_writer *writer, const struct hs_metric *metric)
{
    hs_message_enter(writer, metric->name);
    heapsql_cursor *rows = hs_export_query(writer->export, metric->sql);
    for (struct dump_key dump = {0}; hs_export_step(writer->export, rows);) {
        if (metric->is_by_dump)
            HS_TRY(enter_dump(writer, rows, &dump));
        if (metric->row_field)
            hs_message_enter(writer, metric->row_field);
        HS_TRY(add_columns(writer, rows, metric->is_by_dump ? KEY_COLUMNS : 0));
        hs_message_return_to(writer, metric->is_by_dump ? DUMP_DEPTH : METRIC_DEPTH);
    }
    hs_message_return_to(writer, 0);
    return hs_export_close(writer->export, rows);
}

struct request {
    const char *const *names;
    size_t count;
    heapsql_metrics_encoding encoding;
};

/* HS_METRIC_COUNT if there is none. */
static size_t find_metric(const char *name)
{
    size_t found = 0;
    while (found < HS_METRIC_COUNT && strcmp(hs_metrics[found].name, name) != 0)
        found++;
    return found;
}

static hs_status refuse_name(struct hs_export *export, const char *name)
{
    struct hs_buffer known = hs_buffer_new(&export->pool);
    for (size_t i = 0; i < HS_METRIC_COUNT; i++)
        hs_buffer_format(&known, "%s%s", i ? ", " : "", hs_metrics[i].name);
    HS_TRY(known.status);
    return hs_export_fail(export, HS_MISUSE, "Unknown metric %s; heapsql has only %s", name,
                          hs_buffer_string(&known));
}

static hs_status check_request(struct hs_export *export, const void *options)
{
    const struct request *request = options;
    if ((unsigned)request->encoding > HEAPSQL_METRICS_JSON)
        return hs_export_fail(export, HS_MISUSE, "there is no such encoding");
    for (size_t i = 0; i < request->count; i++) {
        if (!request->names || !request->names[i])
            return hs_export_fail(export, HS_MISUSE, "the name of a metric is a null pointer");
        if (find_metric(request->names[i]) == HS_METRIC_COUNT)
            return refuse_name(export, request->names[i]);
    }
    return HS_OK;
}

static hs_status write_metrics(struct hs_export *export, const void *options)
{
    const struct request *request = options;
    HS_TRY(check_request(export, request));
    struct hs_message_writer writer = hs_message_start(export, &hs__metrics__descriptor, request->encoding);
    bool is_written[HS_METRIC_COUNT] = {0};
    for (size_t i = 0; i < request->count; i++) {
        size_t metric = find_metric(request->names[i]);
        if (!is_written[metric])
            HS_TRY(add_metric(&writer, &hs_metrics[metric]));
        is_written[metric] = true;
    }
    hs_message_finish(&writer);
    return HS_OK;
}

heapsql_status heapsql_export_metrics(heapsql *h, const char *const *names, size_t count,
                                      heapsql_metrics_encoding encoding, const struct heapsql_output *output)
{
    struct request request = {names, count, encoding};
    return output ? hs_export_run(h, write_metrics, &request, output)
                  : hs_export_run_without_output(h, check_request, &request);
}
