/* The rows of heap_graph_source_steps, whose columns say what the members mean. */
#ifndef HS_ANALYSIS_OBJECTS_SOURCE_STEPS_H
#define HS_ANALYSIS_OBJECTS_SOURCE_STEPS_H

#include "analysis/graph/path_steps.h"
#include "analysis/graph/shortest_paths.h"

struct hs_source_step {
    uint32_t object, entry, container;
    hs_string class_name, field_name, marks, part;
    bool is_static;
};

typedef HS_ARRAY(struct hs_source_step) hs_source_steps;

/* For a path in a V8 snapshot. The rows are from `call.kept`. */
hs_status hs_fold_javascript_path(struct hs_derivation call, const struct hs_root_paths *roots,
                                  hs_object_steps steps, hs_source_steps *rows);

#endif
