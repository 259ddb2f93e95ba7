/* heap_profile_stack_tree and aggregate_stack_tree: stacks merged by their names alone, so that they can be
 * matched from run to run, with the bytes of allocators given to their callers. */
#include <math.h>

#include "analysis/analysis_tables.h"
#include "analysis/stacks/call_trees.h"
#include "analysis/stacks/frame_functions.h"
#include "base/lines.h"

struct node {
    int64_t hash, size, cumulative_size, first_size;
    struct hs_cell count;
    uint32_t parent, function, root_function, callsite, rises;
};

typedef HS_ARRAY(struct node) node_array;

/* What is known of a node only while the tree is built. */
struct tally {
    int64_t settled_size; /* At the end of the last dump. */
    uint32_t site;        /* The node that gets its bytes. */
    uint32_t row;         /* In the result; 0 until it is known to be there. */
    bool has_changed;     /* In this dump. */
};

struct builder {
    struct hs_derivation call;
    const struct hs_frame_functions *functions;
    node_array *nodes; /* Parents first. */
    HS_ARRAY(struct tally) tallies;
    struct hs_map by_hash;
    struct hs_bits skipped;  /* By function. */
    uint64_t *name_hashes;   /* By function; 0 until it is needed. */
    uint32_t *leaves;        /* By callsite: one more than its node, or 0. */
    int64_t *callsite_sizes; /* By callsite. */
    hs_u32_array waiting, changed;
};

static hs_status start(struct builder *builder, struct hs_bytes skipped)
{
    struct hs_pool *scratch = builder->call.scratch;
    HS_TRY(hs_derive(builder->call.store, &hs_frame_functions_kind, &builder->functions));
    uint32_t function_count = builder->functions->functions.count;
    HS_ALLOC_OR_RETURN(scratch, builder->name_hashes, function_count);
    HS_ALLOC_OR_RETURN(scratch, builder->leaves, builder->call.store->stacks.callsites.count);
    HS_ALLOC_OR_RETURN(scratch, builder->callsite_sizes, builder->call.store->stacks.callsites.count);
    HS_TRY(hs_bits_cover(scratch, &builder->skipped, function_count));
    for (int64_t id; skipped.size; hs_take_literal(&skipped, ",")) {
        if (!hs_take_decimal(&skipped, &id) || id < 0 || id >= function_count)
            return hs_fail(scratch->env, HS_SQL,
                           "the functions to skip must be ids of stack_profile_frame_function, as in '3,17'");
        hs_bits_set(&builder->skipped, (uint32_t)id);
    }
    return HS_OK;
}

/* A function without a name goes by the file name of its library. */
static uint64_t name_hash(struct builder *builder, uint32_t frame, uint32_t function)
{
    if (!builder->name_hashes[function]) {
        const struct hs_store *store = builder->call.store;
        struct hs_bytes name = hs_string_bytes(store, builder->functions->functions.at[function].name);
        if (!name.size || hs_equal(name, hs_text("unknown")) || hs_equal(name, hs_text("[unknown]"))) {
            hs_string path = store->stacks.mappings.at[store->stacks.frames.at[frame].mapping].name;
            name = hs_after_last(hs_string_bytes(store, path), '/');
        }
        builder->name_hashes[function] = hs_fnv(HS_FNV_START, name);
    }
    return builder->name_hashes[function];
}

static uint64_t extend_hash(uint64_t hash, uint64_t name)
{
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U + name;
    return hash ^ hash >> 29;
}

/* Moves *node down to its child for this function, unless that has the node's own name. */
static hs_status descend(struct builder *builder, uint32_t frame, uint32_t function, uint32_t *node)
{
    uint64_t name = name_hash(builder, frame, function);
    bool is_top = *node == HS_NONE;
    const struct node *parent =
        is_top ? &(struct node){.root_function = function} : &builder->nodes->at[*node];
    if (!is_top && builder->name_hashes[parent->function] == name)
        return HS_OK;
    struct node child = {.hash = (int64_t)extend_hash((uint64_t)parent->hash, name),
                         .parent = *node,
                         .function = function,
                         .root_function = parent->root_function,
                         .callsite = HS_NONE};
    *node = hs_map_get(&builder->by_hash, (uint64_t)child.hash);
    if (*node != HS_NONE)
        return HS_OK;
    *node = builder->nodes->count;
    bool is_skipped = !is_top && hs_bits_has(&builder->skipped, function);
    struct tally tally = {.site = is_skipped ? builder->tallies.at[child.parent].site : *node};
    HS_TRY(HS_PUSH(builder->call.scratch, &builder->tallies, tally));
    HS_TRY(HS_PUSH(builder->call.kept, builder->nodes, child));
    return hs_map_put(builder->call.scratch, &builder->by_hash, (uint64_t)child.hash, *node);
}

