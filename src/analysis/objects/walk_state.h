/* What starting a walk (walk_start.c) hands to its steps (walk_steps.c). */
#ifndef HS_ANALYSIS_OBJECTS_WALK_STATE_H
#define HS_ANALYSIS_OBJECTS_WALK_STATE_H

#include "analysis/objects/javascript.h"

enum { HS_LISTED_NODES = 32 };

struct hs_walk {
    struct hs_collection_reader *reader;
    const struct hs_collection_layout *layout;
    uint32_t object, depth;
    struct hs_cell size;
    uint32_t given; /* Entries so far. */

    struct hs_java_value source, keys, second, presence; /* Its fields. */
    struct hs_java_array array, key_array, presence_array;
    uint32_t first, place, places; /* A place is a slot or a pair of them, and counts from `first`. */
    struct hs_walk *inner, *inner_keys;

    uint32_t node;        /* The next one. */
    hs_u32_array waiting; /* Nodes that come after it, the last first. */
    /* The nodes that it has met: the first few as a list, and then as a set. */
    uint32_t met_count, first_met[HS_LISTED_NODES];
    struct hs_bits met;

    struct hs_javascript_walk javascript; /* It does all the work if it has a kind. */
};

static inline hs_status hs_note_flaw(struct hs_collection_reader *reader, enum hs_flaw flaw)
{
    reader->flaw = flaw;
    return HS_SQL;
}

static inline unsigned hs_slots_per_entry(const struct hs_walk *walk)
{
    return walk->layout->traits & HS_PAIRS ? 2 : 1;
}

/* Whether each of its places is an entry. */
static inline bool hs_is_dense(const struct hs_collection_layout *layout)
{
    return layout->storage == HS_IN_ARRAY && !layout->presence &&
           !(layout->traits & (HS_GAPS | HS_TOMBSTONES));
}

static inline bool hs_is_marker(const struct hs_walk *walk, struct hs_java_value value,
                                enum hs_marker_meaning meaning)
{
    return hs_map_get(walk->reader->markers, hs_object_in(value)) == meaning;
}

/* For a collection inside that of `outer`. */
hs_status hs_start_inner_walk(const struct hs_walk *outer, uint32_t object, struct hs_walk **walk);

/* Moves `walk->node` back to the first of its chain. */
hs_status hs_rewind_chain(struct hs_walk *walk);

#endif
