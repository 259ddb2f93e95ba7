/* By which references the roots keep each object alive. */
#ifndef HS_ANALYSIS_GRAPH_SHORTEST_PATHS_H
#define HS_ANALYSIS_GRAPH_SHORTEST_PATHS_H

#include "analysis/graph/softness.h"

/* Fills `roots`, an empty array, with the roots of all dumps, by raw class name and then id. */
hs_status hs_list_roots_by_name(const struct hs_store *store, struct hs_pool *scratch, hs_u32_array *roots);

/* One shortest root path for each reachable object, from a breadth-first search over all dumps. Of several it
 * takes the first, with roots ordered by class name and then id, and an object's targets by id. That choice
 * does not depend on the order in which a dump lists its roots. A path takes as few detours (snapshots.h) as
 * it can. */
struct hs_root_paths {
    const struct hs_graph *graph;
    const uint32_t
        *arrivals; /* By object: one of the next two, or the last reference on its path plus two. */
    const struct hs_softness *softness;
};

enum { HS_NEVER_ARRIVES, HS_ARRIVES_AS_ROOT, HS_FIRST_ARRIVAL };

/* The first gives a strongly held object its shortest strong path, and is for heapsql's own tables. To the
 * others a soft reference is like any other, and the last has no `softness`. */
extern const struct hs_derived_kind hs_strong_paths_kind, hs_plain_paths_kind, hs_bare_paths_kind;

/* Fills `objects`, an empty array, with the reachable ones in the order of the strong search: each after its
 * holder, and beside those that have the same. */
hs_status hs_list_by_distance(struct hs_derivation derivation, const struct hs_root_paths *paths,
                              hs_u32_array *objects);

/* Also takes any id from SQL. */
static inline bool hs_has_path(const struct hs_root_paths *paths, int64_t object)
{
    return (uint64_t)object < hs_object_count(paths->graph) && paths->arrivals[object] != HS_NEVER_ARRIVES;
}

/* The last reference on the path of an object that has a holder. */
static inline uint32_t hs_last_reference(const struct hs_root_paths *paths, uint32_t object)
{
    return paths->arrivals[object] - HS_FIRST_ARRIVAL;
}

/* The object before this one on its path, or HS_NONE. */
static inline uint32_t hs_holder_in(const struct hs_root_paths *paths, uint32_t object)
{
    return paths->arrivals[object] < HS_FIRST_ARRIVAL
               ? HS_NONE
               : hs_owner_of(paths->graph, hs_last_reference(paths, object));
}

#endif
