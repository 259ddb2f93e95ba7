/* Stands in for malloc and its family. C++'s new and delete come here through the C++ runtime, which keeps
 * its handlers and exceptions, and any operators that the program replaces, as they were. Those of
 * another allocator come through extensions.c. */
#include "record/preload/malloc.h"

#include "record/preload/guard.h"
#include "record/preload/heap.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"

#include <errno.h>
#include <string.h>

enum call { CALL_MALLOC, CALL_CALLOC, CALL_MEMALIGN, CALL_ALIGNED_ALLOC, CALL_POSIX_MEMALIGN };

/* NULL where the recorder's own comes first. */
static struct {
    void (*free)(void *);
    void *(*realloc)(void *, size_t);
} replacement;

static void find_replacement(const char *name, void *pointer)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!module_holds(MODULE_RECORDER, (uintptr_t)function))
        memcpy(pointer, &function, sizeof function);
}

void malloc_find_replacements(void)
{
    find_replacement("free", &replacement.free);
    find_replacement("realloc", &replacement.realloc);
}

static void *call_next(enum call call, size_t alignment, size_t size)
{
    void *block = NULL;
    switch (call) {
    case CALL_MALLOC:
        return next.malloc(size);
    case CALL_CALLOC:
        return next.calloc(size, 1);
    case CALL_MEMALIGN:
        return next.memalign(alignment, size);
    case CALL_ALIGNED_ALLOC:
        return next.aligned_alloc(alignment, size);
    default:
        return next.posix_memalign(&block, alignment, size) == 0 ? block : NULL;
    }
}

static void *refuse(void)
{
    errno = ENOMEM;
    return NULL;
}

void *malloc_count(void *block, size_t size, uintptr_t caller)
{
    /* In guard mode the first countdown stays at 0, so that no call takes the fast path. */
    size_t *countdown = settings.guards ? &this_thread.other_countdown : &this_thread.malloc_countdown;
    if (block && !heap_skips(countdown, size))
        heap_allocated(&malloc_heap, countdown, (uintptr_t)block, size, caller);
    return block;
}

static OUT_OF_LINE void *allocate(enum call call, size_t alignment, size_t size, uintptr_t caller)
{
    if (!next_find())
        return refuse();
    if (!is_malloc_reached)
        is_malloc_reached = true;
    if (recorder_phase == PHASE_UNSTARTED && recorder_enter())
        recorder_leave();
    if (settings.guards && !this_thread.holds_lock)
        return malloc_count(guard_allocate(alignment, size, call == CALL_CALLOC, caller), size, caller);
    if (settings.guards || recorder_phase == PHASE_UNSTARTED)
        guard_note_stray();
    return malloc_count(call_next(call, alignment, size), size, caller);
}

static OUT_OF_LINE void release(void *block, uintptr_t caller)
{
    if (!block)
        return;
    heap_freed(&malloc_heap, (uintptr_t)block);
    if (settings.guards)
        guard_free(block, caller);
    else
        next.free(block);
}

/* The block always moves, so that a write through the old pointer is caught. */
static void *reallocate_guarded(void *block, size_t size, uintptr_t caller)
{
    void *moved = size ? allocate(CALL_MALLOC, 0, size, caller) : NULL;
    if (moved)
        memcpy(moved, block, HS_MIN(size, guard_size_of(block)));
    if (moved || !size)
        release(block, caller);
    return moved;
}

static OUT_OF_LINE void *reallocate(void *block, size_t size, uintptr_t caller)
{
    if (!block)
        return allocate(CALL_MALLOC, 0, size, caller);
    if (settings.guards)
        return reallocate_guarded(block, size, caller);
    next_find();
    uintptr_t address = (uintptr_t)block;
    struct sample taken = heap_take(&malloc_heap, address);
    void *moved = next.realloc(block, size);
    heap_settle(&malloc_heap, address, taken, moved || !size);
    return malloc_count(moved, size, caller);
}

static inline bool skips(size_t size)
{
    return heap_skips(&this_thread.malloc_countdown, size);
}

EXPORTED void *malloc(size_t size)
{
    return skips(size) ? next.malloc(size) : allocate(CALL_MALLOC, 0, size, CALLER);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(nmemb, size, &total))
        return refuse();
    return skips(total) ? next.calloc(nmemb, size) : allocate(CALL_CALLOC, 0, total, CALLER);
}

static HS_ALWAYS_INLINE void free_for(void *block, uintptr_t caller)
{
    if (HS_LIKELY(!heap_may_hold(&malloc_heap, (uintptr_t)block)))
        next.free(block);
    else
        release(block, caller);
}

EXPORTED void free(void *ptr)
{
    free_for(ptr, CALLER);
}

/* C23's. Few C libraries declare them yet, but an allocator or a wrapper of one may have them. */
void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t alignment, size_t size);

static void free_without_hints(void *block, uintptr_t caller)
{
    if (replacement.free)
        replacement.free(block);
    else
        free_for(block, caller);
}

EXPORTED void free_sized(void *ptr, size_t size)
{
    (void)size;
    free_without_hints(ptr, CALLER);
}

EXPORTED void free_aligned_sized(void *ptr, size_t alignment, size_t size)
{
    (void)alignment, (void)size;
    free_without_hints(ptr, CALLER);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    if (!heap_may_hold(&malloc_heap, (uintptr_t)ptr) && skips(size))
        return next.realloc(ptr, size);
    return reallocate(ptr, size, CALLER);
}

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(nmemb, size, &total))
        return refuse();
    return replacement.realloc ? replacement.realloc(ptr, total) : reallocate(ptr, total, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return skips(size) ? next.memalign(alignment, size) : allocate(CALL_MEMALIGN, alignment, size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return skips(size) ? next.aligned_alloc(alignment, size)
                       : allocate(CALL_ALIGNED_ALLOC, alignment, size, CALLER);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    if (skips(size))
        return next.posix_memalign(memptr, alignment, size);
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *block = allocate(CALL_POSIX_MEMALIGN, alignment, size, CALLER);
    if (!block)
        return ENOMEM;
    *memptr = block;
    return 0;
}

EXPORTED void *valloc(size_t size)
{
    return allocate(CALL_MEMALIGN, (size_t)getpagesize(), size, CALLER);
}

EXPORTED void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();
    return size > SIZE_MAX - page ? refuse()
                                  : allocate(CALL_MEMALIGN, page, (size + page - 1) / page * page, CALLER);
}

EXPORTED size_t malloc_usable_size(void *ptr)
{
    next_find();
    return settings.guards ? guard_size_of(ptr) : next.malloc_usable_size(ptr);
}
