#include "analysis/stacks/call_trees.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/algorithms/tree.h"
#include "analysis/stacks/frame_functions.h"
#include "base/multimap.h"
#include "tables/trace.h"

static int compare_dumps(const void *left, const void *right, void *store)
{
    const struct hs_profile_dump *dumps = ((const struct hs_store *)store)->heap_profiles.dumps.at;
    const struct hs_profile_dump *a = &dumps[*(const uint32_t *)left];
    const struct hs_profile_dump *b = &dumps[*(const uint32_t *)right];
    if (a->upid != b->upid)
        return a->upid < b->upid ? -1 : 1;
    if (a->heap != b->heap)
        return hs_compare(hs_string_bytes(store, a->heap), hs_string_bytes(store, b->heap));
    return (a->ts > b->ts) - (a->ts < b->ts);
}

static hs_status start_dump(struct hs_pool *pool, struct hs_heap_dumps *all,
                            const struct hs_profile_dump *dump)
{
    bool same_heap = all->dumps.count && HS_LAST(&all->dumps).upid == dump->upid &&
                     HS_LAST(&all->dumps).heap_name == dump->heap;
    if (same_heap && HS_LAST(&all->dumps).ts == dump->ts)
        return HS_OK; /* An unnamed heap, and one named "unknown". */
    bool lacks_counts = dump->lacks_counts || (same_heap && HS_LAST(&all->dumps).lacks_counts);
    if (same_heap)
        HS_LAST(&all->dumps).is_last = false;
    else
        HS_TRY(HS_PUSH(pool, &all->heaps, (struct hs_heap){.dumps.begin = all->dumps.count}));
    HS_LAST(&all->heaps).dumps.end = all->dumps.count + 1;
    struct hs_range no_rows = {all->allocation_ranges.count, all->allocation_ranges.count};
    return HS_PUSH(pool, &all->dumps,
                   (struct hs_heap_dump){dump->upid, dump->heap, dump->ts, true, lacks_counts, dump->is_peak,
                                         all->heaps.count - 1, no_rows});
}

static hs_status compute_dumps(struct hs_derivation derivation, void *result)
{
    struct hs_heap_dumps *all = result;
    const struct hs_heap_profiles *profiles = &derivation.store->heap_profiles;
    /* A query looks its names up before it reads a dump, so they must be among the strings by then. */
    const struct hs_frame_functions *names;
    HS_TRY(hs_derive(derivation.store, &hs_frame_functions_kind, &names));
    struct hs_multimap runs = {0};
    for (uint32_t run = profiles->runs.count; run-- > 0;)
        HS_TRY(hs_multimap_add(derivation.scratch, &runs, profiles->runs.at[run].dump, run));
    uint32_t *order;
    HS_ALLOC_OR_RETURN(derivation.scratch, order, profiles->dumps.count);
    for (uint32_t row = 0; row < profiles->dumps.count; row++)
        order[row] = row;
    qsort_r(order, profiles->dumps.count, sizeof *order, compare_dumps, derivation.store);

    for (uint32_t i = 0; i < profiles->dumps.count; i++) {
        HS_TRY(start_dump(derivation.kept, all, &profiles->dumps.at[order[i]]));
        for (uint32_t run = hs_multimap_first(&runs, order[i]); run != HS_NONE;
             run = hs_multimap_next(&runs, run))
            HS_TRY(HS_PUSH(derivation.kept, &all->allocation_ranges, hs_run_allocations(profiles, run)));
        HS_LAST(&all->dumps).rows.end = all->allocation_ranges.count;
    }
    return HS_OK;
}

const struct hs_derived_kind hs_heap_dumps_kind = {sizeof(struct hs_heap_dumps), compute_dumps, "heap_dumps"};

struct builder {
    struct hs_derivation derivation;
    const struct hs_heap_dumps *all;
    const struct hs_heap *heap;
    const struct hs_frame_functions *frames;
    struct hs_call_tree *tree;
    struct hs_map function_places, library_places, children;
    hs_u32_array waiting;
};

