#include "sql/parted_module.h"

#include "sql/scan.h"
#include "sql/vtab.h"

/* Parts are kept for joins to come back to, until they hold this many rows together. */
enum { ROWS_WORTH_KEEPING = 4 << 20 };

enum { MOST_KEYS = 8 };

struct part {
    struct hs_pool pool;
    struct hs_relation relation; /* Its source is NULL unless the part is computed. */
    unsigned readers;
};

struct table {
    sqlite3_vtab base;
    const struct hs_parted_table *declared;
    struct hs_pool pool;
    struct hs_relation keys;
    struct hs_relation typical; /* Stands for any one part while planning. */
    struct part *parts;
    uint64_t kept_rows;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct hs_scan parts, rows;
    struct part *part; /* NULL at the end. */
};

static void drop_unread_parts(struct table *table)
{
    for (uint32_t i = 0; table->parts && i < table->keys.row_count; i++) {
        struct part *part = &table->parts[i];
        if (part->relation.source && !part->readers) {
            table->kept_rows -= part->relation.row_count;
            hs_pool_clear(&part->pool);
            part->relation.source = NULL;
        }
    }
}

static int disconnect_table(sqlite3_vtab *vtab)
{
    drop_unread_parts((struct table *)vtab);
    hs_pool_clear(&((struct table *)vtab)->pool);
    return hs_free_vtab(vtab);
}

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **out,
                         char **error)
{
    (void)argc, (void)argv, (void)error;
    const struct hs_relation *registered = data;
    const struct hs_parted_table *declared = (const struct hs_parted_table *)registered->table;
    int result = hs_connect_vtab(db, &declared->table, 0, sizeof(struct table), out);
    if (result != SQLITE_OK)
        return result;
    struct table *table = (struct table *)*out;
    table->declared = declared;
    table->pool = hs_pool_new(registered->pool->env);
    table->keys = table->typical =
        (struct hs_relation){registered->database, declared->keys, .pool = &table->pool};
    table->typical.table = &declared->table;
    if (hs_relation_open(&table->keys) == HS_OK && hs_relation_open(&table->typical) == HS_OK)
        return SQLITE_OK;
    disconnect_table(&table->base);
    *out = NULL;
    return SQLITE_NOMEM;
}

static bool chooses_parts(const struct table *table, sqlite3_index_info *info, int term)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
    if (!constraint->usable || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
        return false;
    return table->keys.table->columns[constraint->iColumn].type == HS_TYPE_INTEGER ||
           hs_can_match_text(table->keys.database, info, term);
}

/* The rows of a part are planned without the key columns, and without an order, which would not hold across
 * parts. Equalities on keys follow as further arguments, and idxNum has a bit for each such column. */
static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    struct table *table = (struct table *)vtab;
    int key_count = (int)table->keys.table->column_count;
    int key_terms[MOST_KEYS] = {0};
    for (int term = 0; term < info->nConstraint; term++) {
        int column = info->aConstraint[term].iColumn;
        if (column < 0 || column >= key_count)
            continue;
        if (chooses_parts(table, info, term)) {
            key_terms[column] = term;
            info->idxNum |= 1 << column;
        }
        info->aConstraint[term].usable = false;
    }
    int order_count = info->nOrderBy;
    info->nOrderBy = 0;
    int result = hs_plan_choose(&table->typical, info);
    info->nOrderBy = order_count;

    int arguments = 0;
    for (int term = 0; term < info->nConstraint; term++)
        arguments = HS_MAX(arguments, info->aConstraintUsage[term].argvIndex);
    double parts = HS_MAX(table->keys.row_count, 1);
    for (int column = 0; column < key_count; column++) {
        if (info->idxNum >> column & 1) {
            info->aConstraint[key_terms[column]].usable = true;
            info->aConstraintUsage[key_terms[column]].argvIndex = ++arguments;
            parts /= HS_MAX(hs_relation_distinct(&table->keys, (unsigned)column), 2);
        }
    }
    info->estimatedCost *= 1 + parts;
    info->estimatedRows = (sqlite3_int64)((double)info->estimatedRows * HS_MAX(parts, 1));
    return result;
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    struct cursor *cursor = hs_new_cursor(sizeof *cursor, out);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->parts.relation = &((struct table *)vtab)->keys;
    return SQLITE_OK;
}

static void leave_part(struct cursor *cursor)
{
    if (cursor->part)
        cursor->part->readers--;
    cursor->part = NULL;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    leave_part((struct cursor *)cursor);
    return hs_free_cursor(cursor);
}

