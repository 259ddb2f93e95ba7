/* __heapsql_rows(rows): the table that reads a pointer value. Any other argument gives no rows. */
#include "sql/functions/rows.h"
#include "sql/vtab.h"

/* A guess that is high enough for SQLite to index the rows of a macro when it joins them. */
enum { TYPICAL_ROWS = 100000 };

struct cursor {
    struct hs_counted_cursor counted;
    struct hs_rows *rows;
};

/* The columns have no types, so that they lend no affinity to the values. */
static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **out,
                         char **error)
{
    (void)data, (void)argc, (void)argv, (void)error;
    return hs_connect_vtab_as(db, "CREATE TABLE x(c0, c1, c2, c3, c4, c5, c6, c7, in_rows HIDDEN)",
                              sizeof **out, out);
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    (void)vtab;
    info->estimatedCost = TYPICAL_ROWS;
    info->estimatedRows = TYPICAL_ROWS;
    for (int term = 0; term < info->nConstraint; term++) {
        const struct sqlite3_index_constraint *given = &info->aConstraint[term];
        if (given->iColumn == HS_WIDEST_ROWS && given->op == SQLITE_INDEX_CONSTRAINT_EQ && given->usable) {
            info->aConstraintUsage[term] =
                (struct sqlite3_index_constraint_usage){.argvIndex = 1, .omit = true};
            return SQLITE_OK;
        }
    }
    return SQLITE_CONSTRAINT;
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    (void)vtab;
    return hs_new_cursor(sizeof(struct cursor), out) ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    hs_rows_release(((struct cursor *)base)->rows);
    return hs_free_cursor(base);
}

static int filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                  sqlite3_value **argv)
{
    (void)plan_number, (void)plan_text, (void)argc;
    struct cursor *cursor = (struct cursor *)base;
    struct hs_rows *rows = sqlite3_value_pointer(argv[0], hs_rows_type);
    if (rows)
        rows->holders++;
    hs_rows_release(cursor->rows);
    *cursor = (struct cursor){{*base, .count = rows ? hs_rows_count(rows) : 0}, rows};
    return SQLITE_OK;
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    const struct cursor *cursor = (struct cursor *)base;
    struct hs_value value = hs_rows_get(cursor->rows, cursor->counted.row, (unsigned)index);
    if (value.type == SQLITE_INTEGER)
        sqlite3_result_int64(context, value.bits);
    else if (value.type == SQLITE_FLOAT)
        sqlite3_result_double(context, hs_cell_real(hs_integer(value.bits)));
    else if (value.type != SQLITE_NULL)
        hs_result_bytes(context, value.type, hs_strings_get(cursor->rows->strings, (hs_string)value.bits));
    return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    *out = ((struct cursor *)base)->counted.row;
    return SQLITE_OK;
}

static const sqlite3_module module = {
    HS_READING_METHODS,     .xConnect = connect_table, .xDisconnect = hs_free_vtab,
    .xClose = close_cursor, .xNext = hs_next_counted,  .xEof = hs_is_past_counted,
};

hs_status hs_register_rows_table(struct hs_database *database)
{
    return sqlite3_create_module(database->db, "__heapsql_rows", &module, NULL) == SQLITE_OK ? HS_OK
                                                                                             : HS_NOMEM;
}
