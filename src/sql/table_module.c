#include "sql/table_module.h"

#include "analysis/derived.h"
#include "sql/scan.h"

struct cursor {
    sqlite3_vtab_cursor base;
    const char
        *plan_text; /* What scan.plan was parsed from. A join starts the same plan millions of times. */
    const struct hs_column_state *columns; /* The relation's. */
    struct hs_scan scan;
};

static int status_of(sqlite3_vtab *vtab, hs_status status)
{
    const struct hs_relation *relation = hs_relation_of(vtab);
    status = hs_relation_check_reads(relation, status);
    return status == HS_OK ? SQLITE_OK : hs_vtab_status(vtab, relation->pool->env, status);
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    return hs_plan_choose(hs_relation_of(vtab), info);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    struct cursor *cursor = hs_new_cursor(sizeof *cursor, out);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->scan.relation = hs_relation_of(vtab);
    cursor->scan.row = HS_NONE;
    cursor->columns = cursor->scan.relation->columns;
    return SQLITE_OK;
}

static int filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                  sqlite3_value **argv)
{
    (void)plan_number;
    (void)argc;
    struct cursor *cursor = (struct cursor *)base;
    if (plan_text != cursor->plan_text)
        hs_plan_parse(plan_text, &cursor->scan.plan);
    cursor->plan_text = plan_text;
    return status_of(base->pVtab, hs_scan_start(&cursor->scan, argv));
}

static int next(sqlite3_vtab_cursor *base)
{
    struct hs_scan *scan = &((struct cursor *)base)->scan;
    return hs_scan_step(scan) ? SQLITE_OK : status_of(base->pVtab, hs_scan_search(scan));
}

static int at_end(sqlite3_vtab_cursor *base)
{
    return ((struct cursor *)base)->scan.row == HS_NONE;
}

/* Apart from `column`, which runs for every cell of a scan and should stay small. */
static __attribute__((noinline)) int any_column(struct cursor *cursor, sqlite3_context *context, int index)
{
    const struct hs_relation *relation = cursor->scan.relation;
    const struct hs_column *declared = &relation->table->columns[index];
    if (declared->fetch) {
        struct hs_bytes text = declared->fetch(relation->source, cursor->scan.row);
        sqlite3_result_text(context, (const char *)text.data, (int)text.size, SQLITE_TRANSIENT);
    } else {
        struct hs_cell cell = hs_read(&relation->columns[index].reader, cursor->scan.row);
        hs_result_cell(context, relation->database->store, declared->type, cell);
    }
    return status_of(cursor->base.pVtab, HS_OK);
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    struct cursor *cursor = (struct cursor *)base;
    const struct hs_column_state *state = &cursor->columns[index];
    if (!state->is_integer_in_memory)
        return any_column(cursor, context, index);
    struct hs_cell cell = hs_read(&state->reader, cursor->scan.row);
    if (cell.present)
        sqlite3_result_int64(context, cell.value);
    return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    *out = ((struct cursor *)base)->scan.row;
    return SQLITE_OK;
}

const sqlite3_module hs_table_module = {
    HS_READING_METHODS,
    .xConnect = hs_connect_relation,
    .xDisconnect = hs_free_vtab,
    .xClose = hs_free_cursor,
    .xNext = next,
    .xEof = at_end,
};

hs_status hs_register_table(struct hs_database *database, const struct hs_table *table)
{
    bool is_shared = !table->derived || table->derived->sharing != HS_PER_SESSION;
    return hs_register_relation(
        database, (struct hs_relation){.table = table, .source = database->store, .is_shared = is_shared},
        &hs_table_module);
}
