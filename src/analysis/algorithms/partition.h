/* Splits a forest into one forest for each group of its nodes, keeping who is above whom. */
#ifndef HS_ANALYSIS_ALGORITHMS_PARTITION_H
#define HS_ANALYSIS_ALGORITHMS_PARTITION_H

#include "base/array.h"

/* Both arrays are by node, and groups are numbered below the number of nodes. Replaces each parent by the
 * nearest ancestor in the node's group, or HS_NONE. Fails with HS_SQL if the parents form a cycle. */
hs_status hs_partition_forest(struct hs_pool *pool, hs_u32_array *parents, const hs_u32_array *groups);

#endif
