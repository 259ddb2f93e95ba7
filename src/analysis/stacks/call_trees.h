/* A flame tree for each heap of each process, and its values at any one dump. Calls are merged by function
 * and library, with inlined functions spelled out. */
#ifndef HS_ANALYSIS_STACKS_CALL_TREES_H
#define HS_ANALYSIS_STACKS_CALL_TREES_H

#include "analysis/derived.h"
#include "base/id_map.h"

struct hs_heap_values {
    int64_t unreleased_size, unreleased_count, total_size, total_count;
};

static inline void hs_add_heap_values(struct hs_heap_values *sum, const struct hs_heap_values *values)
{
    hs_accumulate(&sum->unreleased_size, values->unreleased_size);
    hs_accumulate(&sum->unreleased_count, values->unreleased_count);
    hs_accumulate(&sum->total_size, values->total_size);
    hs_accumulate(&sum->total_count, values->total_count);
}

struct hs_code_name {
    hs_string name, mapping_name; /* A library has no `name`. */
};

/* The nodes of a tree, grouped by function or by library. */
struct hs_node_groups {
    HS_ARRAY(struct hs_code_name) names;
    hs_u32_array of_node;
    struct hs_bits outermost; /* The nodes with no ancestor in their group. */
};

struct hs_call_tree {
    hs_u32_array parents, depths; /* By node; parents come first. */
    struct hs_node_groups functions, libraries;
    struct hs_id_map leaves; /* By callsite: the node of its innermost function. */
};

struct hs_heap_dump {
    uint32_t upid;
    hs_string heap_name;
    int64_t ts;
    bool is_last;
    bool lacks_counts; /* It does, or an earlier dump of its heap. */
    bool is_added_peak;
    uint32_t heap;
    struct hs_range rows; /* In `allocation_ranges`. */
};

struct hs_heap {
    struct hs_range dumps;
};

/* The dumps of all heaps, by process, heap and time. */
struct hs_heap_dumps {
    HS_ARRAY(struct hs_heap_dump) dumps;
    HS_ARRAY(struct hs_heap) heaps;
    HS_ARRAY(struct hs_range) allocation_ranges;
};

extern const struct hs_derived_kind hs_heap_dumps_kind;

/* The tree of a dump's heap, and each node's own values as of that dump. Those last until the session's next
 * call. */
hs_status hs_call_tree_at(struct hs_store *store, const struct hs_heap_dumps *all, uint32_t dump,
                          const struct hs_call_tree **tree, const struct hs_heap_values **self);

#endif
