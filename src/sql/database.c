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

hs_status hs_database_show(struct hs_database *database, sqlite3 *db, struct hs_store *store,
                           const char *prefix)
{
    hs_pool_clear(&database->pool);
    *database = (struct hs_database){
        .db = db, .store = store, .pool = hs_pool_new(store->pool.env), .prefix = prefix};
    return hs_register_built_in_tables(database);
}

bool hs_prefix_hides_table(const struct hs_store *store, const char *prefix)
{
    size_t size = strlen(prefix);
    for (uint32_t i = 0; i < store->catalog_tables.count; i++) {
        const char *name = (const char *)hs_string_bytes(store, store->catalog_tables.at[i].name).data;
        if (sqlite3_strnicmp(name, prefix, (int)size) == 0 && name[size] == '_')
            return true;
    }
    return false;
}

void hs_database_close(struct hs_database *database)
{
    if (database->dialect)
        hs_dialect_detach(database->dialect);
    if (!database->prefix)
        sqlite3_close(database->db);
    hs_pool_clear(&database->pool);
    *database = (struct hs_database){0};
}
