/* heap_graph_largest_objects: one sweep of the dominator tree, which passes over each subtree that is too
 * small as a whole. */
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/graph/retained.h"
#include "analysis/holders/dump_argument.h"

enum measure { RETAINED_SIZE, SELF_SIZE, RETAINED_COUNT };

static const char *const measure_names[] = {"retained_size", "self_size", "retained_count"};

struct row {
    int64_t amount;
    uint32_t place, object;
};

typedef HS_ARRAY(struct row) row_array;

static int largest_first(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    if (a->amount != b->amount)
        return a->amount > b->amount ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static void keep_largest(row_array *rows, uint64_t most)
{
    if (rows->count)
        qsort(rows->at, rows->count, sizeof *rows->at, largest_first);
    rows->count = (uint32_t)HS_MIN(rows->count, most);
}

static hs_status find_largest(struct hs_derivation call, const struct hs_argument *arguments, void *result)
{
    enum { MEASURE = 2, MOST };
    row_array *rows = result;
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_graph_dump *dump = hs_dump_argument(graph, arguments);
    const uint64_t most =
        arguments[MOST].integer.present ? (uint64_t)arguments[MOST].integer.value : UINT64_MAX;
    size_t measure = 0;
    while (measure < HS_COUNT(measure_names) &&
           !hs_equal(arguments[MEASURE].text, hs_text(measure_names[measure])))
        measure++;
    if (measure == HS_COUNT(measure_names))
        return hs_fail(
            call.kept->env, HS_SQL,
            "heap_graph_largest_objects() ranks by 'retained_size', 'self_size' or 'retained_count'");
    if (!dump || !most)
        return HS_OK;
    const struct hs_retained *retained;
    HS_TRY(hs_derive(call.store, &hs_strong_retained_kind, &retained));
    struct hs_cell least = {0};
    for (uint32_t place = 0, steps = 0; place < retained->tree.count; steps++) {
        HS_TRY(hs_check_cancelled_at(call.kept->env, steps));
        const struct hs_totals totals = hs_retained_at(retained, place);
        const int64_t bound = measure == RETAINED_COUNT ? totals.count : hs_total_size(totals);
        const uint32_t object = retained->tree.nodes[place];
        if ((least.present && bound <= least.value) || !hs_is_in_dump(graph, object, dump)) {
            place = hs_end_of_place(retained, place);
            continue;
        }
        const int64_t amount = measure == SELF_SIZE ? hs_total_size(hs_self_totals(graph, object)) : bound;
        if (!least.present || amount > least.value)
            HS_TRY(HS_PUSH(call.kept, rows, (struct row){amount, place, object}));
        if (rows->count / 2 >= most) {
            keep_largest(rows, most);
            least = hs_integer(HS_LAST(rows).amount);
        }
        place++;
    }
    keep_largest(rows, most);
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"object_id", HS_INTEGER(struct row, object), .doc = "The heap_graph_retained_object."},
    {"amount", HS_INTEGER(struct row, amount), .doc = "What it is ranked by. Sizes include native bytes."},
    HS_DUMP_ARGUMENTS,
    {"in_measure", HS_ALWAYS_NULL(HS_TYPE_TEXT), .doc = "`retained_size`, `self_size` or `retained_count`."},
    {"in_max_rows", HS_ALWAYS_NULL(HS_TYPE_INTEGER),
     .doc = "The most rows to give. NULL or negative for all."},
};

const struct hs_table_function hs_largest_objects_function = {
    {"heap_graph_largest_objects",
     "The largest reachable objects of a dump, largest first, without sorting all.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 4,
    .run = find_largest,
};
