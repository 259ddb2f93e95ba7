/* heap_profile_stack_tree and aggregate_stack_tree, and two parts of them that save the reports much work. */
#include "analysis/analysis_tables.h"
#include "analysis/stacks/stack_tree.h"

enum { UPID, HEAP_NAME, TS, MEASURE, SKIPPED, RULES, PROFILE };

static hs_status build_measured(struct hs_derivation call, const struct hs_argument *arguments,
                                struct hs_stack_request request)
{
    request.upid = arguments[UPID].integer;
    request.heap_name = arguments[HEAP_NAME].text;
    request.ts = arguments[TS].integer;
    request.skipped = arguments[SKIPPED].text;
    request.counts_frees = hs_equal(arguments[MEASURE].text, hs_text("unreleased"));
    if (!request.counts_frees && !hs_equal(arguments[MEASURE].text, hs_text("total")))
        return hs_fail(call.kept->env, HS_SQL, "the measure must be 'unreleased' or 'total'");
    return hs_build_stack_tree(call, &request);
}

static hs_status build_heap_tree(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    return build_measured(call, arguments, (struct hs_stack_request){.nodes = rows});
}

static hs_status build_aggregate_tree(struct hs_derivation call, const struct hs_argument *arguments,
                                      void *rows)
{
    return hs_build_stack_tree(call, &(struct hs_stack_request){.profile = arguments[0].integer,
                                                                .skipped = arguments[1].text,
                                                                .nodes = rows});
}

static hs_status list_sites(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    return build_measured(call, arguments,
                          (struct hs_stack_request){.profile = arguments[PROFILE].integer,
                                                    .rules = arguments[RULES].text,
                                                    .nodes = rows,
                                                    .wants_only_sites = true});
}

static hs_status list_covered_sizes(struct hs_derivation call, const struct hs_argument *arguments,
                                    void *rows)
{
    return build_measured(call, arguments,
                          (struct hs_stack_request){.rules = arguments[RULES].text, .covered = rows});
}

/* clang-format off */
#define NODE_COLUMNS \
    {"id", HS_ROW_NUMBER, .doc = "Identifies the node in this result."}, \
    {"parent_id", HS_ROW_OR_NULL(struct hs_stack_node, parent), .doc = "The caller; NULL at the top."}, \
    {"stack_hash", HS_INTEGER(struct hs_stack_node, hash), \
     .doc = "The same in every dump and run. `printf('%016x', stack_hash)` is the stack's fingerprint."}, \
    {"function_id", HS_INTEGER(struct hs_stack_node, function), .doc = "A stack_profile_frame_function with its name."}, \
    {"root_function_id", HS_INTEGER(struct hs_stack_node, root_function), .doc = "That of its outermost caller."}, \
    {"callsite_id", HS_ROW_OR_NULL(struct hs_stack_node, callsite), \
     .doc = "The stack_profile_callsite that gives it most, with any skipped frames."}, \
    {"self_size", HS_INTEGER(struct hs_stack_node, size), .doc = "Its own amount, with that of skipped callees."}, \
    {"cumulative_size", HS_INTEGER(struct hs_stack_node, cumulative_size), .doc = "The same, with all that it calls."}, \
    {"self_count", HS_INTEGER(struct hs_stack_node, count), .doc = "The allocations behind self_size, if they are known."}, \
    {"first_size", HS_INTEGER(struct hs_stack_node, first_size), .doc = "Its self_size at the first dump."}, \
    {"rise_count", HS_INTEGER(struct hs_stack_node, rises), .doc = "The later dumps at which self_size rose."}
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
     HS_RESULT_ROWS(struct hs_stack_node), HS_COLUMNS(heap_columns)},
    .argument_count = 5,
    .run = build_heap_tree,
};

const struct hs_table_function hs_aggregate_stack_tree_function = {
    {"aggregate_stack_tree", "Like heap_profile_stack_tree, for the rounded values of any aggregate_profile.",
     HS_RESULT_ROWS(struct hs_stack_node), HS_COLUMNS(aggregate_columns)},
    .argument_count = 2,
    .run = build_aggregate_tree,
};

/* clang-format off */
#define RULED_ARGUMENTS \
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER)}, {"in_heap_name", HS_ALWAYS_NULL(HS_TYPE_TEXT)}, \
    {"in_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER)}, {"in_measure", HS_ALWAYS_NULL(HS_TYPE_TEXT)}, \
    {"in_skipped", HS_ALWAYS_NULL(HS_TYPE_TEXT)}, {"in_rules", HS_ALWAYS_NULL(HS_TYPE_TEXT)}
/* clang-format on */

static const struct hs_column site_columns[] = {
    {"hash", HS_INTEGER(struct hs_stack_node, hash)},
    {"function_id", HS_INTEGER(struct hs_stack_node, function)},
    {"root_function_id", HS_INTEGER(struct hs_stack_node, root_function)},
    {"callsite_id", HS_ROW_OR_NULL(struct hs_stack_node, callsite)},
    {"self_size", HS_INTEGER(struct hs_stack_node, size)},
    {"self_count", HS_INTEGER(struct hs_stack_node, count)},
    {"first_size", HS_INTEGER(struct hs_stack_node, first_size)},
    {"rise_count", HS_INTEGER(struct hs_stack_node, rises)},
    {"rule", HS_ROW_OR_NULL(struct hs_stack_node, rule)},
    RULED_ARGUMENTS,
    {"in_profile_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
};

/* The nodes of either tree that have bytes of their own, which most do not. */
const struct hs_table_function hs_stack_sites_function = {
    {"__heapsql_stack_sites", NULL, HS_RESULT_ROWS(struct hs_stack_node), HS_COLUMNS(site_columns)},
    .argument_count = 7,
    .run = list_sites,
};

static const struct hs_column covered_columns[] = {
    {"covered_ts", HS_INTEGER(struct hs_covered_size, ts)},
    {"covered_size", HS_INTEGER(struct hs_covered_size, size)},
    RULED_ARGUMENTS,
};

/* The bytes that rules cover at each dump of a heap, for the cost of one tree. */
const struct hs_table_function hs_covered_sizes_function = {
    {"__heapsql_covered_sizes", NULL, HS_RESULT_ROWS(struct hs_covered_size), HS_COLUMNS(covered_columns)},
    .argument_count = 6,
    .run = list_covered_sizes,
};
