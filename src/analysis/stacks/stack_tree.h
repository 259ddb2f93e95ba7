/* Stacks merged by their names alone, so that they can be matched from run to run, with the bytes of
 * allocators given to their callers. */
#ifndef HS_ANALYSIS_STACKS_STACK_TREE_H
#define HS_ANALYSIS_STACKS_STACK_TREE_H

#include "analysis/derived.h"

/* Hashes of the names by which stacks are merged. */
struct hs_name_hashes {
    uint64_t *by_function;
};

extern const struct hs_derived_kind hs_name_hashes_kind;

struct hs_stack_node {
    int64_t hash, size, cumulative_size, first_size;
    struct hs_cell count;
    uint32_t parent, function, root_function, callsite, rises;
    uint32_t rule; /* The first that covers it, or HS_NONE. */
};

typedef HS_ARRAY(struct hs_stack_node) hs_stack_nodes;

struct hs_covered_size {
    int64_t ts, size;
};

typedef HS_ARRAY(struct hs_covered_size) hs_covered_sizes;

struct hs_stack_request {
    /* An aggregate_profile, or else a heap with its dumps up to `ts`. */
    struct hs_cell profile, upid, ts;
    struct hs_bytes heap_name;
    bool counts_frees;

    struct hs_bytes skipped, rules; /* See stack_filters.h. */

    /* The results, of which one is NULL. */
    hs_stack_nodes *nodes;     /* Parents first. Subtrees that have no bytes are left out. */
    hs_covered_sizes *covered; /* What the rules cover at each dump of the heap. */
    bool wants_only_sites;     /* Just the nodes with bytes of their own, and so without parents. */
};

hs_status hs_build_stack_tree(struct hs_derivation call, const struct hs_stack_request *request);

#endif
