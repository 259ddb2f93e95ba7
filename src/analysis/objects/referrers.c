/* heap_graph_referrers: the references to one object. A sweep of all targets is far quicker than making the
 * index that heap_graph_reference.owned_id needs. */
#include "analysis/analysis_tables.h"
#include "analysis/objects/members.h"
#include "analysis/objects/sweeps.h"

/* An object may have millions, so they become rows one at a time. */
struct row {
    uint32_t reference, owner, count, place;
    hs_string class_name, field_name;
    bool is_weak;
    const uint32_t *references;
};

typedef HS_ARRAY(struct row) row_array;

static bool is_current(const struct hs_graph *graph, uint32_t reference)
{
    return !graph->has_replaced_sets || graph->first_references.at[hs_owner_of(graph, reference)] ==
                                            hs_marks_floor(&graph->set_starts, reference);
}

static hs_status pick_references(const void *context, const struct hs_store *store,
                                 struct hs_range references, struct hs_pool *pool, void *found)
{
    const uint32_t *targets = store->graph.targets.at;
    const uint32_t object = *(const uint32_t *)context;
    for (uint32_t reference = references.begin; reference < references.end; reference++)
        if (!HS_LIKELY(targets[reference] != object) && is_current(&store->graph, reference) &&
            !hs_bits_has(&store->graph.snapshots.repeats, reference))
            HS_TRY(HS_PUSH(pool, (hs_u32_array *)found, reference));
    return HS_OK;
}

static hs_status take_next(struct hs_derivation call, void *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    struct row *row = ((row_array *)rows)->at;
    if (row->place == row->count) {
        ((row_array *)rows)->count = 0;
        return HS_OK;
    }
    row->reference = row->references[row->place++];
    row->owner = hs_owner_of(graph, row->reference);
    row->class_name = hs_class_display_name(hs_class_of(graph, row->owner));
    row->field_name = hs_field_display_name(hs_field_of(graph, row->owner, row->reference));
    row->is_weak = hs_bits_has(&graph->unfollowed, row->reference);
    return HS_OK;
}

static hs_status find_referrers(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    uint32_t object;
    HS_TRY(hs_object_argument(call.store, arguments, &object));
    if (object == HS_NONE)
        return HS_OK;
    hs_u32_array found = {0};
    HS_TRY(hs_sweep(&(struct hs_sweep){call.store, call.store->graph.targets.count, sizeof *found.at,
                                       pick_references, &object},
                    call.kept, &found));
    HS_TRY(HS_PUSH(call.kept, (row_array *)rows, (struct row){.count = found.count, .references = found.at}));
    return take_next(call, rows);
}

static const struct hs_column columns[] = {
    {"reference_id", HS_INTEGER(struct row, reference), .doc = "The heap_graph_reference."},
    {"owner_id", HS_INTEGER(struct row, owner),
     .doc = "The heap_graph_object that has it. It may be garbage."},
    {"class_name", HS_TEXT(struct row, class_name), .doc = "That object's class."},
    {"field_name", HS_TEXT(struct row, field_name),
     .doc = "As in heap_graph_reference, deobfuscated if possible."},
    {"is_weak", HS_INTEGER(struct row, is_weak), .doc = "It does not keep the object alive."},
    {"reference_count", HS_INTEGER(struct row, count), .doc = "The number of rows."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object that they point to."},
};

const struct hs_table_function hs_referrers_function = {
    .table = {"heap_graph_referrers",
              "The references to one object. Each call looks at all references, so for many objects join "
              "heap_graph_reference on owned_id.",
              HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_referrers,
    .resume = take_next,
};
