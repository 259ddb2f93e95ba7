#include "sql/vtab.h"

int hs_declare_vtab(sqlite3 *db, const struct hs_table *table, unsigned hidden_count)
{
    sqlite3_str *schema = sqlite3_str_new(db);
    sqlite3_str_appendall(schema, "CREATE TABLE x(");
    for (unsigned i = 0; i < table->column_count; i++)
        sqlite3_str_appendf(schema, "%s\"%w\" %s%s", i ? ", " : "", table->columns[i].name,
                            hs_type_name(table->columns[i].type),
                            i + hidden_count >= table->column_count ? " HIDDEN" : "");
    sqlite3_str_appendall(schema, ")");
    char *sql = sqlite3_str_finish(schema);
    int result = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return result == SQLITE_OK ? sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS) : result;
}

int hs_free_vtab(sqlite3_vtab *vtab)
{
    sqlite3_free(vtab);
    return SQLITE_OK;
}

int hs_vtab_status(sqlite3_vtab *vtab, struct hs_env *env, hs_status status)
{
    if (status == HS_OK)
        return SQLITE_OK;
    if (status == HS_NOMEM)
        return SQLITE_NOMEM;
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg = sqlite3_mprintf("%s", hs_env_explain(env, status));
    return status == HS_CANCELLED ? SQLITE_INTERRUPT : SQLITE_ERROR;
}
