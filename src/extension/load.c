/* heapsql_load: loads a handle as any caller would, and then moves its tables to the host's connection. */
#include "extension/session.h"

struct load {
    heapsql *handle;
    sqlite3_stmt *probe;
};

/* Before 3.41, only a statement can tell that sqlite3_interrupt was called. */
static void cancel_if_interrupted(void *context, heapsql_stage stage, uint64_t done, uint64_t total)
{
    (void)stage, (void)done, (void)total;
    const struct load *load = context;
    if (sqlite3_step(load->probe) == SQLITE_INTERRUPT)
        heapsql_cancel(load->handle);
    sqlite3_reset(load->probe);
}

/* `path` is NULL if the trace is the blob itself. */
static heapsql_status read_trace(sqlite3 *host, struct load *load, const char *path, sqlite3_value *blob)
{
    struct heapsql_options options = {
        .size = sizeof options, .progress = cancel_if_interrupted, .progress_context = load};
    heapsql_status status = heapsql_open(&options, &load->handle);
    if (status != HEAPSQL_OK)
        return status;
    if (sqlite3_prepare_v2(host, "SELECT 1", -1, &load->probe, NULL) == SQLITE_INTERRUPT)
        return HEAPSQL_CANCELLED;
    if (path)
        heapsql_load_path(load->handle, path);
    else
        heapsql_feed(load->handle, sqlite3_value_blob(blob), (size_t)sqlite3_value_bytes(blob));
    status = heapsql_finish(load->handle); /* It repeats an earlier failure. */
    sqlite3_finalize(load->probe);
    load->handle->env.progress = NULL;
    return status;
}

static heapsql_status report_health(sqlite3_context *context, heapsql *handle)
{
    static const char sql[] = "SELECT ifnull('damaged: ' || group_concat(name || ifnull('[' || idx || ']', "
                              "'') || ': ' || value, ', '), 'ok')"
                              " FROM trace_damage";
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(handle, sql, &cursor);
    if (status == HEAPSQL_OK && (status = heapsql_step(cursor)) == HEAPSQL_ROW)
        sqlite3_result_value(context, hs_cursor_value(cursor, 0));
    heapsql_cursor_close(cursor);
    return status == HEAPSQL_ROW ? HEAPSQL_OK : status;
}

/* Takes over the handle. After a failure, some of its tables may be on the connection. */
static hs_status join(struct hs_session *session, sqlite3 *host, heapsql *handle, const char *name)
{
    if (name) {
        handle->attached_name = hs_handle_keep_text(handle, name);
        if (!handle->attached_name) {
            heapsql_close(handle);
            return HS_NOMEM;
        }
        handle->next_attached = session->named;
    }
    *(name ? &session->named : &session->trace) = handle;
    if (session->trace)
        session->trace->next_attached = session->named;
    hs_database_close(&handle->database);
    hs_status status = hs_database_join(&handle->database, host, &handle->store, handle->attached_name);
    for (heapsql *guest = session->named; guest && session->trace; guest = guest->next_attached)
        guest->database.owner = &session->trace->database;
    return status;
}

static void load_trace(sqlite3_context *context, const char *path, sqlite3_value *blob, const char *name)
{
    struct hs_session *session = sqlite3_user_data(context);
    sqlite3 *host = sqlite3_context_db_handle(context);
    struct load load = {0};
    heapsql_status status = read_trace(host, &load, path, blob);
    if (status == HEAPSQL_OK)
        status = report_health(context, load.handle);
    const char *refusal = status != HEAPSQL_OK ? heapsql_message(load.handle)
                          : name               ? hs_refuse_attached_name(session->named, name)
                                               : NULL;
    if (refusal) {
        hs_fail_call(context, status, "heapsql_load: %s: %s",
                     status == HEAPSQL_OK ? name
                     : path               ? path
                                          : "the blob",
                     refusal);
        heapsql_close(load.handle);
    } else if (join(session, host, load.handle, name) != HS_OK) {
        sqlite3_result_error_nomem(context);
    }
}

void hs_call_load(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct hs_session *session = sqlite3_user_data(context);
    const char *path = NULL;
    const char *name = NULL;
    if (sqlite3_value_type(arguments[0]) != SQLITE_BLOB &&
        !(path = hs_text_argument(context, arguments[0], "heapsql_load: the trace must be a path or a blob")))
        return;
    if (count > 1 && !(name = hs_text_argument(context, arguments[1], "heapsql_load: the name must be text")))
        return;
    if (!name && session->trace)
        sqlite3_result_error(context,
                             "heapsql_load: this connection has a trace already; open another connection, or "
                             "call heapsql_load(trace, 'b') to see this one as b_TABLE",
                             -1);
    else
        load_trace(context, path, arguments[0], name);
}
