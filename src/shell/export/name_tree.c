#include "shell/export/name_tree.h"

/* Both formats spell out the whole stack of each node, so a long linked list would take quadratic room. */
enum { DEEPEST_PATH = 256 };

/* Each query gives id, parent_id, name, mapping, count and size, with parents first. */
#define ALLOCATIONS_SQL(measure)                                                                             \
    "SELECT id, parent_id, name, mapping_name, self_" measure "_count, self_" measure "_size "               \
    "FROM heap_profile_flame_tree WHERE upid = " DUMP_UPID " AND heap_name = " DUMP_HEAP                     \
    " AND ts = " DUMP_TS
#define SAMPLES_SQL(samples)                                                                                 \
    "SELECT id, parent_id, ifnull(demangle(name), name), mapping_name, self_value, self_value "              \
    "FROM _callstacks_for_callsites_weighted!((" samples ")) ORDER BY id"

static const char *const queries[] = {
    [DUMP_ALLOCATIONS] = ALLOCATIONS_SQL("unreleased"),
    [DUMP_HEAP_GRAPH] = "SELECT id, parent_id, name, NULL, count, size "
                        "FROM experimental_flamegraph('graph', " DUMP_TS ", NULL, " DUMP_UPID ", NULL, NULL)",
    [DUMP_CPU_SAMPLES] = SAMPLES_SQL(CPU_SAMPLES_SQL),
    [DUMP_AGGREGATE] = SAMPLES_SQL(AGGREGATE_SAMPLES_SQL),
};

void name_tree_open(struct name_tree *tree)
{
    *tree = (struct name_tree){.pool = hs_pool_new(&tree->env)};
    hs_env_init(&tree->env, 0);
}

void name_tree_close(struct name_tree *tree)
{
    hs_pool_clear(&tree->pool);
}

uint32_t name_tree_child(struct name_tree *tree, uint32_t parent, const char *name)
{
    struct name_node node = {.parent = parent,
                             .depth = parent == HS_NONE ? 0 : tree->nodes.at[parent].depth + 1};
    must(hs_strings_add(&tree->pool, &tree->names, hs_text(name), &node.name));
    uint32_t child = hs_map_get(&tree->children, hs_pair(parent, node.name));
    if (child == HS_NONE) {
        child = tree->nodes.count;
        must(HS_PUSH(&tree->pool, &tree->nodes, node));
        must(hs_map_put(&tree->pool, &tree->children, hs_pair(parent, node.name), child));
    }
    return child;
}

/* A frame without a name is called after its binary, as perf's collapsed stacks do. */
static const char *row_name(const struct lookup *row, struct buffer *scratch)
{
    const char *name = lookup_text(row, 2);
    if (*name && strcmp(name, "[unknown]") != 0)
        return name;
    const char *path = lookup_text(row, 3);
    const char *slash = strrchr(path, '/');
    const char *binary = slash ? slash + 1 : path;
    scratch->size = 0;
    buffer_printf(scratch, *binary == '[' ? "%s" : "[%s]", *binary ? binary : "unknown");
    return buffer_string(scratch);
}

static bool include_callstacks(heapsql *handle)
{
    struct lookup include = lookup_start(handle, "INCLUDE PERFETTO MODULE callstacks.stack_profile", NULL);
    lookup_next(&include);
    return lookup_finish(&include);
}

bool name_tree_add(struct name_tree *tree, uint32_t root, heapsql *handle, enum dump_kind kind,
                   const struct dump *dump, bool is_total)
{
    if (kind >= DUMP_CPU_SAMPLES && !include_callstacks(handle))
        return false;
    const char *sql = kind == DUMP_ALLOCATIONS && is_total ? ALLOCATIONS_SQL("total") : queries[kind];
    struct lookup rows = dump_lookup(handle, sql, dump);
    struct hs_map nodes = {0}; /* By the query's id. */
    struct buffer scratch = {0};
    while (lookup_next(&rows)) {
        uint32_t node = root;
        if (heapsql_column_type(rows.cursor, 1) != HEAPSQL_NULL)
            node = hs_map_get(&nodes, (uint64_t)heapsql_column_integer(rows.cursor, 1));
        if (kind != DUMP_HEAP_GRAPH || node == HS_NONE || tree->nodes.at[node].depth + 1 < DEEPEST_PATH)
            node = name_tree_child(tree, node, row_name(&rows, &scratch));
        must(hs_map_put(&tree->pool, &nodes, (uint64_t)heapsql_column_integer(rows.cursor, 0), node));
        tree->nodes.at[node].count += heapsql_column_real(rows.cursor, 4);
        tree->nodes.at[node].size += heapsql_column_real(rows.cursor, 5);
    }
    hs_free(&tree->pool, nodes.entries);
    buffer_free(&scratch);
    return lookup_finish(&rows);
}
