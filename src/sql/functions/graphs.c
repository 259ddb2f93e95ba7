/* The functions behind the macros of graphs.*, scans aside. Each turns ids into nodes, has src/analysis do
 * the work, and gives rows of ids. */
#include "sql/functions/graphs.h"

#include <inttypes.h>

#include "analysis/algorithms/graph_search.h"
#include "analysis/algorithms/partition.h"
#include "base/dict.h"

static const char graph_type[] = "heapsql_graph";

static hs_status integer_argument(const struct hs_invocation *call, int index, const char *what,
                                  struct hs_cell *out)
{
    return hs_value_as_integer(call, hs_value_of(call->arguments[index]), what, out);
}

/* HS_NONE for NULL. */
static hs_status node_argument(const struct hs_invocation *call, int index, uint32_t *node)
{
    struct hs_cell id;
    *node = HS_NONE;
    HS_TRY(integer_argument(call, index, "a node id", &id));
    return id.present ? hs_id_graph_node(call->pool, call->state, id.value, node) : HS_OK;
}

/* A NULL at either end means no edge. As in Perfetto, a NULL weight reads as 0. */
static hs_status add_edge(struct hs_invocation *call)
{
    struct hs_id_graph *graph = call->state;
    uint32_t source;
    uint32_t target;
    HS_TRY(node_argument(call, 0, &source));
    HS_TRY(node_argument(call, 1, &target));
    if (source == HS_NONE || target == HS_NONE)
        return HS_OK;
    if (call->count == 2)
        return hs_id_graph_add_edge(call->pool, graph, source, target, NULL);
    struct hs_cell weight;
    HS_TRY(integer_argument(call, 2, "edge_weight", &weight));
    return hs_id_graph_add_edge(call->pool, graph, source, target, &weight.value);
}

static void free_graph(void *graph)
{
    hs_pool_clear(&((struct hs_graph_value *)graph)->pool);
}

static hs_status finish_graph(struct hs_invocation *call)
{
    struct hs_id_graph *graph = call->state;
    HS_TRY(hs_id_graph_seal(call->pool, graph));
    struct hs_graph_value *value = hs_alloc(call->pool, 1, sizeof *value);
    if (!value)
        return HS_NOMEM;
    *value = (struct hs_graph_value){hs_pool_new(call->pool->env), *graph};
    hs_pool_adopt(&value->pool, call->pool);
    sqlite3_result_pointer(call->context, value, graph_type, free_graph);
    return HS_OK;
}

hs_status hs_graph_argument(const struct hs_invocation *call, int index, struct hs_graph_value **graph)
{
    *graph = sqlite3_value_pointer(call->arguments[index], graph_type);
    return *graph ? HS_OK : HS_REFUSE(call, "argument %d must come from __heapsql_graph", index + 1);
}

hs_status hs_node_of_row(const struct hs_invocation *call, struct hs_graph_value *graph,
                         const struct hs_rows *rows, uint32_t row, uint32_t *node)
{
    struct hs_cell id;
    *node = HS_NONE;
    HS_TRY(hs_value_as_integer(call, hs_rows_get(rows, row, 0), "a node id", &id));
    return id.present ? hs_id_graph_node(&graph->pool, &graph->graph, id.value, node) : HS_OK;
}

hs_status hs_rows_add_id(struct hs_rows *rows, const struct hs_id_graph *graph, uint32_t node)
{
    if (node == HS_NONE)
        return hs_rows_add(rows, (struct hs_value){SQLITE_NULL, 0});
    return hs_rows_add(rows, (struct hs_value){SQLITE_INTEGER, hs_ints_get(&graph->ids, node)});
}

/* The arguments are a graph and rows that begin with the id of a start. */
struct walk {
    const struct hs_rows *start_rows;
    hs_u32_array starts; /* As in Perfetto, there are none if the graph had no rows. */
    struct hs_search search;
};

static hs_status open_walk(const struct hs_invocation *call, struct walk *walk)
{
    struct hs_graph_value *graph;
    HS_TRY(hs_graph_argument(call, 0, &graph));
    *walk = (struct walk){.search = {.pool = call->pool, .graph = &graph->graph}};
    HS_TRY(hs_rows_argument(call, 1, &walk->start_rows));
    for (uint32_t row = 0; graph->graph.ends.count && row < hs_rows_count(walk->start_rows); row++) {
        uint32_t node;
        HS_TRY(hs_node_of_row(call, graph, walk->start_rows, row, &node));
        if (node == HS_NONE)
            return HS_REFUSE(call, "the id of a start must not be NULL");
        HS_TRY(HS_PUSH(call->pool, &walk->starts, node));
    }
    return HS_OK;
}

/* A row is the node and its parent, then `root` unless that is HS_NONE. */
static hs_status add_visits(struct hs_rows *rows, const struct hs_search *search, uint32_t root)
{
    for (uint32_t i = 0; i < search->visits.count; i++) {
        HS_TRY(hs_check_cancelled_at(rows->pool->env, i));
        HS_TRY(hs_rows_add_id(rows, search->graph, search->visits.at[i].node));
        HS_TRY(hs_rows_add_id(rows, search->graph, search->visits.at[i].parent));
        if (root != HS_NONE)
            HS_TRY(hs_rows_add_id(rows, search->graph, root));
    }
    return HS_OK;
}

static hs_status give_visits(const struct hs_invocation *call, const struct hs_search *search)
{
    struct hs_rows *rows;
    HS_TRY(hs_result_rows(call, 2, &rows));
    return add_visits(rows, search, HS_NONE);
}

