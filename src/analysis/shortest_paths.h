/* By which references the roots keep each object alive. */
#ifndef HS_ANALYSIS_SHORTEST_PATHS_H
#define HS_ANALYSIS_SHORTEST_PATHS_H

#include "tables/store.h"

/* Fills `roots`, an empty array, with the roots of all dumps, by raw class name and then id. */
hs_status hs_list_roots_by_name(const struct hs_store *store, struct hs_pool *scratch, hs_u32_array *roots);

/* Fills graph.path_references and graph.path_lengths, unless that is done, with one breadth-first search over
 * all dumps. Of several shortest paths it takes the first, with roots ordered by class name and then id, and
 * an object's targets by id. That choice does not depend on the order in which a dump lists its roots. */
hs_status hs_find_root_paths(struct hs_store *store);

#endif
