/* A parallel loop whose items each have one short step that must follow that of the item before, such as
 * taking the next rows of a table. */
#ifndef HS_BASE_IN_ORDER_H
#define HS_BASE_IN_ORDER_H

#include "base/parallel.h"

struct hs_stages {
    hs_task *prepare;
    /* One at a time, by ascending item, on any thread of the loop. `state` is that of the item's worker,
     * which waits meanwhile. It may use the caller's other pools, and leaves its failure in their env. */
    hs_status (*commit)(void *context, uint32_t item, void *state);
    hs_task *finish;
};

/* Like hs_parallel_for. No item is committed after one that has failed to be. */
hs_status hs_parallel_in_order(struct hs_pool *pool, uint32_t count, struct hs_stages stages, void *context);

#endif
