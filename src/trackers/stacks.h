/* The stack profile tracker: stores each mapping, frame and callsite once. */
#ifndef HS_TRACKERS_STACKS_H
#define HS_TRACKERS_STACKS_H

#include "tables/store.h"

struct hs_stack_tracker {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_map named_mappings;
    struct hs_dict shared_mappings, frames;
    struct hs_map callsites;     /* By parent and frame. */
    hs_u32_array shared_in_turn; /* What hs_share_mapping has given, since someone emptied this. */
};

/* The text of a raw build id, as stack_profile_mapping shows it. */
hs_status hs_intern_build_id(struct hs_store *store, struct hs_bytes raw, hs_string *id);

/* Always adds a row: the mapping belongs to one process. */
hs_status hs_add_mapping(struct hs_store *store, const struct hs_mapping *mapping, uint32_t *row);

/* A mapping that stands in for code with no binary. Always adds a row. */
hs_status hs_add_synthetic_mapping(struct hs_store *store, const char *name, uint32_t *row);

/* One row for all equal mappings that have the same `scope`, a number of the caller's choice. */
hs_status hs_share_mapping(struct hs_stack_tracker *tracker, uint64_t scope, const struct hs_mapping *mapping,
                           uint32_t *row);

/* A synthetic mapping for code of which only the binary's or script's name is known. That may be 0. */
hs_status hs_share_named_mapping(struct hs_stack_tracker *tracker, hs_string name, uint32_t *row);

/* Where a frame's code is in the source, if the trace says so along with the frame. */
struct hs_source_place {
    hs_string file;
    struct hs_cell line;
};

/* A frame is its mapping, address and name. A new one with a place gets a symbol that holds it. */
hs_status hs_track_frame(struct hs_stack_tracker *tracker, uint32_t mapping, int64_t rel_pc, hs_string name,
                         struct hs_source_place place, uint32_t *row);

/* In a synthetic mapping a frame is its name and place instead, and always has a symbol. */
hs_status hs_track_synthetic_frame(struct hs_stack_tracker *tracker, uint32_t mapping, hs_string name,
                                   struct hs_source_place place, uint32_t *row);

/* Extends the stack *callsite, HS_NONE at first, by a frame that it calls. */
hs_status hs_track_call(struct hs_stack_tracker *tracker, uint32_t frame, uint32_t *callsite);

/* Whether two callsites run the same code at the same addresses, even if their rows differ. */
bool hs_same_stack(const struct hs_stacks *stacks, uint32_t a, uint32_t b);

#endif
