/* Folds the flat rows of each metric's query into nested messages. */
#include "shell/metrics/metrics.h"

#include "protos/metrics.pb-c.h"

enum { METRIC_DEPTH = 1, PROCESS_DEPTH, DUMP_DEPTH };
enum { UPID_COLUMN, TS_COLUMN, KEY_COLUMNS };

struct computation {
    heapsql *handle;
    struct message_writer writer;
    struct buffer error;
};

bool metrics_choose(struct metric_choice *choice, const char *name, struct buffer *error)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (strcmp(choice->chosen[i]->name, name) == 0)
            return true;
    }
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        if (strcmp(metrics[i].name, name) == 0) {
            choice->chosen[choice->count++] = &metrics[i];
            return true;
        }
    }
    buffer_printf(error, "Unknown metric %s; heapsql has only", name);
    for (size_t i = 0; i < METRIC_COUNT; i++)
        buffer_printf(error, "%s %s", i ? "," : "", metrics[i].name);
    return false;
}

/* Returns whether `status` is the `wanted` one. The first failure is kept. */
static bool is(struct computation *computation, heapsql_status status, heapsql_status wanted)
{
    if (status != wanted && status != HEAPSQL_DONE && computation->error.size == 0)
        buffer_append_string(&computation->error, heapsql_message(computation->handle));
    return status == wanted && computation->error.size == 0;
}

static bool next_row(struct computation *computation, heapsql_cursor *cursor)
{
    return computation->error.size == 0 && is(computation, heapsql_step(cursor), HEAPSQL_ROW);
}

/* Opens a cursor on the last statement. */
static heapsql_cursor *open_rows(struct computation *computation, const char *sql)
{
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query_named(computation->handle, "metric", sql, &cursor);
    while (is(computation, status, HEAPSQL_OK) && !heapsql_is_last_statement(cursor))
        status = heapsql_next_statement(cursor);
    return cursor;
}

static void add_columns(struct message_writer *writer, const heapsql_cursor *cursor, int first)
{
    for (int column = first; column < heapsql_column_count(cursor); column++)
        message_add_column(writer, cursor, column);
}

/* Leaves the field open, if there is a row for it. */
static void add_about_process(struct computation *computation, const char *field, const char *sql,
                              int64_t upid)
{
    heapsql_cursor *cursor = open_rows(computation, sql);
    if (cursor && is(computation, heapsql_bind_integer(cursor, 1, upid), HEAPSQL_OK) &&
        next_row(computation, cursor)) {
        message_enter(&computation->writer, field);
        add_columns(&computation->writer, cursor, 0);
    }
    heapsql_cursor_close(cursor);
}

struct dump_key {
    int64_t upid, ts;
};

/* Makes the row's dump the innermost open message. */
static void enter_dump(struct computation *computation, const heapsql_cursor *row, struct dump_key *current)
{
    struct message_writer *writer = &computation->writer;
    struct dump_key key = {heapsql_column_integer(row, UPID_COLUMN), heapsql_column_integer(row, TS_COLUMN)};
    bool is_new_process = writer->depth == METRIC_DEPTH || key.upid != current->upid;
    if (is_new_process) {
        message_return_to(writer, METRIC_DEPTH);
        message_enter(writer, "instance_stats");
        message_add_column(writer, row, UPID_COLUMN);
        add_about_process(computation, "process", process_sql, key.upid);
        if (writer->depth > PROCESS_DEPTH)
            add_about_process(computation, "package", package_sql, key.upid);
    }
    if (is_new_process || key.ts != current->ts) {
        message_return_to(writer, PROCESS_DEPTH);
        message_enter(writer, "samples");
        message_add_column(writer, row, TS_COLUMN);
    }
    *current = key;
}

static void add_metric(struct computation *computation, const struct metric *metric)
{
    struct message_writer *writer = &computation->writer;
    message_enter(writer, metric->name);
    heapsql_cursor *rows = open_rows(computation, metric->sql);
    for (struct dump_key dump = {0}; next_row(computation, rows);) {
        if (metric->is_by_dump)
            enter_dump(computation, rows, &dump);
        if (metric->row_field)
            message_enter(writer, metric->row_field);
        add_columns(writer, rows, metric->is_by_dump ? KEY_COLUMNS : 0);
        message_return_to(writer, metric->is_by_dump ? DUMP_DEPTH : METRIC_DEPTH);
    }
    heapsql_cursor_close(rows);
    message_return_to(writer, 0);
}

bool metrics_compute(heapsql *handle, const struct metric_choice *choice, struct buffer *out)
{
    struct computation computation = {handle, message_start(&hs__metrics__descriptor, choice->encoding, out)};
    for (size_t i = 0; i < choice->count && computation.error.size == 0; i++)
        add_metric(&computation, choice->chosen[i]);
    message_finish(&computation.writer);
    if (computation.error.size == 0)
        return true;
    buffer_free(out);
    *out = computation.error;
    return false;
}
