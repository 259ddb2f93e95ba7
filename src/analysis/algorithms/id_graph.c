#include "analysis/algorithms/id_graph.h"

hs_status hs_id_graph_node(struct hs_pool *pool, struct hs_id_graph *graph, int64_t id, uint32_t *node)
{
    *node = hs_id_map_get(&graph->nodes, (uint64_t)id);
    if (*node != HS_NONE)
        return HS_OK;
    *node = hs_id_graph_size(graph);
    HS_TRY(hs_ints_push(pool, &graph->ids, id));
    return hs_id_map_put(pool, &graph->nodes, (uint64_t)id, *node);
}

hs_status hs_id_graph_add_edge(struct hs_pool *pool, struct hs_id_graph *graph, uint32_t source,
                               uint32_t target, const int64_t *weight)
{
    HS_TRY(HS_PUSH(pool, &graph->sources, source));
    HS_TRY(HS_PUSH(pool, &graph->targets, target));
    return weight ? hs_ints_push(pool, &graph->weights, *weight) : HS_OK;
}

/* A counting sort. Each node's place in `ends` starts where its edges begin, and moves on with each. */
hs_status hs_id_graph_seal(struct hs_pool *pool, struct hs_id_graph *graph)
{
    hs_u32_array targets = {0};
    struct hs_ints weights = {.width = graph->weights.width};
    HS_TRY(HS_EXTEND(pool, &graph->ends, hs_id_graph_size(graph)));
    HS_TRY(HS_EXTEND(pool, &targets, graph->targets.count));
    HS_TRY(hs_ints_extend(pool, &weights, graph->weights.cells.count));
    uint32_t *ends = graph->ends.at;
    for (uint32_t edge = 0; edge < targets.count; edge++)
        ends[graph->sources.at[edge]]++;
    for (uint32_t node = 0, begin = 0; node < graph->ends.count; node++) {
        uint32_t count = ends[node];
        ends[node] = begin;
        begin += count;
    }
    for (uint32_t edge = 0; edge < targets.count; edge++) {
        HS_TRY(hs_check_cancelled_at(pool->env, edge));
        uint32_t place = ends[graph->sources.at[edge]]++;
        targets.at[place] = graph->targets.at[edge];
        if (weights.cells.count)
            HS_TRY(hs_ints_set(pool, &weights, place, hs_ints_get(&graph->weights, edge)));
    }
    hs_free(pool, graph->sources.at);
    hs_free(pool, graph->targets.at);
    hs_free(pool, graph->weights.cells.at);
    graph->sources = (hs_u32_array){0};
    graph->targets = targets;
    graph->weights = weights;
    return HS_OK;
}
