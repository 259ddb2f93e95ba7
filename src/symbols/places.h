/* Where binaries are looked for, and an index of the folders among those places that serves many traces. */
#ifndef HS_SYMBOLS_PLACES_H
#define HS_SYMBOLS_PLACES_H

#include "symbols/file_index.h"

/* heapsql_place explains them. */
enum hs_place_kind {
    HS_PLACE_TREE,
    HS_PLACE_OPTIONAL_TREE,
    HS_PLACE_USUAL_NAMES,
    HS_PLACE_BREAKPAD,
    HS_PLACE_OWN_PATHS,
    HS_PLACE_SYSTEM_DEBUG
};

struct hs_place {
    enum hs_place_kind kind;
    const char *path;
};

struct hs_places {
    HS_ARRAY(struct hs_place) all;
    bool only_mapped_binaries; /* As in struct hs_wanted_frames. */
    struct hs_pool index_pool; /* Holds what follows. */
    uint32_t indexed_count;    /* Of `all`. */
    struct hs_file_index index;
    HS_ARRAY(struct hs_path_version) versions; /* Of what the index was made from. */
    struct hs_arena paths;
};

bool hs_places_include(const struct hs_places *places, enum hs_place_kind kind);

/* Indexes every ELF file in the trees, unless that is done and none of them has changed since. */
hs_status hs_places_update_index(struct hs_places *places, struct hs_resolver *resolver);

#endif