static hs_status group_of(struct builder *builder, struct hs_node_groups *groups, struct hs_map *places,
                          struct hs_code_name name, uint32_t *group)
{
    *group = hs_map_get(places, hs_pair(name.name, name.mapping_name));
    if (*group != HS_NONE)
        return HS_OK;
    *group = groups->names.count;
    HS_TRY(HS_PUSH(builder->derivation.kept, &groups->names, name));
    return hs_map_put(builder->derivation.scratch, places, hs_pair(name.name, name.mapping_name), *group);
}

/* Moves *node down to its child for this function. */
static hs_status descend(struct builder *builder, struct hs_code_name name, uint32_t *node)
{
    struct hs_pool *kept = builder->derivation.kept;
    struct hs_call_tree *tree = builder->tree;
    uint32_t parent = *node;
    uint32_t function;
    uint32_t library;
    HS_TRY(group_of(builder, &tree->functions, &builder->function_places, name, &function));
    *node = hs_map_get(&builder->children, hs_pair(parent, function));
    if (*node != HS_NONE)
        return HS_OK;
    *node = tree->parents.count;
    name.name = 0;
    HS_TRY(group_of(builder, &tree->libraries, &builder->library_places, name, &library));
    HS_TRY(HS_PUSH(kept, &tree->parents, parent));
    HS_TRY(HS_PUSH(kept, &tree->depths, parent == HS_NONE ? 0 : tree->depths.at[parent] + 1));
    HS_TRY(HS_PUSH(kept, &tree->functions.of_node, function));
    HS_TRY(HS_PUSH(kept, &tree->libraries.of_node, library));
    return hs_map_put(builder->derivation.scratch, &builder->children, hs_pair(parent, function), *node);
}

static hs_status add_stack(struct builder *builder, uint32_t callsite)
{
    const struct hs_stacks *stacks = &builder->derivation.store->stacks;
    hs_u32_array *waiting = &builder->waiting;
    uint32_t node = HS_NONE;
    for (; callsite != HS_NONE && (node = hs_id_map_get(&builder->tree->leaves, callsite)) == HS_NONE;
         callsite = stacks->callsites.at[callsite].parent)
        HS_TRY(HS_PUSH(builder->derivation.scratch, waiting, callsite));
    while (waiting->count) {
        callsite = waiting->at[--waiting->count];
        uint32_t frame = stacks->callsites.at[callsite].frame;
        hs_string mapping_name = stacks->mappings.at[stacks->frames.at[frame].mapping].name;
        struct hs_range functions = hs_functions_of(builder->frames, frame);
        for (uint32_t i = functions.end; i-- > functions.begin;)
            HS_TRY(descend(
                builder, (struct hs_code_name){builder->frames->functions.at[i].name, mapping_name}, &node));
        HS_TRY(hs_id_map_put(builder->derivation.kept, &builder->tree->leaves, callsite, node));
    }
    return HS_OK;
}

static hs_status mark_outermost(struct hs_pool *pool, const struct hs_call_tree *tree,
                                struct hs_node_groups *groups)
{
    return hs_tree_outermost(pool, tree->parents.at, groups->of_node.at, tree->parents.count,
                             groups->names.count, &groups->outermost);
}

static hs_status build_tree(struct hs_derivation derivation, void *context)
{
    struct builder *builder = context;
    const struct hs_heap_dumps *all = builder->all;
    builder->derivation = derivation;
    HS_TRY(hs_derive(derivation.store, &hs_frame_functions_kind, &builder->frames));
    HS_ALLOC_OR_RETURN(derivation.kept, builder->tree, 1);
    struct hs_call_tree *tree = builder->tree;
    uint32_t end = all->dumps.at[builder->heap->dumps.end - 1].rows.end;
    for (uint32_t range = all->dumps.at[builder->heap->dumps.begin].rows.begin; range < end; range++) {
        for (uint32_t row = all->allocation_ranges.at[range].begin;
             row < all->allocation_ranges.at[range].end; row++) {
            HS_TRY(hs_check_cancelled_at(derivation.kept->env, row));
            HS_TRY(add_stack(builder, derivation.store->heap_profiles.callsites.at[row]));
        }
    }
    hs_pool_clear(derivation.scratch);
    HS_TRY(mark_outermost(derivation.kept, tree, &tree->functions));
    return mark_outermost(derivation.kept, tree, &tree->libraries);
}

