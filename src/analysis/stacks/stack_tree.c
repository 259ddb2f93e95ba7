#include "analysis/stacks/stack_tree.h"

#include <math.h>

#include "analysis/stacks/call_trees.h"
#include "analysis/stacks/frame_functions.h"
#include "analysis/stacks/stack_filters.h"

/* A function without a name goes by the file name of its library. */
static hs_status hash_names(struct hs_derivation derivation, void *result)
{
    const struct hs_store *store = derivation.store;
    struct hs_name_hashes *hashes = result;
    const struct hs_frame_functions *all;
    HS_TRY(hs_derive(derivation.store, &hs_frame_functions_kind, &all));
    HS_ALLOC_OR_RETURN(derivation.kept, hashes->by_function, all->functions.count);
    for (uint32_t frame = 0; frame < store->stacks.frames.count; frame++) {
        for (uint32_t function = all->starts[frame]; function < all->starts[frame + 1]; function++) {
            struct hs_bytes name = hs_string_bytes(store, all->functions.at[function].name);
            if (!name.size || hs_equal(name, hs_text("unknown")) || hs_equal(name, hs_text("[unknown]"))) {
                hs_string path = store->stacks.mappings.at[store->stacks.frames.at[frame].mapping].name;
                name = hs_after_last(hs_string_bytes(store, path), '/');
            }
            hashes->by_function[function] = hs_fnv(HS_FNV_START, name);
        }
    }
    return HS_OK;
}

const struct hs_derived_kind hs_name_hashes_kind = {sizeof(struct hs_name_hashes), hash_names,
                                                    "function_name_hashes"};

/* What is known of a node only while the tree is built. */
struct tally {
    uint32_t owner; /* The node that gets its bytes. */
    uint32_t rule;  /* The first that covers all below it. */
    uint32_t site;  /* If it has got any; else HS_NONE. */
    uint32_t row;   /* In the result; 0 until it is known to be there. */
};

/* Samples touch only stacks and sites, which are few and small enough to stay in the cache. */
struct stack {
    int64_t size;
    uint32_t callsite, site;
};

struct site {
    int64_t size, count, first_size;
    int64_t settled_size; /* At the end of the last dump. */
    uint32_t node, rises;
    uint32_t largest_stack;
    bool has_count, is_covered;
    bool has_changed; /* In this dump. */
};

struct builder {
    struct hs_derivation call;
    const struct hs_frame_functions *functions;
    const struct hs_name_hashes *name_hashes;
    const struct hs_bits *skipped;
    const struct hs_stack_rules *rules;
    hs_stack_nodes *nodes; /* Parents first. */
    HS_ARRAY(struct tally) tallies;
    HS_ARRAY(struct stack) stacks;
    HS_ARRAY(struct site) sites;
    struct hs_map by_hash;
    /* By callsite: its node, and its stack. A heap may have few of the trace's, so these are no arrays. */
    struct hs_id_map leaves, places;
    hs_u32_array waiting, changed;
    int64_t covered_size;
};

static uint64_t extend_hash(uint64_t hash, uint64_t name)
{
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U + name;
    return hash ^ hash >> 29;
}

/* Moves *node down to its child for this function, unless that has the node's own name. */
static hs_status descend(struct builder *builder, uint32_t function, uint32_t *node)
{
    uint64_t name = builder->name_hashes->by_function[function];
    bool is_top = *node == HS_NONE;
    const struct hs_stack_node *parent =
        is_top ? &(struct hs_stack_node){.root_function = function} : &builder->nodes->at[*node];
    if (!is_top && builder->name_hashes->by_function[parent->function] == name)
        return HS_OK;
    struct hs_stack_node child = {.hash = (int64_t)extend_hash((uint64_t)parent->hash, name),
                                  .parent = *node,
                                  .function = function,
                                  .root_function = parent->root_function,
                                  .callsite = HS_NONE};
    *node = hs_map_get(&builder->by_hash, (uint64_t)child.hash);
    if (*node != HS_NONE)
        return HS_OK;
    *node = builder->nodes->count;
    bool is_skipped = !is_top && hs_bits_has(builder->skipped, function);
    struct tally tally = {.owner = is_skipped ? builder->tallies.at[child.parent].owner : *node,
                          .site = HS_NONE,
                          .rule = hs_map_get(&builder->rules->by_function, function)};
    tally.rule = is_top ? tally.rule : HS_MIN(tally.rule, builder->tallies.at[child.parent].rule);
    child.rule = hs_map_get(&builder->rules->by_hash, (uint64_t)child.hash);
    child.rule = HS_MIN(child.rule, tally.rule);
    HS_TRY(HS_PUSH(builder->call.scratch, &builder->tallies, tally));
    HS_TRY(HS_PUSH(builder->call.kept, builder->nodes, child));
    return hs_map_put(builder->call.scratch, &builder->by_hash, (uint64_t)child.hash, *node);
}

