/* The addresses in a store that have no symbols and may get some, binary by binary. */
#ifndef HS_SYMBOLS_WANTED_FRAMES_H
#define HS_SYMBOLS_WANTED_FRAMES_H

#include "base/bits.h"
#include "base/map.h"
#include "tables/store.h"

/* Rows of `metadata`, with a path. A profile's mapped binaries are used unasked, unless they have changed. */
#define HS_MAPPED_BINARY "mapped_binary"
#define HS_CHANGED_BINARY "changed_binary"

struct hs_wanted_frame {
    int64_t rel_pc;
    uint32_t binary; /* Counts in order of path and build id. */
    uint32_t mapping;
    bool has_name;
};

struct hs_wanted_frames {
    bool only_mapped_binaries; /* The caller sets it. */
    struct hs_map has_changed; /* By the path of a mapped binary: 0 or 1. */
    /* By binary and address. Of the frames at one address, one without a name comes first. */
    HS_ARRAY(struct hs_wanted_frame) frames;
    struct hs_bits profile_mappings; /* Those of profiles such as pprof's, and not of a Perfetto trace. */
};

/* The rest of `wanted` is zeroed. */
hs_status hs_list_wanted_frames(struct hs_pool *pool, const struct hs_store *store,
                                struct hs_wanted_frames *wanted);

#endif
