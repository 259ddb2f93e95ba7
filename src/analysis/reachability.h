/* Which objects the roots keep alive, how far from a root each is, and by which reference. */
#ifndef HS_ANALYSIS_REACHABILITY_H
#define HS_ANALYSIS_REACHABILITY_H

#include "tables/store.h"

/* Fills `roots`, an empty array, with the roots of all dumps, by raw class name and then id. */
hs_status hs_list_roots(const struct hs_store *store, struct hs_pool *scratch, hs_u32_array *roots);

/* Fills graph.reach, unless that is done, with one breadth-first search over all dumps. Of several shortest
 * paths it takes the first, with roots ordered by class name and then id, and an object's targets by id. That
 * choice does not depend on the order in which a dump lists its roots. */
hs_status hs_find_reachable(struct hs_store *store);

#endif
