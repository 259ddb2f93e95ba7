/* Puts a sealed store's tables on an SQLite connection. */
#ifndef HS_SQL_DATABASE_H
#define HS_SQL_DATABASE_H

#include <sqlite3.h>

#include "tables/store.h"

struct hs_database {
    sqlite3 *db;
    struct hs_store *store;
    struct hs_pool pool; /* Indexes, and whatever else SQL keeps. */
    struct hs_dialect *dialect;
    const char *prefix; /* Not NULL if it is a guest on another database's connection. */
};

/* `database` must not move afterwards. */
hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store);

/* Puts only the built-in tables on another database's connection, as `prefix`_TABLE. `database` is closed,
 * or was a guest of a connection that is. It must outlast the connection. */
hs_status hs_database_show(struct hs_database *database, sqlite3 *db, struct hs_store *store,
                           const char *prefix);

/* Whether a guest's names could be taken for the host's own. */
bool hs_prefix_hides_table(const struct hs_store *store, const char *prefix);

/* Closes the connection and frees what was kept for it. Every script must be closed. It may be called again.
 */
void hs_database_close(struct hs_database *database);

#endif
