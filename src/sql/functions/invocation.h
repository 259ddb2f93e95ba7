/* How a function is declared and called. It returns a status like any other code; functions.c turns that
 * into SQLite's terms, puts the function's name before the message, and frees the call's memory. */
#ifndef HS_SQL_FUNCTIONS_INVOCATION_H
#define HS_SQL_FUNCTIONS_INVOCATION_H

#include "sql/database.h"

struct hs_invocation {
    sqlite3_context *context; /* The result starts as NULL. */
    struct hs_database *database;
    struct hs_pool *pool; /* Cleared after the call; for an aggregate, after the last call. */
    void *state;          /* Of an aggregate. Starts as zeros. */
    int count;
    sqlite3_value **arguments;
};

typedef hs_status hs_function_body(struct hs_invocation *call);

enum { HS_MANY = INT16_MAX };

struct hs_function {
    const char *name;
    int fewest, most; /* Arguments. */
    hs_function_body *scalar;

    /* An aggregate has `step` and `result`. One that has `undo_step` can be used with OVER, and its `result`
     * must leave the state fit for more steps. */
    hs_function_body *step, *result, *undo_step;
    size_t state_size;

    /* A statement that an SQLite which has the function can prepare. Ours is then left out. */
    const char *unless_valid;
    bool runs_sql; /* So it is neither deterministic nor innocuous. */
};

/* Each family ends with an entry that has no name. */
extern const struct hs_function hs_backported_functions[], hs_graph_functions[], hs_graph_scan_functions[],
    hs_ordered_concat_functions[], hs_percentile_functions[], hs_regexp_functions[], hs_array_functions[],
    hs_object_functions[], hs_stack_functions[], hs_text_functions[], hs_trace_functions[];

#define HS_REFUSE(call, ...) hs_fail((call)->pool->env, HS_SQL, __VA_ARGS__)

static inline int hs_argument_type(const struct hs_invocation *call, int index)
{
    return sqlite3_value_type(call->arguments[index]);
}

static inline bool hs_has_null_argument(const struct hs_invocation *call)
{
    for (int i = 0; i < call->count; i++)
        if (hs_argument_type(call, i) == SQLITE_NULL)
            return true;
    return false;
}

/* Fails unless the argument has the type, such as SQLITE_TEXT. */
hs_status hs_expect_type(const struct hs_invocation *call, int index, int type);

hs_status hs_integer_argument(const struct hs_invocation *call, int index, int64_t *value);

/* A blob as it is, and anything else as text, which a NUL follows. NULL is absent. */
hs_status hs_value_bytes(sqlite3_value *value, struct hs_bytes *bytes);

/* hs_value_bytes of an argument that must have the type. */
hs_status hs_bytes_argument(const struct hs_invocation *call, int index, int type, struct hs_bytes *bytes);

/* Makes a copy the result, as SQLITE_TEXT or SQLITE_BLOB. Absent bytes give NULL. */
void hs_result_bytes(sqlite3_context *context, int type, struct hs_bytes bytes);
hs_status hs_result_buffer(const struct hs_invocation *call, int type, const struct hs_buffer *buffer);

#endif
