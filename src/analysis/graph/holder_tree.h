/* The dominator tree merged by names, so that two dumps can be compared node by node. */
#ifndef HS_ANALYSIS_GRAPH_HOLDER_TREE_H
#define HS_ANALYSIS_GRAPH_HOLDER_TREE_H

#include "analysis/graph/step_tree.h"

struct hs_holder_sums {
    int64_t cumulative_size; /* With native bytes. */
    uint32_t cumulative_count, example;
};

struct hs_holder_tree {
    hs_steps steps;
    HS_ARRAY(struct hs_holder_sums) sums; /* By step. */
};

/* By dump. */
extern const struct hs_derived_kind hs_holder_tree_kind;

#endif
