#include "analysis/algorithms/graph_search.h"

#include <inttypes.h>

#include "analysis/algorithms/dominators.h"

static hs_status visit(struct hs_search *search, uint32_t node, uint32_t parent)
{
    HS_TRY(hs_check_cancelled_at(search->pool->env, search->visits.count));
    HS_TRY(hs_bits_add(search->pool, &search->seen, node));
    return HS_PUSH(search->pool, &search->visits, (struct hs_visit){node, parent});
}

hs_status hs_search_breadth_first(struct hs_search *search, const hs_u32_array *starts)
{
    uint32_t head = search->visits.count;
    for (uint32_t i = 0; i < starts->count; i++)
        if (!hs_bits_has(&search->seen, starts->at[i]))
            HS_TRY(visit(search, starts->at[i], HS_NONE));
    for (; head < search->visits.count; head++) {
        uint32_t parent = search->visits.at[head].node;
        for (struct hs_range edges = hs_id_graph_edges(search->graph, parent); edges.begin < edges.end;) {
            uint32_t target = search->graph->targets.at[edges.begin++];
            if (!hs_bits_has(&search->seen, target))
                HS_TRY(visit(search, target, parent));
        }
    }
    return HS_OK;
}

static hs_status descend(struct hs_search *search, uint32_t node, uint32_t parent)
{
    HS_TRY(visit(search, node, parent));
    return HS_PUSH(search->pool, &search->path,
                   (struct hs_descent){node, hs_id_graph_edges(search->graph, node)});
}

static int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum;
    if (!__builtin_add_overflow(a, b, &sum))
        return sum;
    return b < 0 ? INT64_MIN : INT64_MAX;
}

hs_status hs_search_depth_first(struct hs_search *search, uint32_t start, const struct hs_weight_bound *bound)
{
    const struct hs_id_graph *graph = search->graph;
    search->path.count = 0;
    if (!hs_bits_has(&search->seen, start))
        HS_TRY(descend(search, start, HS_NONE));
    for (int64_t total = 0; search->path.count;) {
        struct hs_descent *last = &HS_LAST(&search->path);
        if (last->edges.begin == last->edges.end) {
            search->path.count--;
            continue;
        }
        uint32_t edge = last->edges.begin++;
        uint32_t target = graph->targets.at[edge];
        if (hs_bits_has(&search->seen, target))
            continue;
        if (graph->weights.cells.count)
            total = saturating_add(total, hs_ints_get(&graph->weights, edge));
        if (bound && total > bound->limit)
            return bound->keeps_last ? visit(search, target, last->node) : HS_OK;
        HS_TRY(descend(search, target, last->node));
    }
    return HS_OK;
}

hs_status hs_search_dominators(struct hs_search *search, uint32_t start)
{
    const struct hs_id_graph *graph = search->graph;
    uint32_t *first_edges = hs_alloc(search->pool, hs_id_graph_size(graph), sizeof *first_edges);
    if (!first_edges)
        return HS_NOMEM;
    struct hs_digraph digraph = {.node_count = hs_id_graph_size(graph),
                                 .edge_count = graph->targets.count,
                                 .first_edges = first_edges,
                                 .targets = graph->targets.at};
    HS_TRY(hs_bits_cover(search->pool, &digraph.list_starts, digraph.edge_count));
    for (uint32_t node = 0; node < digraph.node_count; node++) {
        struct hs_range edges = hs_id_graph_edges(graph, node);
        first_edges[node] = edges.begin < edges.end ? edges.begin : HS_NONE;
        if (first_edges[node] != HS_NONE)
            HS_TRY(hs_bits_add(search->pool, &digraph.list_starts, edges.begin));
    }
    struct hs_dominator_tree tree;
    HS_TRY(hs_find_dominators(search->pool, &digraph, &start, 1, &tree));
    HS_TRY(hs_list_nodes(search->pool, &tree, digraph.node_count));
    for (uint32_t place = 0; place < tree.count; place++) {
        uint32_t above = tree.dominators[place];
        HS_TRY(visit(search, tree.nodes[place], above == HS_NONE ? HS_NONE : tree.nodes[above]));
    }
    return HS_OK;
}

void hs_search_forget(struct hs_search *search)
{
    for (uint32_t i = 0; i < search->visits.count; i++)
        search->seen.words.at[search->visits.at[i].node / 64] = 0;
    search->visits.count = 0;
}

/* A node that is seen and has no height yet is on the path. */
hs_status hs_measure_heights(struct hs_search *search, uint32_t start, uint32_t *heights)
{
    const struct hs_id_graph *graph = search->graph;
    if (!heights[start])
        HS_TRY(descend(search, start, HS_NONE));
    while (search->path.count) {
        struct hs_descent *last = &HS_LAST(&search->path);
        if (last->edges.begin < last->edges.end) {
            uint32_t target = graph->targets.at[last->edges.begin++];
            if (!hs_bits_has(&search->seen, target))
                HS_TRY(descend(search, target, last->node));
            else if (!heights[target])
                return hs_fail(search->pool->env, HS_SQL, "the graph has a cycle through node %" PRId64,
                               hs_ints_get(&graph->ids, target));
            continue;
        }
        uint32_t below = 0;
        for (struct hs_range edges = hs_id_graph_edges(graph, last->node); edges.begin < edges.end;
             edges.begin++)
            below = HS_MAX(below, heights[graph->targets.at[edges.begin]]);
        heights[last->node] = below + 1;
        search->path.count--;
    }
    return HS_OK;
}
