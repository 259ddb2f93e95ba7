/* heap_graph_without_reference. Clearing one reference frees all that its target retains, or nothing, so it
 * needs no search. */
#include "analysis/analysis_tables.h"
#include "analysis/holders/side_references.h"

struct row {
    struct hs_totals freed;
    uint32_t object;
    bool is_holding;
};

typedef HS_ARRAY(struct row) row_array;

static hs_status weigh_reference(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_cell id = arguments[0].integer;
    if (!id.present || (uint64_t)id.value >= graph->targets.count || graph->targets.at[id.value] == HS_NONE)
        return HS_OK;
    struct hs_held_heap heap;
    HS_TRY(hs_get_held_heap(call.store, &heap));
    struct row row = {.object = graph->targets.at[id.value]};
    const struct hs_range sides = hs_sides_of(heap.sides, row.object);
    row.is_holding = heap.paths->arrivals[row.object] == id.value + HS_FIRST_ARRIVAL;
    if (row.is_holding && sides.begin == sides.end)
        row.freed = hs_retained_at(heap.retained, heap.retained->places.at[row.object]);
    for (uint32_t side = sides.begin; side < sides.end; side++)
        row.is_holding |= heap.sides->references.at[side] == id.value;
    return HS_PUSH(call.kept, (row_array *)rows, row);
}

static const struct hs_column columns[] = {
    {"object_id", HS_INTEGER(struct row, object), .doc = "What it refers to."},
    {"is_holding", HS_INTEGER(struct row, is_holding),
     .doc = "It alone would keep that object alive. It would not if it is weak, or comes from garbage or "
            "from what "
            "the object retains."},
    {"freed_count", HS_INTEGER(struct row, freed.count),
     .doc = "The objects that would be freed: all that the object retains, or 0 if something else holds it."},
    {"freed_size", HS_INTEGER(struct row, freed.size), .doc = "Their own bytes."},
    {"freed_native_size", HS_INTEGER(struct row, freed.native_size), .doc = "Their native bytes."},
    {"in_reference_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_reference to clear."},
};

const struct hs_table_function hs_without_reference_function = {
    {"heap_graph_without_reference",
     "One row: what would be freed if one reference were cleared. Only strong paths count for a strongly "
     "held "
     "object. No row for a null.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = weigh_reference,
};
