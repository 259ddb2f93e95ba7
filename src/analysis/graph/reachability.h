/* Which objects the roots keep alive, and how far from a root each is. Most queries need no more, and it
 * takes much less time than choosing the paths (shortest_paths.h). */
#ifndef HS_ANALYSIS_GRAPH_REACHABILITY_H
#define HS_ANALYSIS_GRAPH_REACHABILITY_H

#include "tables/store.h"

/* Fills `roots`, an empty array, with the roots of all dumps, by id. */
hs_status hs_list_roots(const struct hs_graph *graph, struct hs_pool *scratch, hs_u32_array *roots);

/* Sets graph.path_lengths, unless that is done. */
hs_status hs_find_reachable(struct hs_store *store);

#endif
