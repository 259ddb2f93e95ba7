/* Searches of a sealed hs_id_graph. Each takes time linear in what it reaches, and none recurses. */
#ifndef HS_ANALYSIS_ALGORITHMS_GRAPH_SEARCH_H
#define HS_ANALYSIS_ALGORITHMS_GRAPH_SEARCH_H

#include "analysis/algorithms/id_graph.h"
#include "base/bits.h"

struct hs_visit {
    uint32_t node, parent; /* HS_NONE for a start. */
};

/* A node on the way down from a start, with the edges that it has left. */
struct hs_descent {
    uint32_t node;
    struct hs_range edges;
};

/* Set `pool` and `graph`, and leave the rest zero. A node that one call has reached stops the next. */
struct hs_search {
    struct hs_pool *pool;
    const struct hs_id_graph *graph;
    HS_ARRAY(struct hs_visit) visits; /* The result, in order. */
    struct hs_bits seen;
    HS_ARRAY(struct hs_descent) path;
};

/* Ends a search at the first node whose edge takes the total weight of all edges taken above `limit`. */
struct hs_weight_bound {
    int64_t limit;
    bool keeps_last; /* That node is still visited. */
};

hs_status hs_search_breadth_first(struct hs_search *search, const hs_u32_array *starts);

/* In preorder. `bound` may be NULL. */
hs_status hs_search_depth_first(struct hs_search *search, uint32_t start,
                                const struct hs_weight_bound *bound);

/* Visits what `start` reaches with the immediate dominator as parent, in depth-first preorder. For a new
 * search only, and it costs the whole graph. */
hs_status hs_search_dominators(struct hs_search *search, uint32_t start);

/* Makes the search new again. */
void hs_search_forget(struct hs_search *search);

/* Sets the height of all that `start` reaches: the number of nodes on the longest path from there. `heights`
 * is by node and starts as zeros. Fails with HS_SQL at a cycle. */
hs_status hs_measure_heights(struct hs_search *search, uint32_t start, uint32_t *heights);

#endif
