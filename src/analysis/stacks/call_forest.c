/* All call stacks with inlined functions spelled out: a callsite has a node for each function of its frame.
 */
#include "analysis/analysis_tables.h"
#include "analysis/stacks/frame_functions.h"

/* Nodes are numbered by callsite, and within one from the innermost function, its leaf. */
struct forest {
    const struct hs_stacks *stacks;
    const struct hs_frame_functions *functions;
    hs_u32_array callsites; /* By node. */
    uint32_t *leaves;       /* By callsite, and one more. */
};

static hs_status compute_forest(struct hs_derivation derivation, void *result)
{
    struct forest *forest = result;
    const struct hs_stacks *stacks = forest->stacks = &derivation.store->stacks;
    HS_TRY(hs_derive(derivation.store, &hs_frame_functions_kind, &forest->functions));
    HS_ALLOC_OR_RETURN(derivation.kept, forest->leaves, (size_t)stacks->callsites.count + 1);
    for (uint32_t callsite = 0; callsite < stacks->callsites.count; callsite++) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, callsite));
        struct hs_range functions = hs_functions_of(forest->functions, stacks->callsites.at[callsite].frame);
        for (uint32_t i = functions.begin; i < functions.end; i++)
            HS_TRY(HS_PUSH(derivation.kept, &forest->callsites, callsite));
        forest->leaves[callsite + 1] = forest->callsites.count;
    }
    return HS_OK;
}

static const struct hs_derived_kind forest_kind = {sizeof(struct forest), compute_forest, "call_forest"};

static uint32_t frame_of(const struct forest *forest, uint32_t node)
{
    return forest->stacks->callsites.at[forest->callsites.at[node]].frame;
}

static struct hs_frame_function function_of(const struct forest *forest, uint32_t node)
{
    uint32_t place = node - forest->leaves[forest->callsites.at[node]];
    return forest->functions->functions.at[forest->functions->starts[frame_of(forest, node)] + place];
}

static struct hs_symbol symbol_of(const struct forest *forest, uint32_t node)
{
    uint32_t symbol = function_of(forest, node).symbol;
    return symbol == HS_NONE ? (struct hs_symbol){0} : forest->stacks->symbols.at[symbol];
}

static struct hs_cell parent_of(const struct forest *forest, uint32_t node)
{
    uint32_t callsite = forest->callsites.at[node];
    uint32_t caller = forest->stacks->callsites.at[callsite].parent;
    if (node + 1 < forest->leaves[callsite + 1])
        return hs_integer(node + 1);
    return caller == HS_NONE ? HS_NULL : hs_integer(forest->leaves[caller]);
}

static uint32_t mapping_of(const struct forest *forest, uint32_t node)
{
    return forest->stacks->frames.at[frame_of(forest, node)].mapping;
}

/* Each source starts with the forest, so the readers of nodes serve both tables. */
#define NODE_READER(name, cell)                                                                              \
    static struct hs_cell name(const void *source, uint32_t node)                                            \
    {                                                                                                        \
        const struct forest *forest = source;                                                                \
        return cell;                                                                                         \
    }

NODE_READER(read_parent, parent_of(forest, node))
NODE_READER(read_name, hs_string_cell(function_of(forest, node).name))
NODE_READER(read_mapping, hs_integer(mapping_of(forest, node)))
NODE_READER(read_mapping_name, hs_string_cell(forest->stacks->mappings.at[mapping_of(forest, node)].name))
NODE_READER(read_source_file, hs_string_cell(symbol_of(forest, node).source_file))
NODE_READER(read_line, symbol_of(forest, node).line)
NODE_READER(read_inlined, symbol_of(forest, node).inlined)
NODE_READER(read_callsite, hs_integer(forest->callsites.at[node]))
NODE_READER(read_is_leaf, hs_integer(forest->leaves[forest->callsites.at[node]] == node))

#define NODE_COLUMNS                                                                                         \
    {"id", HS_ROW_NUMBER},                                                                                   \
        {"parent_id", HS_DERIVED(HS_TYPE_INTEGER, read_parent), .refers_to = &hs_callsite_table},            \
        {"name", HS_DERIVED(HS_TYPE_TEXT, read_name), .refers_to = &hs_frame_table},                         \
        {"mapping_name", HS_DERIVED(HS_TYPE_TEXT, read_mapping_name), .refers_to = &hs_mapping_table},       \
        {"source_file", HS_DERIVED(HS_TYPE_TEXT, read_source_file)},                                         \
    {                                                                                                        \
        "line_number", HS_DERIVED(HS_TYPE_INTEGER, read_line)                                                \
    }