/* The map keeps ids together that are 8 apart. */
static uint64_t key_of(uint32_t callsite)
{
    return (uint64_t)callsite * 8;
}

static hs_status find_leaf(struct builder *builder, uint32_t callsite, uint32_t *node)
{
    struct hs_pool *scratch = builder->call.scratch;
    const struct hs_callsite *callsites = builder->call.store->stacks.callsites.at;
    *node = HS_NONE;
    for (; callsite != HS_NONE && (*node = hs_id_map_get(&builder->leaves, key_of(callsite))) == HS_NONE;
         callsite = callsites[callsite].parent)
        HS_TRY(HS_PUSH(scratch, &builder->waiting, callsite));
    while (builder->waiting.count) {
        callsite = builder->waiting.at[--builder->waiting.count];
        struct hs_range functions = hs_functions_of(builder->functions, callsites[callsite].frame);
        for (uint32_t function = functions.end; function-- > functions.begin;)
            HS_TRY(descend(builder, function, node));
        HS_TRY(hs_id_map_put(scratch, &builder->leaves, key_of(callsite), *node));
    }
    return HS_OK;
}

static hs_status add_stack(struct builder *builder, uint32_t callsite)
{
    struct hs_pool *scratch = builder->call.scratch;
    uint32_t leaf;
    HS_TRY(hs_check_cancelled(scratch->env));
    HS_TRY(find_leaf(builder, callsite, &leaf));
    uint32_t owner = builder->tallies.at[leaf].owner;
    uint32_t *site = &builder->tallies.at[owner].site;
    if (*site == HS_NONE) {
        *site = builder->sites.count;
        HS_TRY(HS_PUSH(scratch, &builder->sites,
                       (struct site){.node = owner,
                                     .largest_stack = HS_NONE,
                                     .is_covered = builder->nodes->at[owner].rule != HS_NONE}));
    }
    HS_TRY(hs_id_map_put(scratch, &builder->places, key_of(callsite), builder->stacks.count));
    return HS_PUSH(scratch, &builder->stacks, (struct stack){0, callsite, *site});
}

static hs_status add_sample(struct builder *builder, uint32_t callsite, int64_t size, struct hs_cell count)
{
    uint32_t place = hs_id_map_get(&builder->places, key_of(callsite));
    if (place == HS_NONE) {
        place = builder->stacks.count;
        HS_TRY(add_stack(builder, callsite));
    }
    struct stack *stack = &builder->stacks.at[place];
    struct site *site = &builder->sites.at[stack->site];
    hs_accumulate(&stack->size, size);
    hs_accumulate(&builder->covered_size, site->is_covered ? size : 0);
    hs_accumulate(&site->size, size);
    hs_accumulate(&site->count, count.value);
    site->has_count = count.present;
    if (site->has_changed)
        return HS_OK;
    site->has_changed = true;
    return HS_PUSH(builder->call.scratch, &builder->changed, stack->site);
}

static void end_dump(struct builder *builder, bool is_first)
{
    while (builder->changed.count) {
        struct site *site = &builder->sites.at[builder->changed.at[--builder->changed.count]];
        if (is_first)
            site->first_size = site->size;
        else
            site->rises += site->size > site->settled_size;
        site->settled_size = site->size;
        site->has_changed = false;
    }
}

static bool outweighs(const struct stack *stack, const struct stack *rival)
{
    return stack->size != rival->size ? stack->size > rival->size : stack->callsite < rival->callsite;
}

static void fill_nodes(struct builder *builder)
{
    const struct stack *stacks = builder->stacks.at;
    for (uint32_t i = 0; i < builder->stacks.count; i++) {
        uint32_t *largest = &builder->sites.at[stacks[i].site].largest_stack;
        if (stacks[i].size && (*largest == HS_NONE || outweighs(&stacks[i], &stacks[*largest])))
            *largest = i;
    }
    for (uint32_t i = 0; i < builder->sites.count; i++) {
        const struct site *site = &builder->sites.at[i];
        struct hs_stack_node *node = &builder->nodes->at[site->node];
        node->size = site->size;
        node->count = hs_integer_if(site->has_count, site->count);
        node->first_size = site->first_size;
        node->rises = site->rises;
        node->callsite = site->largest_stack == HS_NONE ? HS_NONE : stacks[site->largest_stack].callsite;
    }
}

static void keep_sites(struct builder *builder)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < builder->nodes->count; i++)
        if (builder->nodes->at[i].size)
            builder->nodes->at[kept++] = builder->nodes->at[i];
    builder->nodes->count = kept;
}

