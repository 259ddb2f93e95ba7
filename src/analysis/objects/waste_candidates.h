/* The reachable objects of HPROF dumps that may be waste, each with what makes it like others. One sweep of
 * the file finds them all, on all cores. */
#ifndef HS_ANALYSIS_OBJECTS_WASTE_CANDIDATES_H
#define HS_ANALYSIS_OBJECTS_WASTE_CANDIDATES_H

#include "analysis/graph/shortest_paths.h"
#include "analysis/graph/stable_names.h"

enum hs_waste_kind { HS_DUPLICATE_STRINGS, HS_DUPLICATE_ARRAYS, HS_SPARSE_ARRAYS, HS_WASTE_KIND_COUNT };

/* Contents are compared by 96 bits of a hash whose seed the dump cannot know. Among a billion strings, the
 * chance that two different ones are taken for equal is below one in a hundred billion. */
struct hs_waste_candidate {
    uint64_t key;
    uint32_t object;
    union {
        uint32_t check;  /* The rest of the hash. */
        uint32_t length; /* Of a sparse array, which is like those of its class and holders. */
    };
};

typedef HS_ARRAY(struct hs_waste_candidate) hs_waste_candidates;

struct hs_waste_sweep {
    const struct hs_store *store;
    const struct hs_root_paths *paths;
    const struct hs_stable_names *names;
    bool *is_library; /* By class. */
    bool has_contents;
    uint32_t chunk_count;
    hs_waste_candidates *chunks[HS_WASTE_KIND_COUNT]; /* By chunk, in the order of objects. */
};

/* Its memory is from derivation.scratch. */
hs_status hs_sweep_for_waste(struct hs_derivation derivation, struct hs_waste_sweep *sweep);

/* The class of the nearest object on a root path that is not an array, and of the nearest that is not the
 * runtime's own either. */
struct hs_holder_names {
    hs_string holder, owner;
};

struct hs_holder_names hs_holders_of(const struct hs_waste_sweep *sweep, uint32_t object);

uint32_t hs_filled_slots(const struct hs_graph *graph, uint32_t array);

#endif