static const struct hs_column forest_columns[] = {
    NODE_COLUMNS,
    {"mapping_id", HS_DERIVED(HS_TYPE_INTEGER, read_mapping), .refers_to = &hs_mapping_table},
    {"inlined", HS_DERIVED(HS_TYPE_INTEGER, read_inlined)},
    {"callsite_id", HS_DERIVED(HS_TYPE_INTEGER, read_callsite), .sorted = true,
     .refers_to = &hs_callsite_table},
    {"is_leaf", HS_DERIVED(HS_TYPE_INTEGER, read_is_leaf)},
};

const struct hs_table hs_call_forest_table = {
    .name = "__heapsql_callstack_forest",
    HS_ROWS(struct forest, callsites),
    HS_COLUMNS(forest_columns),
    .derived = &forest_kind,
    .sized_like = &hs_callsite_table,
};

/* All allocations on the forest, with processes, heaps and dumps added together. */
struct summary {
    struct forest forest;
    struct callsite_sums {
        int64_t self, cumulative, self_allocated, cumulative_allocated;
    } * sums;
    struct hs_bits used; /* The callsites on the stack of some allocation. */
};

static hs_status compute_summary(struct hs_derivation derivation, void *result)
{
    struct summary *summary = result;
    const struct hs_heap_profiles *profiles = &derivation.store->heap_profiles;
    const struct hs_stacks *stacks = &derivation.store->stacks;
    const struct forest *forest;
    HS_TRY(hs_derive(derivation.store, &forest_kind, &forest));
    summary->forest = *forest;
    HS_ALLOC_OR_RETURN(derivation.kept, summary->sums, stacks->callsites.count);
    HS_TRY(hs_bits_cover(derivation.kept, &summary->used, stacks->callsites.count));
    for (uint32_t row = 0; row < profiles->callsites.count; row++) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, row));
        struct callsite_sums *sums = &summary->sums[profiles->callsites.at[row]];
        int64_t size = hs_ints_get(&profiles->sizes, row);
        hs_accumulate(&sums->self, size);
        hs_accumulate(&sums->self_allocated, HS_MAX(size, 0));
        hs_bits_set(&summary->used, profiles->callsites.at[row]);
    }
    for (uint32_t callsite = stacks->callsites.count; callsite-- > 0;) {
        struct callsite_sums *sums = &summary->sums[callsite];
        uint32_t caller = stacks->callsites.at[callsite].parent;
        hs_accumulate(&sums->cumulative, sums->self);
        hs_accumulate(&sums->cumulative_allocated, sums->self_allocated);
        if (caller != HS_NONE && hs_bits_has(&summary->used, callsite)) {
            hs_bits_set(&summary->used, caller);
            hs_accumulate(&summary->sums[caller].cumulative, sums->cumulative);
            hs_accumulate(&summary->sums[caller].cumulative_allocated, sums->cumulative_allocated);
        }
    }
    return HS_OK;
}

static const struct hs_derived_kind summary_kind = {sizeof(struct summary), compute_summary,
                                                    "allocation_forest"};

/* Only the innermost function of a callsite has bytes of its own. Nodes outside the tree read as NULL. */
#define SUM_READER(name, member, leaf_only)                                                                  \
    static struct hs_cell name(const void *source, uint32_t node)                                            \
    {                                                                                                        \
        const struct summary *summary = source;                                                              \
        uint32_t callsite = summary->forest.callsites.at[node];                                              \
        bool counts = !(leaf_only) || summary->forest.leaves[callsite] == node;                              \
        return hs_integer_if(hs_bits_has(&summary->used, callsite),                                          \
                             counts ? summary->sums[callsite].member : 0);                                   \
    }

SUM_READER(read_self, self, true)
SUM_READER(read_cumulative, cumulative, false)
SUM_READER(read_self_allocated, self_allocated, true)
SUM_READER(read_cumulative_allocated, cumulative_allocated, false)

static const struct hs_column summary_columns[] = {
    NODE_COLUMNS,
    {"self_size", HS_DERIVED(HS_TYPE_INTEGER, read_self)},
    {"cumulative_size", HS_DERIVED(HS_TYPE_INTEGER, read_cumulative)},
    {"self_alloc_size", HS_DERIVED(HS_TYPE_INTEGER, read_self_allocated)},
    {"cumulative_alloc_size", HS_DERIVED(HS_TYPE_INTEGER, read_cumulative_allocated)},
};

const struct hs_table hs_allocation_forest_table = {
    .name = "__heapsql_allocation_forest",
    HS_ROWS(struct summary, forest.callsites),
    HS_COLUMNS(summary_columns),
    .derived = &summary_kind,
    .sized_like = &hs_callsite_table,
};
