/* Cursors: running a script and reading its rows. */
#include "api/handle.h"
#include "sql/script.h"

struct heapsql_cursor {
    heapsql *handle;
    heapsql_cursor *next, **link; /* In the handle's list. */
    struct hs_pool pool;
    struct hs_script script;
    enum { BEFORE_ROWS, ON_ROW, AFTER_ROWS } position;
    heapsql_status failure;
    struct hs_buffer message;
};

/* The handle keeps a copy of the message, because it may outlive the cursor. */
static heapsql_status repeat_failure(heapsql_cursor *cursor)
{
    struct hs_buffer *copy = hs_buffer_reset(&cursor->handle->long_message);
    hs_buffer_add(copy, hs_buffer_bytes(&cursor->message));
    hs_buffer_add(copy, hs_bytes_at("", 1));
    bool is_whole = copy->status == HS_OK && cursor->message.status == HS_OK;
    return hs_handle_fail(cursor->handle, cursor->failure,
                          is_whole ? (const char *)copy->bytes.at : "out of memory");
}

static heapsql_status fail(heapsql_cursor *cursor, hs_status status)
{
    cursor->failure = (heapsql_status)status;
    cursor->position = AFTER_ROWS;
    if (status != HS_SQL)
        hs_buffer_add_text(hs_buffer_reset(&cursor->message), hs_env_explain(&cursor->handle->env, status));
    return repeat_failure(cursor);
}

/* SQLite looks at the cancel flag only every so many steps, which a short statement never reaches. */
static bool has_failed(heapsql_cursor *cursor)
{
    if (!cursor->failure && hs_check_cancelled(&cursor->handle->env) != HS_OK)
        fail(cursor, HS_CANCELLED);
    return cursor->failure != HEAPSQL_OK;
}

static heapsql_status advance(heapsql_cursor *cursor)
{
    struct hs_budget *budget = &cursor->handle->database.budget;
    hs_budget_begin_statement(budget);
    hs_status status = hs_script_advance(&cursor->script);
    hs_budget_leave(budget);
    if (status != HS_OK)
        return fail(cursor, status);
    cursor->position = cursor->script.has_statement ? BEFORE_ROWS : AFTER_ROWS;
    return cursor->script.has_statement ? HEAPSQL_OK : HEAPSQL_DONE;
}

static heapsql_cursor *new_cursor(heapsql *h, const char *name, const char *sql)
{
    struct hs_pool pool = hs_pool_new(&h->unlimited);
    struct hs_arena texts = {0};
    struct hs_source source = {
        .kind = "File",
        .name = hs_arena_copy(&pool, &texts, hs_text(name)),
        .text = hs_text(hs_arena_copy(&pool, &texts, hs_text(sql))),
    };
    heapsql_cursor *cursor = hs_alloc(&pool, 1, sizeof *cursor);
    if (!cursor || !source.name || !source.text.data) {
        hs_pool_clear(&pool);
        return NULL;
    }
    *cursor = (heapsql_cursor){.handle = h, .next = h->cursors, .link = &h->cursors, .pool = pool};
    cursor->message = hs_buffer_new(&cursor->pool);
    hs_script_open(&cursor->script, &h->database, source, &cursor->message);
    if (cursor->next)
        cursor->next->link = &cursor->next;
    h->cursors = cursor;
    return cursor;
}

void hs_handle_begin_work(heapsql *h)
{
    if (hs_handle_set_cancelled(h, false))
        for (heapsql_cursor *open = h->cursors; open; open = open->next)
            if (!open->failure)
                fail(open, HS_CANCELLED);
}

heapsql_status heapsql_query_named(heapsql *h, const char *name, const char *sql, heapsql_cursor **out)
{
    if (out)
        *out = NULL;
    if (!h || !name || !sql || !out)
        return h ? hs_handle_fail(h, HEAPSQL_MISUSE, "an argument is a null pointer") : HEAPSQL_MISUSE;
    heapsql_status status = hs_handle_check_sealed(h);
    if (status != HEAPSQL_OK)
        return status;
    hs_handle_begin_work(h);
    heapsql_cursor *cursor = new_cursor(h, name, sql);
    if (!cursor)
        return hs_handle_fail(h, HEAPSQL_NOMEM, "out of memory");
    status = advance(cursor);
    if (status == HEAPSQL_OK) {
        *out = cursor;
        return HEAPSQL_OK;
    }
    heapsql_cursor_close(cursor);
    return status == HEAPSQL_DONE ? hs_handle_fail(h, HEAPSQL_SQL, "No valid SQL to run") : status;
}

heapsql_status heapsql_query(heapsql *h, const char *sql, heapsql_cursor **out)
{
    return heapsql_query_named(h, "stdin", sql, out);
}

heapsql_status heapsql_step(heapsql_cursor *cursor)
{
    if (!cursor)
        return HEAPSQL_MISUSE;
    if (has_failed(cursor))
        return repeat_failure(cursor);
    if (cursor->position == AFTER_ROWS)
        return HEAPSQL_DONE;
    bool has_row;
    struct hs_budget *budget = &cursor->handle->database.budget;
    hs_budget_enter(budget);
    hs_status status = hs_script_step(&cursor->script, &has_row);
    hs_budget_leave(budget);
    if (status != HS_OK)
        return fail(cursor, status);
    cursor->position = has_row ? ON_ROW : AFTER_ROWS;
    return has_row ? HEAPSQL_ROW : HEAPSQL_DONE;
}

