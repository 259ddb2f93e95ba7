#include "analysis/stacks/stack_tree.h"

#include <math.h>

#include "analysis/stacks/call_trees.h"
#include "analysis/stacks/frame_functions.h"
#include "base/lines.h"

struct name_hashes {
    uint64_t *by_function;
};

/* A function without a name goes by the file name of its library. */
static hs_status hash_names(struct hs_derivation derivation, void *result)
{
    const struct hs_store *store = derivation.store;
    struct name_hashes *hashes = result;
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

static const struct hs_derived_kind name_hashes_kind = {sizeof(struct name_hashes), hash_names,
                                                        "function_name_hashes"};

/* What is known of a node only while the tree is built. */
struct tally {
    int64_t settled_size; /* At the end of the last dump. */
    uint32_t site;        /* The node that gets its bytes. */
    uint32_t rule;        /* The first that covers all below it. */
    uint32_t row;         /* In the result; 0 until it is known to be there. */
    bool has_changed;     /* In this dump. */
};

struct stack {
    int64_t size;
    uint32_t callsite, leaf, site;
};

struct builder {
    struct hs_derivation call;
    const struct hs_frame_functions *functions;
    hs_stack_nodes *nodes; /* Parents first. */
    HS_ARRAY(struct tally) tallies;
    const struct name_hashes *name_hashes;
    struct hs_map by_hash;
    struct hs_bits skipped; /* By function. */
    struct hs_map rules_by_function, rules_by_hash;
    int64_t covered_size;
    /* A heap may use few of the trace's functions and callsites, so nothing here is as long as those. */
    struct hs_id_map places; /* By callsite, in the next. */
    HS_ARRAY(struct stack) stacks;
    hs_u32_array waiting, changed;
};

static hs_status start(struct builder *builder, struct hs_bytes skipped)
{
    struct hs_pool *scratch = builder->call.scratch;
    HS_TRY(hs_derive(builder->call.store, &hs_frame_functions_kind, &builder->functions));
    uint32_t function_count = builder->functions->functions.count;
    HS_TRY(hs_derive(builder->call.store, &name_hashes_kind, &builder->name_hashes));
    HS_TRY(hs_bits_cover(scratch, &builder->skipped, function_count));
    for (int64_t id; skipped.size; hs_take_literal(&skipped, ",")) {
        if (!hs_take_decimal(&skipped, &id) || id < 0 || id >= function_count)
            return hs_fail(scratch->env, HS_SQL,
                           "the functions to skip must be ids of stack_profile_frame_function, as in '3,17'");
        hs_bits_set(&builder->skipped, (uint32_t)id);
    }
    return HS_OK;
}

static hs_status read_rules(struct builder *builder, struct hs_bytes text)
{
    for (; text.size; hs_take_literal(&text, ",")) {
        int64_t rule;
        int64_t function;
        uint64_t key;
        struct hs_map *rules = &builder->rules_by_hash;
        bool has_rule = hs_take_decimal(&text, &rule) && rule >= 0 && rule < HS_NONE;
        if (has_rule && hs_take_literal(&text, ":") && hs_take_decimal(&text, &function)) {
            rules = &builder->rules_by_function;
            key = (uint64_t)function;
        } else if (!has_rule || !hs_take_literal(&text, "#") || !hs_take_hex(&text, &key)) {
            return hs_fail(builder->call.scratch->env, HS_SQL, "the rules must be as in '0:17,1#9f0c'");
        }
        if (rule < hs_map_get(rules, key))
            HS_TRY(hs_map_put(builder->call.scratch, rules, key, (uint32_t)rule));
    }
    return HS_OK;
}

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
    bool is_skipped = !is_top && hs_bits_has(&builder->skipped, function);
    struct tally tally = {.site = is_skipped ? builder->tallies.at[child.parent].site : *node,
                          .rule = hs_map_get(&builder->rules_by_function, function)};
    tally.rule = is_top ? tally.rule : HS_MIN(tally.rule, builder->tallies.at[child.parent].rule);
    child.rule = hs_map_get(&builder->rules_by_hash, (uint64_t)child.hash);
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

static uint32_t place_of(const struct builder *builder, uint32_t callsite)
{
    return hs_id_map_get(&builder->places, key_of(callsite));
}

/* Also adds those of its callers that are new. */
static hs_status add_stack(struct builder *builder, uint32_t callsite)
{
    struct hs_pool *scratch = builder->call.scratch;
    const struct hs_callsite *callsites = builder->call.store->stacks.callsites.at;
    uint32_t known = HS_NONE;
    for (; callsite != HS_NONE && (known = place_of(builder, callsite)) == HS_NONE;
         callsite = callsites[callsite].parent)
        HS_TRY(HS_PUSH(scratch, &builder->waiting, callsite));
    uint32_t node = known == HS_NONE ? HS_NONE : builder->stacks.at[known].leaf;
    while (builder->waiting.count) {
        callsite = builder->waiting.at[--builder->waiting.count];
        struct hs_range functions = hs_functions_of(builder->functions, callsites[callsite].frame);
        for (uint32_t function = functions.end; function-- > functions.begin;)
            HS_TRY(descend(builder, function, &node));
        HS_TRY(hs_id_map_put(scratch, &builder->places, key_of(callsite), builder->stacks.count));
        HS_TRY(HS_PUSH(scratch, &builder->stacks,
                       (struct stack){0, callsite, node, builder->tallies.at[node].site}));
    }
    return HS_OK;
}

static hs_status add_sample(struct builder *builder, uint32_t callsite, int64_t size, struct hs_cell count)
{
    uint32_t place = place_of(builder, callsite);
    if (place == HS_NONE) {
        HS_TRY(hs_check_cancelled(builder->call.scratch->env));
        HS_TRY(add_stack(builder, callsite));
        place = builder->stacks.count - 1;
    }
    uint32_t site = builder->stacks.at[place].site;
    struct hs_stack_node *node = &builder->nodes->at[site];
    hs_accumulate(&builder->stacks.at[place].size, size);
    hs_accumulate(&builder->covered_size, node->rule == HS_NONE ? 0 : size);
    hs_accumulate(&node->size, size);
    hs_accumulate(&node->count.value, count.value);
    node->count.present = count.present;
    if (builder->tallies.at[site].has_changed)
        return HS_OK;
    builder->tallies.at[site].has_changed = true;
    return HS_PUSH(builder->call.scratch, &builder->changed, site);
}

static void end_dump(struct builder *builder, bool is_first)
{
    while (builder->changed.count) {
        uint32_t site = builder->changed.at[--builder->changed.count];
        struct hs_stack_node *node = &builder->nodes->at[site];
        struct tally *tally = &builder->tallies.at[site];
        if (is_first)
            node->first_size = node->size;
        else
            node->rises += node->size > tally->settled_size;
        tally->settled_size = node->size;
        tally->has_changed = false;
    }
}

/* Of the stacks that give a node equally much, the first callsite wins. */
static void choose_callsites(struct builder *builder)
{
    for (uint32_t i = 0; i < builder->stacks.count; i++) {
        const struct stack *stack = &builder->stacks.at[i];
        uint32_t *best = &builder->nodes->at[stack->site].callsite;
        const struct stack *rival = *best == HS_NONE ? NULL : &builder->stacks.at[place_of(builder, *best)];
        if (stack->size && (!rival || stack->size > rival->size ||
                            (stack->size == rival->size && stack->callsite < rival->callsite)))
            *best = stack->callsite;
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
    HS_TRY(start(&builder, request->skipped));
    HS_TRY(read_rules(&builder, request->rules));
    HS_TRY(request->profile.present ? add_aggregate(&builder, request->profile.value)
                                    : add_heap(&builder, request, call.kept));
    if (request->nodes) {
        choose_callsites(&builder);
        (request->wants_only_sites ? keep_sites : keep_tree)(&builder);
    }
    return HS_OK;
}
