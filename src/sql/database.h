/* Puts a sealed store's tables on an SQLite connection. */
#ifndef HS_SQL_DATABASE_H
#define HS_SQL_DATABASE_H

#include <sqlite3.h>

#include "analysis/algorithms/regexp.h"
#include "sql/budget.h"
#include "tables/store.h"

struct hs_database {
    sqlite3 *db;
    struct hs_store *store;
    struct hs_pool pool; /* Whatever SQL keeps. */
    struct hs_dialect *dialect;
    struct hs_budget budget;
    struct hs_recent_regexps regexps;
    const char *prefix;        /* Not NULL if it is a guest on another database's connection. */
    struct hs_database *owner; /* Whose scripts run on a guest's connection, if anyone's do. */
    bool has_joined_text; /* A plan was offered a text to look up that is no constant. See row_values.h. */
    bool is_hosted;       /* The connection is another program's, and what that has defined is left alone. */
};

/* `database` must not move afterwards. */
hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store);

/* Like hs_database_attach or, given a prefix, hs_database_show, on the connection of another program. Even
 * after a failure, `database` must outlast the connection's tables and functions. */
hs_status hs_database_join(struct hs_database *database, sqlite3 *host, struct hs_store *store,
                           const char *prefix);

/* Whether another program's connection has such a function or module already. `count` is the number of
 * arguments, or -1 for any. */
bool hs_host_has_function(const struct hs_database *database, const char *name, int count);
bool hs_host_has_module(const struct hs_database *database, const char *name);

/* For a function that runs SQL, which the schema of an untrusted file must not reach. SQLite 3.40 keeps it
 * from CHECK constraints only if it is deterministic too. */
#define HS_DIRECT_ONLY (SQLITE_DIRECTONLY | SQLITE_DETERMINISTIC)

static inline int hs_direct_only_flag(const struct hs_database *database)
{
    return database->is_hosted ? HS_DIRECT_ONLY : 0;
}

/* Puts only the built-in tables on another database's connection, as `prefix`_TABLE. `database` is closed,
 * or was a guest of a connection that is. It must outlast the connection. */
hs_status hs_database_show(struct hs_database *database, sqlite3 *db, struct hs_store *store,
                           const char *prefix);

/* Whether a guest's names could be taken for the host's own. */
bool hs_prefix_hides_table(const char *prefix);

/* Closes the connection, if it is ours, and frees what was kept for it. Every script must be closed. It may
 * be called again. */
void hs_database_close(struct hs_database *database);

#endif
