/* Which objects can be reached from some, on all cores. It finds no paths, so the order does not matter. */
#ifndef HS_ANALYSIS_GRAPH_MARKING_H
#define HS_ANALYSIS_GRAPH_MARKING_H

#include "tables/graph.h"

/* Adds `starts` to `marked`, which comes from `pool`, and all that they reach by references that are not
 * `ignored`. It does not go through objects that were marked before. */
hs_status hs_mark_reached(struct hs_pool *pool, const struct hs_graph *graph, struct hs_bits ignored,
                          hs_u32_array starts, struct hs_bits *marked);

#endif
