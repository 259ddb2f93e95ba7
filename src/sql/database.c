#include "sql/database.h"

#include "sql/function_module.h"
#include "sql/table_module.h"
#include "tables/schema.h"

static const struct hs_table_function *const table_functions[] = {&hs_root_path_function};

hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store)
{
    *database = (struct hs_database){.db = db, .store = store, .pool = hs_pool_new(store->pool.env)};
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
