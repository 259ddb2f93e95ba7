/* heapsql_exec: runs a script of the dialect on the host's connection. */
#include "extension/extension.h"

#include "sql/dialect/dialect.h"

/* Makes the statement's one value the result. HEAPSQL_DONE is success. */
static heapsql_status run_last(sqlite3_context *context, heapsql *handle, heapsql_cursor *cursor)
{
    heapsql_status status = heapsql_step(cursor);
    if (status == HEAPSQL_ROW && heapsql_column_count(cursor) == 1) {
        sqlite3_result_value(context, hs_cursor_value(cursor, 0));
        status = heapsql_step(cursor);
    }
    return status != HEAPSQL_ROW
               ? status
               : hs_handle_fail(handle, HEAPSQL_SQL,
                                "the last statement gives more than one value; put "
                                "CREATE PERFETTO VIEW name AS before it, and select from that");
}

static void run_script(sqlite3_context *context, heapsql *handle, const char *sql)
{
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query_named(handle, "heapsql_exec", sql, &cursor);
    while (status == HEAPSQL_OK && !heapsql_is_last_statement(cursor))
        status = heapsql_next_statement(cursor);
    if (status == HEAPSQL_OK)
        status = run_last(context, handle, cursor);
    if (status != HEAPSQL_DONE)
        hs_fail_call(context, status, "heapsql_exec: %s", heapsql_message(handle));
    heapsql_cursor_close(cursor);
}

void hs_call_exec(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    heapsql *handle = ((const struct hs_loaded_traces *)sqlite3_user_data(context))->trace;
    const char *sql = hs_text_argument(context, arguments[0], "heapsql_exec: the SQL must be text");
    if (!sql)
        return;
    struct hs_dialect *dialect = handle ? handle->database.dialect : NULL;
    if (!dialect) {
        sqlite3_result_error(context, "heapsql_exec: call heapsql_load(trace) first", -1);
    } else if (hs_dialect_enter(dialect) != HS_OK) {
        hs_fail_call(context, HEAPSQL_SQL, "heapsql_exec: %s", handle->env.message);
    } else {
        run_script(context, handle, sql);
        hs_dialect_leave(dialect);
    }
}
