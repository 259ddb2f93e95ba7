/* The memory of large blocks. It is anonymous while the process has plenty. After that it is backed by
 * unnamed files, which the kernel pages, so that a graph may be larger than memory. */
#ifndef HS_BASE_MAPPINGS_H
#define HS_BASE_MAPPINGS_H

#include "base/env.h"

struct hs_mapping_state {
    size_t size;
    int fd; /* Of its file, if it is expected to grow. Otherwise -1. */
    bool is_in_file;
};

/* Gives zeroed bytes, or makes `old` larger without a copy where it can. After a refusal, which it records,
 * it gives NULL and changes nothing. `old` is NULL for a new mapping. */
void *hs_map_memory(struct hs_env *env, void *old, struct hs_mapping_state *state, size_t size);

void hs_unmap_memory(void *memory, struct hs_mapping_state state);

/* Fails now if memory and the disk together have no room for so many more bytes. */
hs_status hs_require_room(struct hs_env *env, uint64_t bytes);

/* Sets how many bytes of all large blocks may be anonymous, in place of half of the usable memory. UINT64_MAX
 * goes back to that. */
void hs_set_anonymous_budget(uint64_t bytes);

#endif
