/* Removes processes that have turned out to be others. Only for a store without a Perfetto trace, in which
 * no row refers to a thread and every statistic's index is a upid. No tracker may add rows afterwards. */
#ifndef HS_TRACKERS_PROCESS_REMOVAL_H
#define HS_TRACKERS_PROCESS_REMOVAL_H

#include "tables/store.h"

/* heirs[upid] takes that process's rows, and is the process itself if it stays, as an heir does. Afterwards
 * it is the heir's new upid. */
hs_status hs_remove_processes(struct hs_store *store, struct hs_pool *pool, uint32_t *heirs);

#endif
