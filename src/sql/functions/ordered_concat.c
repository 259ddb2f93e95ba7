/* group_concat with ORDER BY, in the form that dialect/ordered_aggregates.c gives it. */
#include <stdlib.h>

#include "base/map.h"
#include "sql/functions/rows.h"

enum { IS_DISTINCT, VALUE, SEPARATOR, FIRST_TERM };        /* Arguments. */
enum { TERM_VALUE, DIRECTION, NULL_SIDE, TERM_ARGUMENTS }; /* Those of each term. */

struct item {
    hs_string text, separator;
    uint32_t row; /* Of `terms`. */
};

struct term_order {
    int direction, null_side;
};

struct items {
    HS_ARRAY(struct item) list;
    HS_ARRAY(struct term_order) orders;
    struct hs_rows terms;
    struct hs_strings strings;
    struct hs_map seen; /* For DISTINCT: by type and text. */
};

static hs_status keep_text(const struct hs_invocation *call, int argument, hs_string *text)
{
    struct hs_bytes bytes;
    HS_TRY(hs_value_bytes(call->arguments[argument], &bytes));
    return hs_strings_add(call->pool, &((struct items *)call->state)->strings, bytes, text);
}

static hs_status start(const struct hs_invocation *call)
{
    struct items *items = call->state;
    for (int term = FIRST_TERM; term + TERM_ARGUMENTS <= call->count; term += TERM_ARGUMENTS)
        HS_TRY(
            HS_PUSH(call->pool, &items->orders,
                    (struct term_order){sqlite3_value_int(call->arguments[term + DIRECTION]) < 0 ? -1 : 1,
                                        sqlite3_value_int(call->arguments[term + NULL_SIDE]) < 0 ? -1 : 1}));
    items->terms =
        (struct hs_rows){.pool = call->pool, .width = items->orders.count, .strings = &items->strings};
    return HS_OK;
}

static hs_status add_item(struct hs_invocation *call)
{
    struct items *items = call->state;
    int type = hs_argument_type(call, VALUE);
    if (type == SQLITE_NULL)
        return HS_OK;
    if (!items->orders.count)
        HS_TRY(start(call));
    struct item item = {.row = items->list.count};
    HS_TRY(keep_text(call, VALUE, &item.text));
    if (sqlite3_value_int(call->arguments[IS_DISTINCT])) {
        if (hs_map_get(&items->seen, hs_pair((uint32_t)type, item.text)) != HS_NONE)
            return HS_OK;
        HS_TRY(hs_map_put(call->pool, &items->seen, hs_pair((uint32_t)type, item.text), item.row));
    }
    HS_TRY(keep_text(call, SEPARATOR, &item.separator));
    for (uint32_t term = 0; term < items->orders.count; term++)
        HS_TRY(
            hs_rows_add_sql(&items->terms, call->arguments[FIRST_TERM + term * TERM_ARGUMENTS + TERM_VALUE]));
    return HS_PUSH(call->pool, &items->list, item);
}

static bool is_number(struct hs_value value)
{
    return value.type == SQLITE_INTEGER || value.type == SQLITE_FLOAT;
}

static long double number_of(struct hs_value value)
{
    return value.type == SQLITE_INTEGER ? (long double)value.bits : hs_cell_real(hs_integer(value.bits));
}

/* As SQLite does: numbers, then text, then blobs. */
static int compare_values(const struct hs_strings *strings, struct hs_value a, struct hs_value b)
{
    if (is_number(a) && is_number(b))
        return (number_of(a) > number_of(b)) - (number_of(a) < number_of(b));
    if (a.type != b.type)
        return a.type - b.type;
    return hs_compare(hs_strings_get(strings, (hs_string)a.bits), hs_strings_get(strings, (hs_string)b.bits));
}

static int compare_items(const void *left, const void *right, void *context)
{
    const struct items *items = context;
    uint32_t left_row = ((const struct item *)left)->row;
    uint32_t right_row = ((const struct item *)right)->row;
    for (uint32_t term = 0; term < items->orders.count; term++) {
        struct hs_value a = hs_rows_get(&items->terms, left_row, term);
        struct hs_value b = hs_rows_get(&items->terms, right_row, term);
        struct term_order order = items->orders.at[term];
        int sign = a.type == SQLITE_NULL || b.type == SQLITE_NULL
                       ? order.null_side * ((a.type == SQLITE_NULL) - (b.type == SQLITE_NULL))
                       : order.direction * compare_values(&items->strings, a, b);
        if (sign)
            return sign;
    }
    return (left_row > right_row) - (left_row < right_row);
}

static hs_status join_items(struct hs_invocation *call)
{
    struct items *items = call->state;
    if (!items->list.count)
        return HS_OK;
    qsort_r(items->list.at, items->list.count, sizeof *items->list.at, compare_items, items);
    struct hs_buffer text = hs_buffer_new(call->pool);
    for (uint32_t i = 0; i < items->list.count; i++) {
        if (i > 0)
            hs_buffer_add(&text, hs_strings_get(&items->strings, items->list.at[i].separator));
        hs_buffer_add(&text, hs_strings_get(&items->strings, items->list.at[i].text));
    }
    return hs_result_buffer(call, SQLITE_TEXT, &text);
}

const struct hs_function hs_ordered_concat_functions[] = {
    {"__heapsql_ordered_concat", FIRST_TERM + TERM_ARGUMENTS, HS_MANY, .step = add_item, .result = join_items,
     .state_size = sizeof(struct items)},
    {0},
};
