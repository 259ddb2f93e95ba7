/* What the virtual-table modules share: tables, cursors, arguments, cells and failures in SQLite's terms. */
#ifndef HS_SQL_VTAB_H
#define HS_SQL_VTAB_H

#include "sql/relation.h"

/* A module's file gives its methods these names. */
#define HS_READING_METHODS                                                                                   \
    .xBestIndex = best_index, .xOpen = open_cursor, .xFilter = filter, .xColumn = column, .xRowid = rowid

struct hs_relation_vtab {
    sqlite3_vtab base;
    struct hs_relation *relation;
};

static inline struct hs_relation *hs_relation_of(const sqlite3_vtab *vtab)
{
    return ((const struct hs_relation_vtab *)vtab)->relation;
}

/* Registers an eponymous table, under the database's prefix if it has one. */
hs_status hs_register_module(struct hs_database *database, const char *name, const sqlite3_module *module,
                             void *data);

/* The same. The module's data is a copy of `relation`, with the database and its pool. */
hs_status hs_register_relation(struct hs_database *database, struct hs_relation relation,
                               const sqlite3_module *module);

/* xConnect for such a table. It gives a struct hs_relation_vtab. */
int hs_connect_relation(sqlite3 *db, void *relation, int argc, const char *const *argv, sqlite3_vtab **out,
                        char **error);

/* For any xConnect: declares the table's columns, the last `hidden_count` of them hidden, and gives a table
 * of `size` bytes that are zero. The second takes the declaration as SQL. */
int hs_connect_vtab(sqlite3 *db, const struct hs_table *table, unsigned hidden_count, size_t size,
                    sqlite3_vtab **out);
int hs_connect_vtab_as(sqlite3 *db, const char *schema, size_t size, sqlite3_vtab **out);
int hs_free_vtab(sqlite3_vtab *vtab);

/* For xOpen: `size` bytes that are zero. NULL, like *out, if there is no memory. */
void *hs_new_cursor(size_t size, sqlite3_vtab_cursor **out);
int hs_free_cursor(sqlite3_vtab_cursor *cursor);

/* The start of a cursor whose xFilter counts all its rows, with its xNext and xEof. */
struct hs_counted_cursor {
    sqlite3_vtab_cursor base;
    uint32_t row, count;
};

int hs_next_counted(sqlite3_vtab_cursor *cursor);
int hs_is_past_counted(sqlite3_vtab_cursor *cursor);

/* xBestIndex for a table function, whose last `argument_count` columns are its arguments. They reach xFilter
 * in order. If the query lacks one, fewer do. */
int hs_plan_arguments(sqlite3_index_info *info, const struct hs_table *table, unsigned argument_count);

/* For its xFilter: refuses too few arguments, and otherwise replaces those in `kept` by copies of `argv`. */
int hs_keep_arguments(sqlite3_vtab *vtab, const struct hs_table *table, unsigned argument_count, int argc,
                      sqlite3_value **argv, sqlite3_value **kept);
void hs_free_arguments(sqlite3_value **kept, unsigned count);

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
