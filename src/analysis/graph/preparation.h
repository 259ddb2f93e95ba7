/* Builds what a report is about to ask of heap graphs, on all cores. Its queries would ask for one part after
 * another, and most parts can use only one. */
#ifndef HS_ANALYSIS_GRAPH_PREPARATION_H
#define HS_ANALYSIS_GRAPH_PREPARATION_H

#include "tables/store.h"

enum hs_graph_needs { HS_NEEDS_PATHS = 1, HS_NEEDS_SHAPES = 2, HS_NEEDS_SUSPECTS = 4, HS_NEEDS_HOLDERS = 8 };

/* Retained sizes are always needed. `before` is another trace to do the same for, or NULL. */
hs_status hs_prepare_graphs(struct hs_store *store, const struct hs_store *before, unsigned needs);

#endif
