/* What the kinds of experimental_flamegraph share: nodes in order of creation, merged by name. */
#ifndef HS_ANALYSIS_FLAMEGRAPH_FLAMEGRAPH_H
#define HS_ANALYSIS_FLAMEGRAPH_FLAMEGRAPH_H

#include "analysis/table_function.h"

struct hs_flame_values {
    int64_t count, size, alloc_count, alloc_size;
};

struct hs_flame_node {
    struct hs_flame_values self, cumulative;
    int64_t ts;
    struct hs_cell upid, line;
    uint32_t parent, depth;
    hs_string profile_type, upid_group, name, map_name, source_file;
};

typedef HS_ARRAY(struct hs_flame_node) hs_flame_nodes;

struct hs_flamegraph {
    struct hs_derivation call;
    hs_flame_nodes *nodes;
    struct hs_flame_node blank; /* What every new node starts as. */
    struct hs_dict children;
};

/* Moves *node, HS_NONE at the top, down to its child with these names. A new one has `blank`'s values. */
hs_status hs_flame_descend(struct hs_flamegraph *flame, hs_string name, hs_string map_name, uint32_t *node);

/* Each adds the nodes with their own values. `blank` has the time and the process. */
hs_status hs_flame_of_heap_graph(struct hs_flamegraph *flame);
hs_status hs_flame_of_allocations(struct hs_flamegraph *flame);
hs_status hs_flame_of_cpu_samples(struct hs_flamegraph *flame, struct hs_bytes time_constraints,
                                  struct hs_bytes upids);

#endif
