/* The body of a function that is written in SQL. Calls may nest or overlap, so each takes a prepared
 * statement for itself and gives it back afterwards. */
#ifndef HS_SQL_DIALECT_ROUTINE_H
#define HS_SQL_DIALECT_ROUTINE_H

#include "sql/dialect/fields.h"

struct hs_parameter {
    const char *variable; /* With its $. */
    int storage;
    int index; /* For sqlite3_bind_value; 0 if the body does not use it. */
};

struct hs_routine {
    struct hs_dialect *dialect;
    struct hs_pool pool;             /* Holds the routine itself. */
    struct hs_routine *next, **link; /* In the dialect's list. */
    unsigned references; /* Its owner and the calls under way: a body may replace its own function. */
    struct hs_arena texts;
    const char *sql;
    HS_ARRAY(sqlite3_stmt *) idle;
    uint32_t parameter_count;
    struct hs_parameter parameters[];
};

/* Its parameters are the ?s in `sql`, and take any type. The caller holds the one reference. NULL if it is
 * refused. */
struct hs_routine *hs_routine_new(struct hs_dialect *dialect, struct hs_bytes sql, uint32_t parameter_count);

/* The same, for a query that names its parameters. */
struct hs_routine *hs_routine_of_body(struct hs_dialect *dialect, struct hs_bytes body,
                                      const struct hs_sql_fields *parameters);

/* NULL is allowed. */
void hs_routine_release(struct hs_routine *routine);

/* Finalizes the statements that no call is using. */
void hs_routine_drop_idle(struct hs_routine *routine);

/* These two return SQLite's codes. After SQLITE_ERROR, *error says why, until the connection is next used. */

/* Binds an argument for each parameter. If *call is not NULL, even after a failure, it must be ended. */
int hs_routine_begin(struct hs_routine *routine, sqlite3_value **arguments, sqlite3_stmt **call,
                     const char **error);
int hs_routine_step(struct hs_routine *routine, sqlite3_stmt *call, const char **error);

void hs_routine_end(struct hs_routine *routine, sqlite3_stmt *call);

#endif