heapsql_status heapsql_next_statement(heapsql_cursor *cursor)
{
    if (!cursor)
        return HEAPSQL_MISUSE;
    /* SQLite calls BEGIN and ATTACH read-only too, but they have no columns. */
    if (!cursor->script.has_output || !sqlite3_stmt_readonly(cursor->script.prepared))
        while (heapsql_step(cursor) == HEAPSQL_ROW)
            continue;
    return has_failed(cursor) ? repeat_failure(cursor) : advance(cursor);
}

size_t heapsql_statement_end(const heapsql_cursor *cursor)
{
    return cursor ? hs_script_offset(&cursor->script) : 0;
}

int heapsql_is_last_statement(const heapsql_cursor *cursor)
{
    return !cursor || hs_script_is_at_last(&cursor->script);
}

void heapsql_cursor_close(heapsql_cursor *cursor)
{
    if (!cursor)
        return;
    hs_script_close(&cursor->script);
    *cursor->link = cursor->next;
    if (cursor->next)
        cursor->next->link = cursor->link;
    hs_pool_clear(&cursor->pool);
}

int heapsql_is_complete(const char *sql)
{
    return sql && hs_sql_is_complete(hs_text(sql));
}

/* The statement to bind to, or NULL, which SQLite answers with SQLITE_MISUSE. */
static sqlite3_stmt *bindable(const heapsql_cursor *cursor)
{
    return cursor && cursor->position == BEFORE_ROWS ? cursor->script.prepared : NULL;
}

static heapsql_status bound(heapsql_cursor *cursor, int result)
{
    if (result == SQLITE_OK || !cursor)
        return result == SQLITE_OK ? HEAPSQL_OK : HEAPSQL_MISUSE;
    bool is_missing = result == SQLITE_RANGE || (cursor->position == BEFORE_ROWS && !cursor->script.prepared);
    const char *message = is_missing                ? "the statement has no such parameter"
                          : result == SQLITE_MISUSE ? "bind parameters before the first step"
                                                    : sqlite3_errstr(result);
    return hs_handle_fail(cursor->handle, result == SQLITE_NOMEM ? HEAPSQL_NOMEM : HEAPSQL_MISUSE, message);
}

heapsql_status heapsql_bind_integer(heapsql_cursor *cursor, int parameter, int64_t value)
{
    return bound(cursor, sqlite3_bind_int64(bindable(cursor), parameter, value));
}

heapsql_status heapsql_bind_real(heapsql_cursor *cursor, int parameter, double value)
{
    return bound(cursor, sqlite3_bind_double(bindable(cursor), parameter, value));
}

heapsql_status heapsql_bind_text(heapsql_cursor *cursor, int parameter, const char *text, size_t size)
{
    return bound(cursor,
                 sqlite3_bind_text64(bindable(cursor), parameter, text, size, SQLITE_TRANSIENT, SQLITE_UTF8));
}

heapsql_status heapsql_bind_blob(heapsql_cursor *cursor, int parameter, const void *data, size_t size)
{
    return bound(cursor, sqlite3_bind_blob64(bindable(cursor), parameter, data, size, SQLITE_TRANSIENT));
}

int heapsql_parameter_count(const heapsql_cursor *cursor)
{
    return cursor ? sqlite3_bind_parameter_count(cursor->script.prepared) : 0;
}

const char *heapsql_parameter_name(const heapsql_cursor *cursor, int parameter)
{
    return cursor ? sqlite3_bind_parameter_name(cursor->script.prepared, parameter) : NULL;
}

int heapsql_column_count(const heapsql_cursor *cursor)
{
    return cursor && cursor->script.has_output ? sqlite3_column_count(cursor->script.prepared) : 0;
}

const char *heapsql_column_name(const heapsql_cursor *cursor, int column)
{
    return column >= 0 && column < heapsql_column_count(cursor)
               ? sqlite3_column_name(cursor->script.prepared, column)
               : NULL;
}

/* The statement if it is on a row. Otherwise NULL, from which SQLite reads NULLs. */
static sqlite3_stmt *row_of(const heapsql_cursor *cursor)
{
    return cursor && cursor->position == ON_ROW ? cursor->script.prepared : NULL;
}

sqlite3_value *hs_cursor_value(const heapsql_cursor *cursor, int column)
{
    return sqlite3_column_value(row_of(cursor), column);
}

heapsql_type heapsql_column_type(const heapsql_cursor *cursor, int column)
{
    static const heapsql_type types[] = {
        [SQLITE_INTEGER] = HEAPSQL_INTEGER, [SQLITE_FLOAT] = HEAPSQL_REAL, [SQLITE_TEXT] = HEAPSQL_TEXT,
        [SQLITE_BLOB] = HEAPSQL_BLOB,       [SQLITE_NULL] = HEAPSQL_NULL,
    };
    return types[sqlite3_column_type(row_of(cursor), column)];
}

int64_t heapsql_column_integer(const heapsql_cursor *cursor, int column)
{
    return sqlite3_column_int64(row_of(cursor), column);
}

double heapsql_column_real(const heapsql_cursor *cursor, int column)
{
    return sqlite3_column_double(row_of(cursor), column);
}

static const void *with_size(const heapsql_cursor *cursor, int column, const void *data, size_t *size)
{
    if (size)
        *size = data ? (size_t)sqlite3_column_bytes(row_of(cursor), column) : 0;
    return data;
}

const char *heapsql_column_text(const heapsql_cursor *cursor, int column, size_t *size)
{
    return with_size(cursor, column, sqlite3_column_text(row_of(cursor), column), size);
}

const void *heapsql_column_blob(const heapsql_cursor *cursor, int column, size_t *size)
{
    return with_size(cursor, column, sqlite3_column_blob(row_of(cursor), column), size);
}
