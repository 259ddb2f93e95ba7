/* Forests given as an array of parents, in which a parent comes before its children and a top node has
 * HS_NONE. One sweep forwards or backwards then does the work of a walk. */
#ifndef HS_ANALYSIS_ALGORITHMS_TREE_H
#define HS_ANALYSIS_ALGORITHMS_TREE_H

#include "base/bits.h"

/* Sets *spans to each node's subtree as a range of preorder positions, of which the node has the first. */
hs_status hs_tree_spans(struct hs_pool *pool, const uint32_t *parents, uint32_t count,
                        struct hs_range **spans);

/* Marks the nodes that have no ancestor with the same key. Summing subtrees over those counts nested
 * instances, or recursive calls, once. Keys are below `key_count`, or HS_NONE for nodes to leave out. */
hs_status hs_tree_outermost(struct hs_pool *pool, const uint32_t *parents, const uint32_t *keys,
                            uint32_t count, uint32_t key_count, struct hs_bits *outermost);

#endif
