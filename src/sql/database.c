#include "sql/database.h"

#include "sql/built_in_tables.h"
#include "sql/dialect/dialect.h"
#include "sql/functions/functions.h"

static hs_status fill(struct hs_database *database, sqlite3 *db, struct hs_store *store, const char *prefix,
                      bool is_hosted)
{
    *database = (struct hs_database){.db = db,
                                     .store = store,
                                     .pool = hs_pool_new(store->pool.env),
                                     .prefix = prefix,
                                     .is_hosted = is_hosted};
    if (!prefix) {
        HS_TRY(hs_dialect_attach(database));
        HS_TRY(hs_register_functions(database));
    }
    return hs_register_built_in_tables(database);
}

hs_status hs_database_attach(struct hs_database *database, sqlite3 *db, struct hs_store *store)
{
    return fill(database, db, store, NULL, false);
}

hs_status hs_database_join(struct hs_database *database, sqlite3 *host, struct hs_store *store,
                           const char *prefix)
{
    return fill(database, host, store, prefix, true);
}

/* Pragmas are run as such, because a file's schema can hide their table functions. */
static bool host_lists(const struct hs_database *database, const char *pragma, const char *name, int count)
{
    enum { NAME_COLUMN = 0, COUNT_COLUMN = 4 };
    sqlite3_stmt *list = NULL;
    bool is_listed = false;
    if (database->is_hosted)
        sqlite3_prepare_v2(database->db, pragma, -1, &list, NULL);
    while (list && !is_listed && sqlite3_step(list) == SQLITE_ROW) {
        int listed_count = count < 0 ? count : sqlite3_column_int(list, COUNT_COLUMN);
        is_listed = (listed_count == count || listed_count < 0) &&
                    sqlite3_stricmp((const char *)sqlite3_column_text(list, NAME_COLUMN), name) == 0;
    }
    sqlite3_finalize(list);
    return is_listed;
}

bool hs_host_has_function(const struct hs_database *database, const char *name, int count)
{
    return host_lists(database, "PRAGMA function_list", name, count);
}

bool hs_host_has_module(const struct hs_database *database, const char *name)
{
    return host_lists(database, "PRAGMA module_list", name, -1);
}

hs_status hs_database_show(struct hs_database *database, sqlite3 *db, struct hs_store *store,
                           const char *prefix)
{
    hs_pool_clear(&database->pool);
    return fill(database, db, store, prefix, false);
}

bool hs_prefix_hides_table(const char *prefix)
{
    size_t size = strlen(prefix);
    const struct hs_table *table;
    for (size_t i = 0; (table = hs_built_in_at(i).table); i++)
        if (sqlite3_strnicmp(table->name, prefix, (int)size) == 0 && table->name[size] == '_')
            return true;
    return false;
}

void hs_database_close(struct hs_database *database)
{
    if (database->dialect)
        hs_dialect_detach(database->dialect);
    if (!database->prefix && !database->is_hosted)
        sqlite3_close(database->db);
    hs_budget_close(&database->budget);
    hs_forget_regexps(&database->regexps);
    hs_pool_clear(&database->pool);
    *database = (struct hs_database){0};
}