/* Sums the subtrees, and drops those that have no bytes anywhere. */
static void keep_tree(struct builder *builder)
{
    struct hs_stack_node *nodes = builder->nodes->at;
    struct tally *tallies = builder->tallies.at;
    uint32_t count = builder->nodes->count;
    for (uint32_t i = count; i-- > 0;) {
        hs_accumulate(&nodes[i].cumulative_size, nodes[i].size);
        tallies[i].row |= nodes[i].size != 0;
        if (nodes[i].parent != HS_NONE) {
            hs_accumulate(&nodes[nodes[i].parent].cumulative_size, nodes[i].cumulative_size);
            tallies[nodes[i].parent].row |= tallies[i].row;
        }
    }
    builder->nodes->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!tallies[i].row)
            continue;
        tallies[i].row = builder->nodes->count++;
        if (nodes[i].parent != HS_NONE)
            nodes[i].parent = tallies[nodes[i].parent].row;
        nodes[tallies[i].row] = nodes[i];
    }
}

static hs_status add_allocations(struct builder *builder, struct hs_range rows, bool counts_frees,
                                 bool has_counts)
{
    const struct hs_heap_profiles *profiles = &builder->call.store->heap_profiles;
    int64_t least = counts_frees ? INT64_MIN : 0;
    for (uint32_t row = rows.begin; row < rows.end; row++) {
        int64_t size = hs_ints_get(&profiles->sizes, row);
        int64_t count = hs_ints_get(&profiles->counts, row);
        HS_TRY(add_sample(builder, profiles->callsites.at[row], HS_MAX(size, least),
                          hs_integer_if(has_counts, HS_MAX(count, least))));
    }
    return HS_OK;
}

static uint32_t first_dump_of(const struct hs_heap_dumps *all, int64_t upid)
{
    uint32_t low = 0;
    for (uint32_t high = all->dumps.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (all->dumps.at[middle].upid < upid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static hs_status add_heap(struct builder *builder, const struct hs_stack_request *request,
                          struct hs_pool *kept)
{
    const struct hs_heap_dumps *all;
    HS_TRY(hs_derive(builder->call.store, &hs_heap_dumps_kind, &all));
    bool is_first = true;
    for (uint32_t i = first_dump_of(all, request->upid.value);
         i < all->dumps.count && all->dumps.at[i].upid == request->upid.value; i++) {
        const struct hs_heap_dump *dump = &all->dumps.at[i];
        if (dump->ts > request->ts.value ||
            !hs_equal(hs_string_bytes(builder->call.store, dump->heap_name), request->heap_name))
            continue;
        for (uint32_t range = dump->rows.begin; range < dump->rows.end; range++)
            HS_TRY(add_allocations(builder, all->allocation_ranges.at[range], request->counts_frees,
                                   !dump->lacks_counts));
        if (request->covered)
            HS_TRY(
                HS_PUSH(kept, request->covered, (struct hs_covered_size){dump->ts, builder->covered_size}));
        if (dump->is_added_peak && dump->ts < request->ts.value)
            continue; /* It lies between two dumps, and so ends no interval. */
        end_dump(builder, is_first);
        is_first = false;
    }
    return HS_OK;
}

static hs_status add_aggregate(struct builder *builder, int64_t profile)
{
    for (uint32_t i = 0; i < builder->call.store->aggregates.samples.count; i++) {
        const struct hs_aggregate_sample *sample = &builder->call.store->aggregates.samples.at[i];
        if (sample->profile == profile)
            HS_TRY(add_sample(builder, sample->callsite, llround(fmax(fmin(sample->value, 0x1p62), -0x1p62)),
                              HS_NULL));
    }
    end_dump(builder, true);
    return HS_OK;
}

hs_status hs_build_stack_tree(struct hs_derivation call, const struct hs_stack_request *request)
{
    if (!request->profile.present && !(request->upid.present && request->ts.present))
        return HS_OK;
    hs_stack_nodes unwanted = {0};
    struct builder builder = {.call = call, .nodes = request->nodes ? request->nodes : &unwanted};
    builder.call.kept = request->nodes ? call.kept : call.scratch;
    HS_TRY(hs_derive(call.store, &hs_frame_functions_kind, &builder.functions));
    HS_TRY(hs_derive(call.store, &hs_name_hashes_kind, &builder.name_hashes));
    HS_TRY(hs_read_skipped_functions(call.store, request->skipped, &builder.skipped));
    HS_TRY(hs_read_stack_rules(call.store, request->rules, &builder.rules));
    HS_TRY(request->profile.present ? add_aggregate(&builder, request->profile.value)
                                    : add_heap(&builder, request, call.kept));
    if (request->nodes) {
        fill_nodes(&builder);
        (request->wants_only_sites ? keep_sites : keep_tree)(&builder);
    }
    return HS_OK;
}