static hs_status compute_part(struct table *table, uint32_t number)
{
    struct part *part = &table->parts[number];
    if (table->kept_rows > ROWS_WORTH_KEEPING)
        drop_unread_parts(table);
    part->pool = hs_pool_new(table->pool.env);
    struct hs_relation relation = {table->keys.database, &table->declared->table, .pool = &part->pool};
    hs_status status = table->declared->compute(relation.database->store, table->declared, number,
                                                &part->pool, &relation.source);
    if (status == HS_OK)
        status = hs_relation_open(&relation);
    if (status != HS_OK) {
        hs_pool_clear(&part->pool);
        return status;
    }
    part->relation = relation;
    table->kept_rows += relation.row_count;
    return HS_OK;
}

/* Moves to the first row in the current part of cursor->parts or a later one. */
static hs_status enter_part(struct cursor *cursor)
{
    struct table *table = (struct table *)cursor->base.pVtab;
    for (leave_part(cursor); cursor->parts.row != HS_NONE;) {
        struct part *part = &table->parts[cursor->parts.row];
        if (!part->relation.source)
            HS_TRY(compute_part(table, cursor->parts.row));
        cursor->rows.relation = &part->relation;
        HS_TRY(hs_scan_restart(&cursor->rows));
        if (cursor->rows.row != HS_NONE) {
            cursor->part = part;
            part->readers++;
            break;
        }
        HS_TRY(hs_scan_next(&cursor->parts));
    }
    return HS_OK;
}

static hs_status start(struct cursor *cursor, int key_columns, const char *plan_text, sqlite3_value **values)
{
    struct table *table = (struct table *)cursor->base.pVtab;
    struct hs_relation *keys = &table->keys;
    leave_part(cursor);
    HS_TRY(hs_relation_compute(keys));
    if (!table->parts)
        HS_ALLOC_OR_RETURN(&table->pool, table->parts, keys->row_count);
    hs_plan_parse(plan_text, &cursor->rows.plan);
    cursor->rows.relation = &table->typical;
    HS_TRY(hs_scan_bind(&cursor->rows, values));

    struct hs_plan *plan = &cursor->parts.plan;
    *plan = (struct hs_plan){.driver = -1};
    for (unsigned column = 0; column < keys->table->column_count; column++) {
        if (!(key_columns >> column & 1))
            continue;
        plan->terms[plan->term_count].column = column;
        plan->terms[plan->term_count++].op = SQLITE_INDEX_CONSTRAINT_EQ;
        if (plan->driver < 0 ||
            hs_relation_distinct(keys, column) > hs_relation_distinct(keys, (unsigned)plan->driver))
            plan->driver = (int)column;
    }
    HS_TRY(hs_scan_start(&cursor->parts, values + cursor->rows.plan.term_count));
    return enter_part(cursor);
}

static int status_of(const struct cursor *cursor, hs_status status)
{
    return hs_vtab_status(cursor->base.pVtab, cursor->parts.relation->pool->env, status);
}

static int filter(sqlite3_vtab_cursor *base, int key_columns, const char *plan_text, int argc,
                  sqlite3_value **argv)
{
    (void)argc;
    return status_of((struct cursor *)base, start((struct cursor *)base, key_columns, plan_text, argv));
}

static hs_status advance(struct cursor *cursor)
{
    HS_TRY(hs_scan_next(&cursor->rows));
    if (cursor->rows.row != HS_NONE)
        return HS_OK;
    HS_TRY(hs_scan_next(&cursor->parts));
    return enter_part(cursor);
}

static int next(sqlite3_vtab_cursor *base)
{
    return status_of((struct cursor *)base, advance((struct cursor *)base));
}

static int at_end(sqlite3_vtab_cursor *base)
{
    return !((struct cursor *)base)->part;
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    const struct hs_scan *scan = &((struct cursor *)base)->rows;
    struct hs_cell cell = hs_read(&scan->relation->columns[index].reader, scan->row);
    hs_result_cell(context, scan->relation->database->store, scan->relation->table->columns[index].type,
                   cell);
    return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    const struct cursor *cursor = (struct cursor *)base;
    *out = (sqlite3_int64)hs_pair(cursor->parts.row, cursor->rows.row);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    HS_READING_METHODS,
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xClose = close_cursor,
    .xNext = next,
    .xEof = at_end,
};

hs_status hs_register_parted_table(struct hs_database *database, const struct hs_parted_table *table)
{
    return hs_register_relation(database, (struct hs_relation){.table = &table->table}, &module);
}
