/* One SQL comparison of a column with a value, as a test on the column's cells. SQLite hands over values
 * without applying the column's affinity, so `id = '5'` and `id < 4.5` are worked out here. */
#ifndef HS_SQL_FILTER_H
#define HS_SQL_FILTER_H

#include "sql/database.h"

/* Passes the values from `low` to `high`, which may be none, and perhaps NULL. */
struct hs_filter {
    int64_t low, high;
    bool passes_null;
};

#define HS_PASS_ALL ((struct hs_filter){INT64_MIN, INT64_MAX, true})

static inline bool hs_filter_passes(const struct hs_filter *filter, struct hs_cell cell)
{
    return cell.present ? filter->low <= cell.value && cell.value <= filter->high : filter->passes_null;
}

static inline struct hs_filter hs_filter_both(struct hs_filter a, struct hs_filter b)
{
    return (struct hs_filter){HS_MAX(a.low, b.low), HS_MIN(a.high, b.high), a.passes_null && b.passes_null};
}

/* Whether hs_filter_of takes this SQLITE_INDEX_CONSTRAINT_ operator on such a column. */
bool hs_can_filter(enum hs_type type, int op);

/* Exact for an integer column. For a text column it may pass too much, so SQLite must check again. */
hs_status hs_filter_of(const struct hs_store *store, const struct hs_column *column, int op,
                       sqlite3_value *value, struct hs_filter *filter);

#endif
