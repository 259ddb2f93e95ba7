/* Tells the root paths by which the runtime holds its own memory. In doubt, a path is the program's. */
#ifndef HS_ANALYSIS_GRAPH_RUNTIME_PATHS_H
#define HS_ANALYSIS_GRAPH_RUNTIME_PATHS_H

#include "analysis/graph/path_shapes.h"

/* `object` must be reachable, and `size` is what has piled up there. */
hs_status hs_has_runtime_path(struct hs_store *store, struct hs_path_shapes *all, uint32_t object,
                              double size, bool *is_runtime);

#endif
