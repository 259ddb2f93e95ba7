/* The flame graph of a profile's stacks. */
#include "analysis/analysis_tables.h"
#include "analysis/flame/flame.h"
#include "analysis/graph/class_instances.h"
#include "analysis/stacks/frame_functions.h"
#include "analysis/stacks/stack_tree.h"

static hs_status cut_stacks(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { UPID, HEAP_NAME, TS, PROFILE, COUNTS_FREES, SKIPPED, MATCHING, FLAME };
    hs_stack_nodes nodes = {0};
    const struct hs_frame_functions *functions;
    const struct hs_name_hashes *hashes;
    HS_TRY(hs_derive(call.store, &hs_frame_functions_kind, &functions));
    HS_TRY(hs_derive(call.store, &hs_name_hashes_kind, &hashes));
    HS_TRY(
        hs_build_stack_tree((struct hs_derivation){call.store, call.scratch, call.scratch},
                            &(struct hs_stack_request){.profile = arguments[PROFILE].integer,
                                                       .upid = arguments[UPID].integer,
                                                       .ts = arguments[TS].integer,
                                                       .heap_name = arguments[HEAP_NAME].text,
                                                       .counts_frees = arguments[COUNTS_FREES].integer.value,
                                                       .skipped = arguments[SKIPPED].text,
                                                       .nodes = &nodes}));
    struct hs_flame_site *sites;
    HS_ALLOC_OR_RETURN(call.scratch, sites, (size_t)nodes.count + 1);
    for (uint32_t i = 0; i < nodes.count; i++) {
        const struct hs_stack_node *node = &nodes.at[i];
        sites[i] = (struct hs_flame_site){node->size, node->count.present ? node->count.value : 0,
                                          node->parent, HS_NONE, node->function};
    }
    struct hs_flame_source source = {sites, nodes.count, hashes->by_function};
    hs_u32_array matching = {0};
    HS_TRY(hs_read_ids(call.scratch, hs_stack_flame_function.table.name, &arguments[MATCHING],
                       functions->functions.count, &matching));
    for (uint32_t i = 0; i < matching.count; i++)
        HS_TRY(hs_bits_add(call.scratch, &source.matching_names, matching.at[i]));
    return hs_cut_flame(call, &source, arguments + FLAME, rows);
}

static const struct hs_column columns[] = {
    HS_FLAME_COLUMNS,
    {"function_id", HS_INTEGER(struct hs_flame_node, name)},
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_heap_name", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    {"in_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_profile_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_counts_frees", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_skipped", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    {"in_matching_function_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    HS_FLAME_ARGUMENTS,
};

const struct hs_table_function hs_stack_flame_function = {
    {"__heapsql_stack_flame", NULL, HS_RESULT_ROWS(struct hs_flame_node), HS_COLUMNS(columns)},
    .argument_count = 11,
    .run = cut_stacks,
};
