/* Puts a sealed store's tables on an SQLite connection. */
#ifndef HS_SQL_DATABASE_H
#define HS_SQL_DATABASE_H

#include <sqlite3.h>

#include "tables/store.h"

struct hs_database {
    sqlite3 *db;
    struct hs_store *store;
    struct hs_pool pool; /* Indexes, and whatever else SQL keeps. Clear it after closing `db`. */
};

/* `database` must not move afterwards. */
hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store);

#endif
