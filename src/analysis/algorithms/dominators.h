/* Dominators of any directed graph. A node dominates another if every path from a root to that other goes
 * through it: in a heap, if it alone keeps the other alive. */
#ifndef HS_ANALYSIS_ALGORITHMS_DOMINATORS_H
#define HS_ANALYSIS_ALGORITHMS_DOMINATORS_H

#include "base/bits.h"

/* A graph in the form that heaps are stored in: the edges of a node are consecutive. */
struct hs_digraph {
    uint32_t node_count, edge_count;
    const uint32_t *first_edges; /* By node; HS_NONE without edges. */
    const uint32_t *targets;     /* By edge; HS_NONE for one that leads nowhere. */
    struct hs_bits list_starts;  /* The first edge of each node. */
    struct hs_bits unfollowed;   /* Edges to ignore. */
};

/* The nodes that the roots reach, by their place in depth-first preorder: each root in turn, first edge
 * first. So a dominator always has an earlier place than what it dominates. */
struct hs_dominator_tree {
    uint32_t count;
    uint32_t *nodes; /* By place. NULL until hs_list_nodes. */
    uint32_t
        *dominators;  /* By place: that of the immediate dominator, or HS_NONE if no one node dominates. */
    uint32_t *places; /* By node; HS_NONE if it is not reached. */
};

/* Takes near-linear time and does not recurse. The arrays are blocks of `pool`, which also holds scratch
 * memory after a failure. */
hs_status hs_find_dominators(struct hs_pool *pool, const struct hs_digraph *graph, const uint32_t *roots,
                             uint32_t root_count, struct hs_dominator_tree *out);

hs_status hs_list_nodes(struct hs_pool *pool, struct hs_dominator_tree *tree, uint32_t node_count);

/* Numbers the places again, in the preorder of the tree itself, with siblings in their old order. Then a
 * place dominates the next (*counts)[place] - 1 and no others. It lists the nodes too. All arrays are blocks
 * of `pool`. */
hs_status hs_put_in_preorder(struct hs_pool *pool, struct hs_dominator_tree *tree, uint32_t node_count,
                             uint32_t **counts);

#endif
