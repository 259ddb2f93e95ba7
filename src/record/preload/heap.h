/* A sampled heap: which allocations are samples, what each stands for, and which are still live. These calls
 * enter the recorder and take its lock themselves, unless they say otherwise. */
#ifndef RECORD_PRELOAD_HEAP_H
#define RECORD_PRELOAD_HEAP_H

#include "record/preload/recorder.h"
#include "record/preload/table.h"

enum { FILTER_SIZE = 1 << 18 };

struct heap {
    /* How many live samples there may be at the addresses that share each place. Nearly every free reads a 0
     * here and is done. Neighbours in memory are neighbours here, so it adds few cache misses. */
    _Atomic uint8_t filter[FILTER_SIZE];
    struct table samples;
    uint32_t record;
    struct heap *older;
};

extern struct heap malloc_heap;

/* `heap` is zeroed, and is never freed. The caller is inside the recorder. */
void heap_open(struct heap *heap, const char *name);

/* The caller holds the lock. 0 if there is no room. */
uint32_t heap_add_record(const char *name, uint64_t interval);

/* Makes heap_may_hold always true. */
void heap_watch_every_free(struct heap *heap);

/* Of every heap, in a new child. */
void heap_forget_samples(void);

static inline size_t heap_filter_place(uintptr_t address)
{
    return (address >> 4 ^ address >> 22) % FILTER_SIZE;
}

static inline bool heap_may_hold(const struct heap *heap, uintptr_t address)
{
    return atomic_load_explicit(&heap->filter[heap_filter_place(address)], memory_order_relaxed) != 0;
}

/* The fast path. If it returns false, pass the allocation to heap_allocated. */
static inline bool heap_skips(size_t *countdown, size_t size)
{
    if (!HS_LIKELY(size < *countdown))
        return false;
    *countdown -= size;
    return true;
}

void heap_allocated(struct heap *heap, size_t *countdown, uintptr_t address, size_t size, uintptr_t caller);

/* Records a sample that someone else drew. */
void heap_sampled(struct heap *heap, uintptr_t address, uint64_t bytes, uintptr_t caller);

/* Call it before the address can be handed out again. */
void heap_freed(struct heap *heap, uintptr_t address);

/* heap_freed in two steps, for a realloc that may fail. All zeros if the block was no sample. */
struct sample heap_take(struct heap *heap, uintptr_t address);
void heap_settle(struct heap *heap, uintptr_t address, struct sample taken, bool is_freed);

#endif
