#include "sql/database.h"

#include "sql/built_in_tables.h"
#include "sql/dialect/dialect.h"
#include "sql/functions/functions.h"

hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store)
{
    *database = (struct hs_database){.db = db, .store = store, .pool = hs_pool_new(store->pool.env)};
    HS_TRY(hs_dialect_attach(database));
    HS_TRY(hs_register_functions(database));
    HS_TRY(hs_register_built_in_tables(database));
    return HS_OK;
}

void hs_database_close(struct hs_database *database)
{
    if (database->dialect)
        hs_dialect_detach(database->dialect);
    sqlite3_close(database->db);
    hs_pool_clear(&database->pool);
    *database = (struct hs_database){0};
}