static hs_status add_stack(struct builder *builder, uint32_t callsite)
{
    const struct hs_callsite *callsites = builder->call.store->stacks.callsites.at;
    for (; callsite != HS_NONE && !builder->leaves[callsite]; callsite = callsites[callsite].parent)
        HS_TRY(HS_PUSH(builder->call.scratch, &builder->waiting, callsite));
    uint32_t node = callsite == HS_NONE ? HS_NONE : builder->leaves[callsite] - 1;
    while (builder->waiting.count) {
        callsite = builder->waiting.at[--builder->waiting.count];
        struct hs_range functions = hs_functions_of(builder->functions, callsites[callsite].frame);
        for (uint32_t function = functions.end; function-- > functions.begin;)
            HS_TRY(descend(builder, callsites[callsite].frame, function, &node));
        builder->leaves[callsite] = node + 1;
    }
    return HS_OK;
}

static uint32_t site_of(const struct builder *builder, uint32_t callsite)
{
    return builder->tallies.at[builder->leaves[callsite] - 1].site;
}

static hs_status add_sample(struct builder *builder, uint32_t callsite, int64_t size, struct hs_cell count)
{
    if (!builder->leaves[callsite]) {
        HS_TRY(hs_check_cancelled(builder->call.scratch->env));
        HS_TRY(add_stack(builder, callsite));
    }
    uint32_t site = site_of(builder, callsite);
    struct node *node = &builder->nodes->at[site];
    hs_accumulate(&builder->callsite_sizes[callsite], size);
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
        struct node *node = &builder->nodes->at[site];
        struct tally *tally = &builder->tallies.at[site];
        if (is_first)
            node->first_size = node->size;
        else
            node->rises += node->size > tally->settled_size;
        tally->settled_size = node->size;
        tally->has_changed = false;
    }
}

static void choose_callsites(struct builder *builder)
{
    const int64_t *sizes = builder->callsite_sizes;
    for (uint32_t callsite = 0; callsite < builder->call.store->stacks.callsites.count; callsite++) {
        uint32_t *best = sizes[callsite] ? &builder->nodes->at[site_of(builder, callsite)].callsite : NULL;
        if (best && (*best == HS_NONE || sizes[callsite] > sizes[*best]))
            *best = callsite;
    }
}

