/* What each object alone keeps alive: the heap's dominator tree, with totals. */
#ifndef HS_ANALYSIS_RETAINED_H
#define HS_ANALYSIS_RETAINED_H

#include "analysis/derived.h"
#include "analysis/dominators.h"

struct hs_retained {
    const struct hs_store *store;
    hs_u32_array places; /* tree.places, as an array with an item for each object. */
    struct hs_dominator_tree tree;
    /* By place. */
    uint32_t *depths, *counts;
    struct hs_ints sizes, native_sizes;
};

extern const struct hs_derived_kind hs_retained_kind;

#endif
