/* Which objects the roots keep alive, and how far from a root each is. Most queries need no more, and it
 * takes much less time than choosing the paths (shortest_paths.h). */
#ifndef HS_ANALYSIS_GRAPH_REACHABILITY_H
#define HS_ANALYSIS_GRAPH_REACHABILITY_H

#include "tables/store.h"

/* The result of two parts, of which the first has no references. The later one borrows the other's lengths.
 */
struct hs_path_arrays {
    uint32_t *lengths, *references;
};

#define HS_REACHABLE_PART "reachable"
#define HS_ROOT_PATHS_PART "root_paths"

/* Fills `roots`, an empty array, with the roots of all dumps, by id. */
hs_status hs_list_roots(const struct hs_graph *graph, struct hs_pool *scratch, hs_u32_array *roots);

/* Sets *lengths, from `kept`, to what graph.path_lengths would be with other unfollowed references. */
hs_status hs_measure_paths(const struct hs_graph *graph, struct hs_bits unfollowed, struct hs_pool *kept,
                           struct hs_pool *scratch, uint32_t **lengths);

/* Sets graph.path_lengths, unless that is done. */
hs_status hs_find_reachable(struct hs_store *store);

#endif
