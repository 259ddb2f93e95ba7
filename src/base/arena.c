#include "base/arena.h"

#include <string.h>

struct hs_chunk {
    struct hs_chunk *older;
    uint64_t size;
};

enum { ALIGNMENT = 8, SMALLEST_CHUNK = 256, LARGEST_CHUNK = (2 << 20) - 256 };

static void use_chunk(struct hs_arena *arena, struct hs_chunk *chunk)
{
    *arena = (struct hs_arena){.newest = chunk, .next = (char *)(chunk + 1), .left = chunk->size};
}

static char *take(struct hs_pool *pool, struct hs_arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || size > arena->left) {
        size_t usual = arena->newest ? HS_MIN(2 * arena->newest->size, LARGEST_CHUNK) : SMALLEST_CHUNK;
        size_t room = HS_MAX(size, usual);
        struct hs_chunk *chunk = hs_realloc(pool, NULL, sizeof *chunk + room, 1);
        if (!chunk)
            return NULL;
        *chunk = (struct hs_chunk){.older = arena->newest, .size = room};
        use_chunk(arena, chunk);
    }
    char *taken = arena->next;
    arena->next += size;
    arena->left -= size;
    return taken;
}

void *hs_arena_alloc(struct hs_pool *pool, struct hs_arena *arena, size_t size)
{
    char *data = take(pool, arena, size);
    return data ? memset(data, 0, size) : NULL;
}

void *hs_arena_copy(struct hs_pool *pool, struct hs_arena *arena, struct hs_bytes bytes)
{
    char *copy = take(pool, arena, bytes.size + 1);
    if (!copy)
        return NULL;
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return copy;
}

void hs_arena_reset(struct hs_pool *pool, struct hs_arena *arena)
{
    struct hs_chunk *kept = arena->newest;
    if (!kept)
        return;
    while (kept->older) {
        struct hs_chunk *chunk = kept->older;
        kept->older = chunk->older;
        hs_free(pool, chunk);
    }
    use_chunk(arena, kept);
}
