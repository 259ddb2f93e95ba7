/* Rows that pass between the graph functions and SQL as one pointer value. A macro gathers its input with
 * __heapsql_collect(columns...), and reads a function's result as __heapsql_rows(rows), whose columns are
 * c0 to c7. */
#ifndef HS_SQL_FUNCTIONS_ROWS_H
#define HS_SQL_FUNCTIONS_ROWS_H

#include "base/ints.h"
#include "sql/functions/invocation.h"

enum { HS_WIDEST_ROWS = 8 };

/* Any SQL value. `bits` is as in a cell; for text and blobs it is a string of the rows. */
struct hs_value {
    int type;
    int64_t bits;
};

struct hs_rows {
    struct hs_pool *pool;
    unsigned width;
    struct hs_strings *strings; /* Two sets of rows may share them. */
    /* By row, then column. */
    hs_u8_array types;
    struct hs_ints bits;

    /* Rows that are a function's result live in a pool of their own, until no value or cursor holds them. */
    struct hs_pool own_pool;
    unsigned holders;
};

/* The type of the pointer value. */
extern const char hs_rows_type[];

/* NULL is allowed. */
void hs_rows_release(void *rows);

static inline uint32_t hs_rows_count(const struct hs_rows *rows)
{
    return rows->types.count / rows->width;
}

/* NULL beyond the last column. */
static inline struct hs_value hs_rows_get(const struct hs_rows *rows, uint32_t row, unsigned column)
{
    if (column >= rows->width)
        return (struct hs_value){SQLITE_NULL, 0};
    uint32_t at = row * rows->width + column;
    return (struct hs_value){rows->types.at[at], hs_ints_get(&rows->bits, at)};
}

/* These append one value. */
hs_status hs_rows_add(struct hs_rows *rows, struct hs_value value);
hs_status hs_rows_add_sql(struct hs_rows *rows, sqlite3_value *value);

/* Appends a value of other rows. */
hs_status hs_rows_add_from(struct hs_rows *rows, const struct hs_rows *from, uint32_t row, unsigned column);

/* Reads an integer, or a real that equals one, or NULL. Anything else fails; `what` names it. */
hs_status hs_value_as_integer(const struct hs_invocation *call, struct hs_value value, const char *what,
                              struct hs_cell *out);

/* The value of an argument. Text and blobs come without their bytes. */
struct hs_value hs_value_of(sqlite3_value *value);

/* Borrowed for the call. */
hs_status hs_rows_argument(const struct hs_invocation *call, int index, const struct hs_rows **rows);

/* Makes empty rows the call's result, for it to fill. SQLite frees them, also after a failure. */
hs_status hs_result_rows(const struct hs_invocation *call, unsigned width, struct hs_rows **out);

/* The aggregate __heapsql_collect. Its state is the rows. */
hs_function_body hs_collect_row, hs_collected_rows;

hs_status hs_register_rows_table(struct hs_database *database);

#endif