static hs_status build_part(struct hs_pool *kept, void *context, const void **part)
{
    struct builder *builder = context;
    HS_TRY(hs_compute(builder->derivation.store, kept, build_tree, builder));
    *part = builder->tree;
    return HS_OK;
}

/* Where a session is in one heap: each node's own values after the first `dumps_applied` dumps. They move a
 * dump at a time, so that reading all dumps in order costs each allocation once. */
struct position {
    const struct hs_call_tree *tree;
    struct hs_heap_values *self; /* NULL until the heap is read. */
    uint32_t dumps_applied;
};

struct positions {
    struct position *by_heap;
};

static hs_status start_positions(struct hs_derivation derivation, void *result)
{
    const struct hs_heap_dumps *all;
    HS_TRY(hs_derive(derivation.store, &hs_heap_dumps_kind, &all));
    HS_ALLOC_OR_RETURN(derivation.kept, ((struct positions *)result)->by_heap, all->heaps.count);
    return HS_OK;
}

static const struct hs_derived_kind positions_kind = {sizeof(struct positions), start_positions,
                                                      "call_tree_positions", HS_PER_SESSION};

static hs_status enter_heap(struct hs_store *store, const struct hs_heap_dumps *all, uint32_t heap,
                            struct position *position)
{
    struct builder builder = {.derivation.store = store, .all = all, .heap = &all->heaps.at[heap]};
    char name[sizeof "call_tree/4294967295"];
    const void *tree;
    snprintf(name, sizeof name, "call_tree/%u", heap);
    HS_TRY(hs_trace_part(store, name, build_part, &builder, &tree));
    position->tree = tree;
    HS_ALLOC_OR_RETURN(&store->session->pool, position->self, position->tree->parents.count);
    return HS_OK;
}

/* Adds a dump's allocations, or with a `sign` of -1 takes them away. */
static void apply_dump(const struct hs_heap_profiles *profiles, const struct hs_heap_dumps *all,
                       uint32_t dump, struct position *position, int sign)
{
    for (uint32_t range = all->dumps.at[dump].rows.begin; range < all->dumps.at[dump].rows.end; range++) {
        for (uint32_t row = all->allocation_ranges.at[range].begin;
             row < all->allocation_ranges.at[range].end; row++) {
            int64_t size = hs_ints_get(&profiles->sizes, row);
            int64_t count = hs_ints_get(&profiles->counts, row);
            struct hs_heap_values change = {hs_wrapping_multiply(size, sign),
                                            hs_wrapping_multiply(count, sign), HS_MAX(size, 0) * sign,
                                            HS_MAX(count, 0) * sign};
            hs_add_heap_values(
                &position->self[hs_id_map_get(&position->tree->leaves, profiles->callsites.at[row])],
                &change);
        }
    }
}

hs_status hs_call_tree_at(struct hs_store *store, const struct hs_heap_dumps *all, uint32_t dump,
                          const struct hs_call_tree **tree, const struct hs_heap_values **self)
{
    const uint32_t heap = all->dumps.at[dump].heap;
    const uint32_t first = all->heaps.at[heap].dumps.begin;
    struct positions *positions;
    HS_TRY(hs_derive(store, &positions_kind, &positions));
    struct position *position = &positions->by_heap[heap];
    if (!position->self)
        HS_TRY(enter_heap(store, all, heap, position));
    for (uint32_t wanted = dump - first + 1; position->dumps_applied != wanted;) {
        HS_TRY(hs_check_cancelled(store->pool.env));
        if (position->dumps_applied < wanted)
            apply_dump(&store->heap_profiles, all, first + position->dumps_applied++, position, 1);
        else
            apply_dump(&store->heap_profiles, all, first + --position->dumps_applied, position, -1);
    }
    *tree = position->tree;
    *self = position->self;
    return HS_OK;
}
