/* An arena allocator that takes its memory from mmap, and shows its blocks to `heapsql record`.
 *
 *     cc -g -I include examples/arena.c -o arena
 *     heapsql record -o arena.pftrace --mmap ./arena
 *     heapsql top arena.pftrace --heap engine --by tag
 *
 * Run by itself, the program does the same work and records nothing. */
#include <heapsql_record.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ARENA_SIZE = 64 << 20, ALIGNMENT = 16 };

/* Each block follows a header with its size, so that a reset can walk them. */
struct arena {
    char *memory;
    size_t used;
};

static heapsql_heap *engine_heap; /* NULL when the program is not being recorded. */

static struct arena arena_new(void)
{
    void *memory = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return (struct arena){memory, 0};
}

static void *arena_allocate(struct arena *arena, size_t size)
{
    size_t span = ALIGNMENT + (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > ARENA_SIZE || span > ARENA_SIZE - arena->used)
        abort();
    char *header = arena->memory + arena->used;
    *(size_t *)header = span;
    arena->used += span;
    heapsql_heap_allocated(engine_heap, header + ALIGNMENT, size);
    return header + ALIGNMENT;
}

static void arena_reset(struct arena *arena)
{
    for (size_t at = 0; engine_heap && at < arena->used; at += *(size_t *)(arena->memory + at))
        heapsql_heap_freed(engine_heap, arena->memory + at + ALIGNMENT);
    arena->used = 0;
}

static void load_level(struct arena *level)
{
    const char *outer_tag = heapsql_set_tag("textures");
    for (int i = 0; i < 100; i++)
        arena_allocate(level, 256 << 10);
    heapsql_set_tag("meshes");
    for (int i = 0; i < 500; i++)
        arena_allocate(level, 8000);
    heapsql_set_tag(outer_tag);
}

/* The leak: one allocation of each frame goes to the arena that is never reset. */
static void draw_frame(struct arena *frame, struct arena *level)
{
    const char *outer_tag = heapsql_set_tag("particles");
    for (int i = 0; i < 200; i++)
        arena_allocate(frame, 64);
    arena_allocate(level, 2000);
    heapsql_set_tag(outer_tag);
    arena_reset(frame);
}

int main(void)
{
    engine_heap = heapsql_heap_register("engine", NULL, NULL, NULL);
    struct arena level = arena_new();
    struct arena frame = arena_new();
    load_level(&level);
    for (int i = 0; i < 1000; i++)
        draw_frame(&frame, &level);
    printf("The level holds %zu bytes.\n", level.used);
    return 0;
}
