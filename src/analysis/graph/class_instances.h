/* Where the reachable instances of classes are in the dominator tree, and what they retain together. */
#ifndef HS_ANALYSIS_GRAPH_CLASS_INSTANCES_H
#define HS_ANALYSIS_GRAPH_CLASS_INSTANCES_H

#include "analysis/graph/retained.h"
#include "analysis/table_function.h"

/* Appends their places in hs_strong_retained_kind, from call.scratch, in ascending order, which puts outer
 * ones first. A session's first few calls sweep the tree. Later ones cost what they find. */
hs_status hs_find_instances(struct hs_derivation call, hs_u32_array classes, hs_u32_array *places);

/* Reads the ids that group_concat has joined, or one id. Those from `end` on name nothing, and are left out.
 */
hs_status hs_read_ids(struct hs_pool *pool, const char *function, const struct hs_argument *list,
                      uint32_t end, hs_u32_array *ids);

/* What several objects retain, with each byte counted once. It starts as zeros. */
struct hs_retained_set {
    struct hs_totals retained;
    int64_t soft_size;
    uint32_t covered_until; /* By an object that is already counted. */
};

/* Places must be added in ascending order. */
static inline void hs_add_to_set(const struct hs_retained *retained, struct hs_retained_set *set,
                                 uint32_t place)
{
    if (place < set->covered_until)
        return;
    set->covered_until = hs_end_of_place(retained, place);
    hs_add_totals(&set->retained, hs_retained_at(retained, place));
    hs_accumulate(&set->soft_size, hs_total_size(hs_softly_retained_at(retained, place)));
}

#endif