/* Sums the subtrees, and drops those that have no bytes anywhere. */
static void finish(struct builder *builder)
{
    struct node *nodes = builder->nodes->at;
    struct tally *tallies = builder->tallies.at;
    uint32_t count = builder->nodes->count;
    choose_callsites(builder);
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

static hs_status build_heap_tree(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { UPID, HEAP_NAME, TS, MEASURE, SKIPPED };
    bool counts_frees = hs_equal(arguments[MEASURE].text, hs_text("unreleased"));
    if (!counts_frees && !hs_equal(arguments[MEASURE].text, hs_text("total")))
        return hs_fail(call.kept->env, HS_SQL, "the measure must be 'unreleased' or 'total'");
    if (!arguments[UPID].integer.present || !arguments[TS].integer.present)
        return HS_OK;
    struct builder builder = {.call = call, .nodes = rows};
    const struct hs_heap_dumps *all;
    HS_TRY(start(&builder, arguments[SKIPPED].text));
    HS_TRY(hs_derive(call.store, &hs_heap_dumps_kind, &all));
    bool is_first = true;
    for (uint32_t i = 0; i < all->dumps.count; i++) {
        const struct hs_heap_dump *dump = &all->dumps.at[i];
        if (dump->upid != arguments[UPID].integer.value || dump->ts > arguments[TS].integer.value ||
            !hs_equal(hs_string_bytes(call.store, dump->heap_name), arguments[HEAP_NAME].text))
            continue;
        for (uint32_t range = dump->rows.begin; range < dump->rows.end; range++)
            HS_TRY(add_allocations(&builder, all->allocation_ranges.at[range], counts_frees,
                                   !dump->lacks_counts));
        if (dump->is_added_peak && dump->ts < arguments[TS].integer.value)
            continue; /* It lies between two dumps, and so ends no interval. */
        end_dump(&builder, is_first);
        is_first = false;
    }
    finish(&builder);
    return HS_OK;
}

static hs_status build_aggregate_tree(struct hs_derivation call, const struct hs_argument *arguments,
                                      void *rows)
{
    enum { PROFILE, SKIPPED };
    if (!arguments[PROFILE].integer.present)
        return HS_OK;
    struct builder builder = {.call = call, .nodes = rows};
    HS_TRY(start(&builder, arguments[SKIPPED].text));
    for (uint32_t i = 0; i < call.store->aggregates.samples.count; i++) {
        const struct hs_aggregate_sample *sample = &call.store->aggregates.samples.at[i];
        if (sample->profile == arguments[PROFILE].integer.value)
            HS_TRY(add_sample(&builder, sample->callsite, llround(fmax(fmin(sample->value, 0x1p62), -0x1p62)),
                              HS_NULL));
    }
    end_dump(&builder, true);
    finish(&builder);
    return HS_OK;
}

/* clang-format off */
#define NODE_COLUMNS \
    {"id", HS_ROW_NUMBER, .doc = "Identifies the node in this result."}, \
    {"parent_id", HS_ROW_OR_NULL(struct node, parent), .doc = "The caller; NULL at the top."}, \
    {"stack_hash", HS_INTEGER(struct node, hash), \
     .doc = "The same in every dump and run. `printf('%016x', stack_hash)` is the stack's fingerprint."}, \
    {"function_id", HS_INTEGER(struct node, function), .doc = "A stack_profile_frame_function with its name."}, \
    {"root_function_id", HS_INTEGER(struct node, root_function), .doc = "That of its outermost caller."}, \
    {"callsite_id", HS_ROW_OR_NULL(struct node, callsite), \
     .doc = "The stack_profile_callsite that gives it most, with any skipped frames."}, \
    {"self_size", HS_INTEGER(struct node, size), .doc = "Its own amount, with that of skipped callees."}, \
    {"cumulative_size", HS_INTEGER(struct node, cumulative_size), .doc = "The same, with all that it calls."}, \
    {"self_count", HS_INTEGER(struct node, count), .doc = "The allocations behind self_size, if they are known."}, \
    {"first_size", HS_INTEGER(struct node, first_size), .doc = "Its self_size at the first dump."}, \
    {"rise_count", HS_INTEGER(struct node, rises), .doc = "The later dumps at which self_size rose."}
#define SKIPPED_COLUMN \
    {"in_skipped", HS_ALWAYS_NULL(HS_TYPE_TEXT), \
     .doc = "Ids of stack_profile_frame_function, joined by commas, to drop from the inner end of each stack."}
/* clang-format on */

static const struct hs_column heap_columns[] = {
    NODE_COLUMNS,
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The process."},
    {"in_heap_name", HS_ALWAYS_NULL(HS_TYPE_TEXT), .doc = "The heap."},
    {"in_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The last dump to count."},
    {"in_measure", HS_ALWAYS_NULL(HS_TYPE_TEXT), .doc = "`unreleased`, or `total` to leave out the frees."},
    SKIPPED_COLUMN,
};

static const struct hs_column aggregate_columns[] = {
    NODE_COLUMNS,
    {"in_profile_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The aggregate_profile."},
    SKIPPED_COLUMN,
};

const struct hs_table_function hs_heap_stack_tree_function = {
    {"heap_profile_stack_tree",
     "A heap's stacks that have bytes, merged by function name alone. A name that repeats at once counts "
     "once.",
     HS_RESULT_ROWS(struct node), HS_COLUMNS(heap_columns)},
    .argument_count = 5,
    .run = build_heap_tree,
};

const struct hs_table_function hs_aggregate_stack_tree_function = {
    {"aggregate_stack_tree", "Like heap_profile_stack_tree, for the rounded values of any aggregate_profile.",
     HS_RESULT_ROWS(struct node), HS_COLUMNS(aggregate_columns)},
    .argument_count = 2,
    .run = build_aggregate_tree,
};
