#include "sql/filter.h"

#include <math.h>

static const struct hs_filter pass_none = {INT64_MAX, INT64_MIN, false};
static const struct hs_filter pass_null = {INT64_MAX, INT64_MIN, true};
static const struct hs_filter pass_values = {INT64_MIN, INT64_MAX, false};

bool hs_can_filter(enum hs_type type, int op)
{
    switch (op) {
    case SQLITE_INDEX_CONSTRAINT_ISNULL:
    case SQLITE_INDEX_CONSTRAINT_ISNOTNULL:
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
        return type != HS_TYPE_REAL;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return type == HS_TYPE_INTEGER;
    default:
        return false;
    }
}

/* Where a value lies among the integers: on `floor`, just above it, or below them all. */
struct position {
    int64_t floor;
    enum { ON_FLOOR, ABOVE_FLOOR, BELOW_ALL } side;
};

static struct position position_of_number(sqlite3_value *value)
{
    if (sqlite3_value_type(value) == SQLITE_INTEGER)
        return (struct position){sqlite3_value_int64(value), ON_FLOOR};
    double real = sqlite3_value_type(value) == SQLITE_FLOAT ? sqlite3_value_double(value) : INFINITY;
    if (real >= 0x1p63) /* Text and blobs too, which sort after all numbers. */
        return (struct position){INT64_MAX, ABOVE_FLOOR};
    if (real < -0x1p63)
        return (struct position){INT64_MIN, BELOW_ALL};
    return (struct position){(int64_t)floor(real), floor(real) == real ? ON_FLOOR : ABOVE_FLOOR};
}

static struct hs_filter compare_with(int op, struct position at)
{
    bool wants_less = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
    bool wants_more = op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
    if (at.side == BELOW_ALL)
        return wants_more ? pass_values : pass_none;
    if (wants_less && (at.side == ABOVE_FLOOR || op == SQLITE_INDEX_CONSTRAINT_LE))
        return (struct hs_filter){INT64_MIN, at.floor, false};
    if (wants_less)
        return at.floor == INT64_MIN ? pass_none : (struct hs_filter){INT64_MIN, at.floor - 1, false};
    if (wants_more && at.side == ON_FLOOR && op == SQLITE_INDEX_CONSTRAINT_GE)
        return (struct hs_filter){at.floor, INT64_MAX, false};
    if (wants_more)
        return at.floor == INT64_MAX ? pass_none : (struct hs_filter){at.floor + 1, INT64_MAX, false};
    return at.side == ON_FLOOR ? (struct hs_filter){at.floor, at.floor, false} : pass_none;
}

static hs_status filter_integers(int op, sqlite3_value *value, struct hs_filter *filter)
{
    if (sqlite3_value_type(value) != SQLITE_TEXT) {
        *filter = compare_with(op, position_of_number(value));
        return HS_OK;
    }
    /* Converting changes the value, which the statement may use again. */
    sqlite3_value *copy = sqlite3_value_dup(value);
    if (!copy)
        return HS_NOMEM;
    sqlite3_value_numeric_type(copy);
    *filter = compare_with(op, position_of_number(copy));
    sqlite3_value_free(copy);
    return HS_OK;
}

static struct hs_filter pass_only(int64_t value)
{
    return (struct hs_filter){value, value, false};
}

static struct hs_filter equal_to_text(const struct hs_store *store, const struct hs_column *column,
                                      struct hs_bytes text)
{
    if (column->fetch)
        return pass_only(hs_fetched_text_key(text).value);
    hs_string string =
        column->has_session_strings ? hs_find_session_string(store, text) : hs_find_string(store, text);
    hs_string element = hs_is_interned(store, column) ? 0 : hs_parse_element_name(text);
    if (string && element)
        return pass_values;
    return string || element ? pass_only(string | element) : pass_none;
}

static hs_status filter_text(const struct hs_store *store, const struct hs_column *column,
                             sqlite3_value *value, struct hs_filter *filter)
{
    *filter = pass_values; /* How a number compares depends on an affinity that is not known here. */
    if (sqlite3_value_type(value) != SQLITE_TEXT)
        return HS_OK;
    const unsigned char *text = sqlite3_value_text(value);
    if (!text)
        return HS_NOMEM;
    *filter = equal_to_text(store, column, hs_bytes_at(text, (size_t)sqlite3_value_bytes(value)));
    return HS_OK;
}

hs_status hs_filter_of(const struct hs_store *store, const struct hs_column *column, int op,
                       sqlite3_value *value, struct hs_filter *filter)
{
    if (op == SQLITE_INDEX_CONSTRAINT_ISNULL || op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL)
        *filter = op == SQLITE_INDEX_CONSTRAINT_ISNULL ? pass_null : pass_values;
    else if (sqlite3_value_type(value) == SQLITE_NULL)
        *filter = op == SQLITE_INDEX_CONSTRAINT_IS ? pass_null : pass_none;
    else
        return column->type == HS_TYPE_TEXT ? filter_text(store, column, value, filter)
                                            : filter_integers(op, value, filter);
    return HS_OK;
}
