/* What the virtual-table modules share: schemas, cells and failures in SQLite's terms. */
#ifndef HS_SQL_VTAB_H
#define HS_SQL_VTAB_H

#include "sql/database.h"

/* Registers an eponymous table, under the database's prefix if it has one. */
hs_status hs_register_module(struct hs_database *database, const char *name, const sqlite3_module *module,
                             void *data);

/* Declares the table's columns, the last `hidden_count` of them hidden. For xConnect. */
int hs_declare_vtab(sqlite3 *db, const struct hs_table *table, unsigned hidden_count);

/* xDisconnect for a table that is one block from sqlite3_malloc. */
int hs_free_vtab(sqlite3_vtab *vtab);

/* xBestIndex for a table function, whose last `argument_count` columns are its arguments. They reach xFilter
 * in order. If the query lacks one, fewer do, and xFilter returns hs_refuse_arguments. */
int hs_plan_arguments(sqlite3_index_info *info, const struct hs_table *table, unsigned argument_count);
int hs_refuse_arguments(sqlite3_vtab *vtab, const struct hs_table *table, unsigned argument_count);

/* xRowid for a table function. SQLite runs each side of an OR as a call of its own, and drops a row whose id
 * it has seen, so the ids of a call start at a hash of its arguments. */
sqlite3_int64 hs_call_row_id(sqlite3_value *const *arguments, unsigned count, sqlite3_int64 row);

void hs_result_element_name(sqlite3_context *context, int64_t name);

static inline void hs_result_cell(sqlite3_context *context, const struct hs_store *store, enum hs_type type,
                                  struct hs_cell cell)
{
    if (!cell.present)
        return; /* The result starts as NULL. */
    if (type == HS_TYPE_INTEGER) {
        sqlite3_result_int64(context, cell.value);
    } else if (type == HS_TYPE_REAL) {
        sqlite3_result_double(context, hs_cell_real(cell));
    } else if (hs_is_element_name(cell.value)) {
        hs_result_element_name(context, cell.value);
    } else {
        /* Given a length, SQLite would copy the text to end it with a NUL whenever a function reads it. */
        struct hs_bytes text = hs_string_bytes(store, (hs_string)cell.value);
        int size = text.size && memchr(text.data, 0, text.size) ? (int)text.size : -1;
        sqlite3_result_text(context, (const char *)text.data, size, SQLITE_STATIC);
    }
}

/* SQLite's code for a status. For a failure it also sets the table's error message. */
int hs_vtab_status(sqlite3_vtab *vtab, struct hs_env *env, hs_status status);

#endif
