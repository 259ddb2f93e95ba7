#include "sql/database.h"

#include "sql/dialect/dialect.h"
#include "sql/function_module.h"
#include "sql/table_module.h"
#include "tables/schema.h"

static const struct hs_table_function *const table_functions[] = {&hs_root_path_function};

hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store)
{
    *database = (struct hs_database){.db = db, .store = store, .pool = hs_pool_new(store->pool.env)};
    HS_TRY(hs_dialect_attach(database));
    for (size_t i = 0; i < hs_store_table_count; i++) {
        HS_TRY(hs_catalog_add(store, hs_store_tables[i], 0));
        HS_TRY(hs_register_table(database, hs_store_tables[i]));
    }
    for (size_t i = 0; i < HS_COUNT(table_functions); i++) {
        HS_TRY(hs_catalog_add(store, &table_functions[i]->table, table_functions[i]->argument_count));
        HS_TRY(hs_register_table_function(database, table_functions[i]));
    }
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
