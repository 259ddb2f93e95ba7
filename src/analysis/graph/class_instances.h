/* Where the reachable instances of each class are in the dominator tree. */
#ifndef HS_ANALYSIS_GRAPH_CLASS_INSTANCES_H
#define HS_ANALYSIS_GRAPH_CLASS_INSTANCES_H

#include "analysis/graph/retained.h"
#include "base/multimap.h"
#include "tables/index.h"

struct hs_class_instances {
    const struct hs_retained *retained;
    struct hs_range *spans; /* By place. */
    struct hs_index places_by_class;
    /* Classes. The second has only those whose name as dumped is not their stable one. */
    struct hs_multimap by_name, by_raw_name;
};

extern const struct hs_derived_kind hs_class_instances_kind;

hs_status hs_append_instances(struct hs_pool *pool, const struct hs_class_instances *instances,
                              uint32_t class, hs_u32_array *places);

/* Puts places in the dominator tree's preorder: outer ones before inner ones. */
hs_status hs_sort_outer_first(struct hs_pool *pool, const struct hs_class_instances *instances,
                              hs_u32_array *places);

/* What several objects retain, with each byte counted once. It starts as zeros. */
struct hs_retained_set {
    struct hs_totals retained;
    int64_t soft_size;
    uint32_t covered_until; /* In preorder, by an object that is already counted. */
};

/* Places must be added outer first. */
void hs_add_to_set(const struct hs_class_instances *instances, struct hs_retained_set *set, uint32_t place);

#endif
