/* The recorder's side of heapsql_record.h. */
#include "record/preload/heap.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"

#include <heapsql_record.h>
#include <string.h>

struct named_heap {
    heapsql_heap handle; /* First, so that a handle is its heap. */
    heapsql_heap_disabled_fn *disabled;
    void *context;
    struct heap heap;
};

EXPORTED extern const struct heapsql_recorder heapsql_recorder_1;

/* Address 0 is a good offset into a pool, and no good as a key. */
static uintptr_t key_of(const void *address)
{
    return (uintptr_t)address + 1;
}

static struct heap *heap_of(heapsql_heap *handle)
{
    return &((struct named_heap *)handle)->heap;
}

/* The callback may have been in a library that is gone. */
static void disable(int status, void *heap)
{
    (void)status;
    const struct named_heap *named = heap;
    Dl_info unused;
    if (modules_can_be_listed() && dladdr((void *)named->disabled, &unused))
        named->disabled(named->context);
}

static heapsql_heap *register_heap(const char *name, heapsql_heap_enabled_fn *enabled,
                                   heapsql_heap_disabled_fn *disabled, void *context)
{
    if (!name || !*name || strcmp(name, MALLOC_HEAP_NAME) == 0 || strcmp(name, MMAP_HEAP_NAME) == 0 ||
        !recorder_enter())
        return NULL;
    struct named_heap *named = map_zeros(sizeof *named);
    if (named) {
        named->handle.recorder = &heapsql_recorder_1;
        named->disabled = disabled;
        named->context = context;
        heap_open(&named->heap, name);
        modules_update(); /* So that no other library can come to be where the callback is. */
        if (disabled)
            on_exit(disable, named);
    }
    recorder_leave();
    if (named && enabled)
        enabled(context, settings.interval);
    return (heapsql_heap *)named;
}

static void allocated(heapsql_heap *heap, const void *address, size_t size)
{
    if (!heap_skips(&this_thread.other_countdown, size))
        heap_allocated(heap_of(heap), &this_thread.other_countdown, key_of(address), size, CALLER);
}

static void sampled(heapsql_heap *heap, const void *address, uint64_t bytes)
{
    heap_sampled(heap_of(heap), address ? key_of(address) : 0, bytes, CALLER);
}

static void freed(heapsql_heap *heap, const void *address)
{
    if (heap_may_hold(heap_of(heap), key_of(address)))
        heap_freed(heap_of(heap), key_of(address));
}

static const char *set_tag(const char *tag)
{
    const char *previous = this_thread.tag;
    this_thread.tag = tag;
    return previous;
}

const struct heapsql_recorder heapsql_recorder_1 = {register_heap, allocated, sampled, freed, set_tag};
