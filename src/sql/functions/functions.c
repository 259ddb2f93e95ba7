/* Registers the families, and stands between SQLite's callbacks and the functions' bodies. */
#include "sql/functions/functions.h"

#include "sql/functions/invocation.h"
#include "sql/functions/rows.h"

static const struct hs_function *const families[] = {
    hs_backported_functions, hs_graph_functions,  hs_graph_scan_functions, hs_ordered_concat_functions,
    hs_percentile_functions, hs_regexp_functions, hs_array_functions,      hs_stack_functions,
    hs_text_functions,       hs_trace_functions,  hs_object_functions,
};

struct binding {
    struct hs_database *database;
    const struct hs_function *function;
};

/* SQLite's aggregate context, which it aligns to 8 bytes. */
struct aggregate {
    struct hs_pool pool;
    hs_status status;
    uint64_t state[];
};

static void report(sqlite3_context *context, hs_status status)
{
    const struct binding *bound = sqlite3_user_data(context);
    const char *name = bound->function->name;
    bool is_internal = hs_starts_with(hs_text(name), "__heapsql_"); /* The user wrote a macro's name. */
    char *message = NULL;
    if (status != HS_NOMEM)
        message = sqlite3_mprintf("%s: %s", is_internal ? "graphs" : name,
                                  hs_env_explain(bound->database->pool.env, status));
    if (message)
        sqlite3_result_error(context, message, -1);
    else
        sqlite3_result_error_nomem(context);
    if (status == HS_CANCELLED)
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
    sqlite3_free(message);
}

static hs_status run(hs_function_body *body, struct hs_invocation *call)
{
    const struct binding *bound = sqlite3_user_data(call->context);
    call->database = bound->database;
    hs_status status = call->arguments && call->count < bound->function->fewest
                           ? HS_REFUSE(call, "wrong number of arguments")
                           : body(call);
    if (status != HS_OK)
        report(call->context, status);
    return status;
}

static void call_scalar(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct binding *bound = sqlite3_user_data(context);
    struct hs_pool pool = hs_pool_new(bound->database->pool.env);
    run(bound->function->scalar,
        &(struct hs_invocation){.context = context, .pool = &pool, .count = count, .arguments = arguments});
    hs_pool_clear(&pool);
}

static const struct hs_function *function_of(sqlite3_context *context)
{
    return ((const struct binding *)sqlite3_user_data(context))->function;
}

/* SQLite asks for the result even after a failed step, only to have the memory freed. */
static void call_aggregate(hs_function_body *body, sqlite3_context *context, int count,
                           sqlite3_value **arguments)
{
    const struct binding *bound = sqlite3_user_data(context);
    struct aggregate *aggregate =
        sqlite3_aggregate_context(context, (int)(sizeof *aggregate + bound->function->state_size));
    if (!aggregate) {
        report(context, HS_NOMEM);
    } else if (aggregate->status == HS_OK) {
        aggregate->pool.env = bound->database->pool.env;
        aggregate->status = run(body, &(struct hs_invocation){.context = context,
                                                              .pool = &aggregate->pool,
                                                              .state = aggregate->state,
                                                              .count = count,
                                                              .arguments = arguments});
    }
}

static void call_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    call_aggregate(function_of(context)->step, context, count, arguments);
}

static void call_undo_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    call_aggregate(function_of(context)->undo_step, context, count, arguments);
}

static void call_result(sqlite3_context *context)
{
    call_aggregate(function_of(context)->result, context, 0, NULL);
}

static void call_last_result(sqlite3_context *context)
{
    call_result(context);
    struct aggregate *aggregate = sqlite3_aggregate_context(context, 0);
    if (aggregate)
        hs_pool_clear(&aggregate->pool);
}

static bool is_valid(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement;
    int result = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    sqlite3_finalize(statement);
    return result == SQLITE_OK;
}

/* `count` is the number of arguments, or -1 for any. */
static hs_status create(struct binding *bound, int count)
{
    const struct hs_function *function = bound->function;
    sqlite3 *db = bound->database->db;
    if (hs_host_has_function(bound->database, function->name, count))
        return HS_OK;
    int flags = SQLITE_UTF8 | (function->runs_sql ? hs_direct_only_flag(bound->database)
                                                  : SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS);
    int result;
    if (function->scalar)
        result = sqlite3_create_function(db, function->name, count, flags, bound, call_scalar, NULL, NULL);
    else
        result = sqlite3_create_window_function(db, function->name, count, flags, bound, call_step,
                                                call_last_result, function->undo_step ? call_result : NULL,
                                                function->undo_step ? call_undo_step : NULL, NULL);
    return result == SQLITE_OK ? HS_OK : HS_NOMEM;
}

static hs_status register_function(struct hs_database *database, const struct hs_function *function)
{
    if (function->unless_valid && is_valid(database->db, function->unless_valid))
        return HS_OK;
    struct binding *bound = hs_alloc(&database->pool, 1, sizeof *bound);
    if (!bound)
        return HS_NOMEM;
    *bound = (struct binding){.database = database, .function = function};
    if (function->most == HS_MANY)
        return create(bound, -1);
    for (int count = function->fewest; count <= function->most; count++)
        HS_TRY(create(bound, count));
    return HS_OK;
}

hs_status hs_register_functions(struct hs_database *database)
{
    for (size_t i = 0; i < HS_COUNT(families); i++)
        for (const struct hs_function *function = families[i]; function->name; function++)
            HS_TRY(register_function(database, function));
    return hs_register_rows_table(database);
}
