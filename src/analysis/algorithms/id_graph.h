/* A graph that a query describes edge by edge. Its ids may be any integers; nodes are numbered from 0 as
 * they are first mentioned, so nothing is sized by an id. A zeroed graph is empty. */
#ifndef HS_ANALYSIS_ALGORITHMS_ID_GRAPH_H
#define HS_ANALYSIS_ALGORITHMS_ID_GRAPH_H

#include "base/id_map.h"
#include "base/ints.h"

struct hs_id_graph {
    struct hs_id_map nodes;
    struct hs_ints ids; /* By node. */
    /* By edge. Sealing groups them by source, in the order they were added, and drops `sources`. */
    hs_u32_array sources, targets;
    struct hs_ints weights; /* Empty if edges have none. */
    hs_u32_array ends;      /* By node, once sealed: where its edges end and those of the next begin. */
};

static inline uint32_t hs_id_graph_size(const struct hs_id_graph *graph)
{
    return graph->ids.cells.count;
}

/* Adds the node if it is new. That is allowed after sealing too; it then has no edges. */
hs_status hs_id_graph_node(struct hs_pool *pool, struct hs_id_graph *graph, int64_t id, uint32_t *node);

/* Either all edges have a weight, or `weight` is NULL for all. */
hs_status hs_id_graph_add_edge(struct hs_pool *pool, struct hs_id_graph *graph, uint32_t source,
                               uint32_t target, const int64_t *weight);

hs_status hs_id_graph_seal(struct hs_pool *pool, struct hs_id_graph *graph);

/* Empty for HS_NONE too. */
static inline struct hs_range hs_id_graph_edges(const struct hs_id_graph *graph, uint32_t node)
{
    if (node >= graph->ends.count)
        return (struct hs_range){0, 0};
    return (struct hs_range){node ? graph->ends.at[node - 1] : 0, graph->ends.at[node]};
}

#endif
