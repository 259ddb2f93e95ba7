#include "sql/dialect/closing.h"

#include "sql/dialect/routine.h"
#include "sql/vtab.h"

#define LISTENER "__heapsql_closing"

struct listener {
    sqlite3_vtab base;
    struct hs_dialect *dialect;
};

static int connect_listener(sqlite3 *db, void *dialect, int argc, const char *const *argv, sqlite3_vtab **out,
                            char **error)
{
    (void)argc, (void)argv, (void)error;
    int result = hs_connect_vtab_as(db, "CREATE TABLE x(unused)", sizeof(struct listener), out);
    if (result != SQLITE_OK)
        return result;
    struct listener *listener = (struct listener *)*out;
    listener->dialect = dialect;
    listener->dialect->hears_closing = true;
    return SQLITE_OK;
}

static int disconnect_listener(sqlite3_vtab *vtab)
{
    struct hs_dialect *dialect = ((struct listener *)vtab)->dialect;
    dialect->hears_closing = false;
    for (struct hs_routine *routine = dialect->routines; routine; routine = routine->next)
        hs_routine_drop_idle(routine);
    return hs_free_vtab(vtab);
}

/* No statement can hold the table, and so put off its disconnection. */
static int refuse_plan(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    (void)vtab, (void)info;
    return SQLITE_CONSTRAINT;
}

hs_status hs_register_closing(struct hs_dialect *dialect)
{
    static const sqlite3_module module = {
        .xConnect = connect_listener, .xBestIndex = refuse_plan, .xDisconnect = disconnect_listener};
    dialect->hears_closing = !dialect->database->is_hosted; /* hs_dialect_detach is the notice. */
    return dialect->hears_closing ? HS_OK : hs_register_module(dialect->database, LISTENER, &module, dialect);
}

void hs_listen_for_closing(struct hs_dialect *dialect)
{
    if (!dialect->hears_closing)
        sqlite3_exec(dialect->database->db, "PRAGMA table_info(" LISTENER ")", NULL, NULL, NULL);
}
