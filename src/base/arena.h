/* Many small allocations that never move and are given up together. A zeroed arena is empty. */
#ifndef HS_BASE_ARENA_H
#define HS_BASE_ARENA_H

#include "base/bytes.h"
#include "base/pool.h"

struct hs_arena {
    struct hs_chunk *newest;
    char *next;
    size_t left;
};

/* Zeroed and aligned for any scalar. NULL if it is refused. */
void *hs_arena_alloc(struct hs_pool *pool, struct hs_arena *arena, size_t size);

/* A copy followed by a NUL. NULL if it is refused. */
void *hs_arena_copy(struct hs_pool *pool, struct hs_arena *arena, struct hs_bytes bytes);

/* Gives up all allocations, and keeps one chunk for the next ones. */
void hs_arena_reset(struct hs_pool *pool, struct hs_arena *arena);

#endif
