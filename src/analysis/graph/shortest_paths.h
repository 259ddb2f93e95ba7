/* By which references the roots keep each object alive. */
#ifndef HS_ANALYSIS_GRAPH_SHORTEST_PATHS_H
#define HS_ANALYSIS_GRAPH_SHORTEST_PATHS_H

#include "analysis/graph/softness.h"

/* Fills `roots`, an empty array, with the roots of all dumps, by raw class name and then id. */
hs_status hs_list_roots_by_name(const struct hs_store *store, struct hs_pool *scratch, hs_u32_array *roots);

/* Sets graph.path_references and graph.path_lengths, unless that is done, with one breadth-first search over
 * all dumps. Of several shortest paths it takes the first, with roots ordered by class name and then id, and
 * an object's targets by id. That choice does not depend on the order in which a dump lists its roots. */
hs_status hs_find_root_paths(struct hs_store *store);

/* One root path for each reachable object, as in graph.path_lengths and graph.path_references. */
struct hs_root_paths {
    const struct hs_graph *graph;
    const uint32_t *lengths, *references;
    const struct hs_softness *softness;
};

/* The first gives a strongly held object its shortest strong path, and is for heapsql's own tables. The
 * second has the paths of hs_find_root_paths, to which a soft reference is like any other. */
extern const struct hs_derived_kind hs_strong_paths_kind, hs_plain_paths_kind;

/* The object before a reachable one, or HS_NONE for a root. */
static inline uint32_t hs_holder_in(const struct hs_root_paths *paths, uint32_t object)
{
    return paths->lengths[object] > 1 ? hs_owner_of(paths->graph, paths->references[object]) : HS_NONE;
}

#endif
