#include "export/name_tree.h"

/* Both formats spell out the whole stack of each node, so a long linked list would take quadratic room. */
enum { DEEPEST_PATH = 256 };

/* Each query gives id, parent_id, name, mapping, count and size, with parents first. */
#define ALLOCATIONS_SQL(measure)                                                                             \
    "SELECT id, parent_id, name, mapping_name, self_" measure "_count, self_" measure "_size "               \
    "FROM heap_profile_flame_tree WHERE upid = " HS_DUMP_UPID " AND heap_name = " HS_DUMP_HEAP               \
    " AND ts = " HS_DUMP_TS
#define SAMPLES_SQL(samples)                                                                                 \
    "INCLUDE PERFETTO MODULE callstacks.stack_profile;"                                                      \
    "SELECT id, parent_id, ifnull(demangle(name), name), mapping_name, self_value, self_value "              \
    "FROM _callstacks_for_callsites_weighted!((" samples ")) ORDER BY id"

static const char *const queries[] = {
    [HS_DUMP_ALLOCATIONS] = ALLOCATIONS_SQL("unreleased"),
    [HS_DUMP_HEAP_GRAPH] =
        "SELECT id, parent_id, name, NULL, count, size "
        "FROM experimental_flamegraph('graph', " HS_DUMP_TS ", NULL, " HS_DUMP_UPID ", NULL, NULL)",
    [HS_DUMP_CPU_SAMPLES] = SAMPLES_SQL(HS_CPU_SAMPLES_SQL),
    [HS_DUMP_AGGREGATE] = SAMPLES_SQL(HS_AGGREGATE_SAMPLES_SQL),
};

hs_status hs_name_tree_descend(struct hs_name_tree *tree, uint32_t *node, struct hs_bytes name)
{
    uint32_t parent = *node;
    struct hs_name_node child = {.parent = parent,
                                 .depth = parent == HS_NONE ? 0 : tree->nodes.at[parent].depth + 1};
    HS_TRY(hs_strings_add(tree->pool, &tree->names, name, &child.name));
    *node = hs_map_get(&tree->children, hs_pair(parent, child.name));
    if (*node != HS_NONE)
        return HS_OK;
    *node = tree->nodes.count;
    HS_TRY(HS_PUSH(tree->pool, &tree->nodes, child));
    return hs_map_put(tree->pool, &tree->children, hs_pair(parent, child.name), *node);
}

/* A frame without a name is called after its binary, as perf's collapsed stacks do. */
static hs_status descend_to_row(struct hs_name_tree *tree, uint32_t *node, struct hs_export *export,
                                const heapsql_cursor *row, struct hs_buffer *scratch)
{
    struct hs_bytes name = hs_export_text(export, row, 2);
    if (name.size && !hs_equal(name, hs_text("[unknown]")))
        return hs_name_tree_descend(tree, node, name);
    const char *binary = (const char *)hs_after_last(hs_export_text(export, row, 3), '/').data;
    hs_buffer_format(hs_buffer_reset(scratch), *binary == '[' ? "%s" : "[%s]", *binary ? binary : "unknown");
    HS_TRY(scratch->status);
    return hs_name_tree_descend(tree, node, hs_buffer_bytes(scratch));
}

hs_status hs_name_tree_add(struct hs_name_tree *tree, uint32_t root, struct hs_export *export,
                           const struct hs_dump_choice *choice, const struct hs_chosen_dump *dump)
{
    enum hs_dump_kind kind = choice->kind;
    const char *sql =
        kind == HS_DUMP_ALLOCATIONS && choice->options.total ? ALLOCATIONS_SQL("total") : queries[kind];
    heapsql_cursor *rows = hs_bind_dump(export, hs_export_query(export, sql), dump);
    struct hs_map nodes = {0}; /* By the query's id. */
    struct hs_buffer scratch = hs_buffer_new(tree->pool);
    while (hs_export_step(export, rows)) {
        uint32_t node = root;
        if (heapsql_column_type(rows, 1) != HEAPSQL_NULL)
            node = hs_map_get(&nodes, (uint64_t)heapsql_column_integer(rows, 1));
        if (kind != HS_DUMP_HEAP_GRAPH || node == HS_NONE || tree->nodes.at[node].depth + 1 < DEEPEST_PATH)
            HS_TRY(descend_to_row(tree, &node, export, rows, &scratch));
        HS_TRY(hs_map_put(tree->pool, &nodes, (uint64_t)heapsql_column_integer(rows, 0), node));
        tree->nodes.at[node].count += heapsql_column_real(rows, 4);
        tree->nodes.at[node].size += heapsql_column_real(rows, 5);
    }
    hs_free(tree->pool, nodes.entries);
    return hs_export_close(export, rows);
}
