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
};

/* `database` must not move afterwards. */
hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store);

/* Closes the connection and frees what was kept for it. Every script must be closed. It may be called again.
 */
void hs_database_close(struct hs_database *database);

#endif