static hs_status breadth_first(struct hs_invocation *call)
{
    struct walk walk;
    HS_TRY(open_walk(call, &walk));
    HS_TRY(hs_search_breadth_first(&walk.search, &walk.starts));
    return give_visits(call, &walk.search);
}

static hs_status depth_first(struct hs_invocation *call)
{
    struct walk walk;
    HS_TRY(open_walk(call, &walk));
    for (uint32_t i = walk.starts.count; i-- > 0;)
        HS_TRY(hs_search_depth_first(&walk.search, walk.starts.at[i], NULL));
    return give_visits(call, &walk.search);
}

/* The second column of a start is its target weight, and the third argument says whether that is a floor. */
static hs_status weight_bounded(struct hs_invocation *call)
{
    struct walk walk;
    struct hs_rows *rows;
    HS_TRY(open_walk(call, &walk));
    HS_TRY(hs_result_rows(call, 3, &rows));
    for (uint32_t i = 0; i < walk.starts.count; i++) {
        struct hs_cell target;
        HS_TRY(hs_value_as_integer(call, hs_rows_get(walk.start_rows, i, 1), "root_target_weight", &target));
        struct hs_weight_bound bound = {target.value, sqlite3_value_int64(call->arguments[2]) != 0};
        HS_TRY(hs_search_depth_first(&walk.search, walk.starts.at[i], &bound));
        HS_TRY(add_visits(rows, &walk.search, walk.starts.at[i]));
        hs_search_forget(&walk.search);
    }
    return HS_OK;
}

static hs_status dominator_tree(struct hs_invocation *call)
{
    struct walk walk;
    HS_TRY(open_walk(call, &walk));
    if (walk.starts.count)
        HS_TRY(hs_search_dominators(&walk.search, walk.starts.at[0]));
    if (walk.search.visits.count == 1)
        return HS_REFUSE(call, "the root, %" PRId64 ", reaches no other node",
                         hs_ints_get(&walk.search.graph->ids, walk.starts.at[0]));
    return give_visits(call, &walk.search);
}

/* Rows of id, parent id and group key. A row is the node of the same number. */
struct forest {
    const struct hs_rows *rows;
    struct hs_graph_value ids;
    hs_u32_array parents, groups;
};

static hs_status read_nodes(const struct hs_invocation *call, struct forest *forest)
{
    struct hs_dict groups = {0};
    for (uint32_t row = 0; row < hs_rows_count(forest->rows); row++) {
        HS_TRY(hs_check_cancelled_at(call->pool->env, row));
        uint32_t node;
        HS_TRY(hs_node_of_row(call, &forest->ids, forest->rows, row, &node));
        if (node != row)
            return HS_REFUSE(call, "each row must have an id, and no two the same");
        struct hs_value key = hs_rows_get(forest->rows, row, 2);
        uint32_t *group;
        HS_TRY(hs_dict_slot(call->pool, &groups, HS_KEY(key.type, key.bits), &group));
        *group = HS_MIN(*group, groups.values.count - 1);
        HS_TRY(HS_PUSH(call->pool, &forest->groups, *group));
    }
    return HS_OK;
}

static hs_status read_parents(const struct hs_invocation *call, struct forest *forest)
{
    for (uint32_t row = 0; row < hs_rows_count(forest->rows); row++) {
        struct hs_cell id;
        HS_TRY(hs_value_as_integer(call, hs_rows_get(forest->rows, row, 1), "a node id", &id));
        HS_TRY(HS_PUSH(call->pool, &forest->parents,
                       id.present ? hs_id_map_get(&forest->ids.graph.nodes, (uint64_t)id.value) : HS_NONE));
    }
    return HS_OK;
}

static hs_status partition(struct hs_invocation *call)
{
    struct forest forest = {.ids.pool = hs_pool_new(call->pool->env)};
    HS_TRY(hs_rows_argument(call, 0, &forest.rows));
    hs_status status = read_nodes(call, &forest);
    hs_pool_adopt(call->pool, &forest.ids.pool);
    HS_TRY(status);
    HS_TRY(read_parents(call, &forest));
    HS_TRY(hs_partition_forest(call->pool, &forest.parents, &forest.groups));
    struct hs_rows *rows;
    HS_TRY(hs_result_rows(call, 3, &rows));
    for (uint32_t row = 0; row < forest.parents.count; row++) {
        HS_TRY(hs_rows_add_id(rows, &forest.ids.graph, row));
        HS_TRY(hs_rows_add_id(rows, &forest.ids.graph, forest.parents.at[row]));
        HS_TRY(hs_rows_add_from(rows, forest.rows, row, 2));
    }
    return HS_OK;
}

const struct hs_function hs_graph_functions[] = {
    {"__heapsql_collect", 1, HS_WIDEST_ROWS, .step = hs_collect_row, .result = hs_collected_rows,
     .state_size = sizeof(struct hs_rows)},
    {"__heapsql_graph", 2, 3, .step = add_edge, .result = finish_graph,
     .state_size = sizeof(struct hs_id_graph)},
    {"__heapsql_bfs", 2, 2, .scalar = breadth_first},
    {"__heapsql_dfs", 2, 2, .scalar = depth_first},
    {"__heapsql_weight_bounded_dfs", 3, 3, .scalar = weight_bounded},
    {"__heapsql_dominator_tree", 2, 2, .scalar = dominator_tree},
    {"__heapsql_partition", 1, 1, .scalar = partition},
    {0},
};
