/* Most of these differ from a function of malloc's family only by hints, which are dropped. The others call
 * the original, unless blocks have guards, of which the allocator knows nothing. */
#include "record/preload/extensions.h"

#include "record/preload/guard.h"
#include "record/preload/heap.h"
#include "record/preload/malloc.h"
#include "record/preload/next.h"

/* In jemalloc's flags. */
enum { ALIGNMENT_SHIFT_MASK = 0x3f, ZEROED = 0x40 };

static struct {
    void *(*new_plain)(size_t);
    void *(*new_nothrow)(size_t, const void *);
    void *(*new_aligned)(size_t, size_t);
    void *(*new_aligned_nothrow)(size_t, size_t, const void *);
    void *(*mallocx)(size_t, int);
    void *(*rallocx)(void *, size_t, int);
    size_t (*xallocx)(void *, size_t, size_t, int);
    size_t (*sallocx)(const void *, int);
    size_t (*nallocx)(size_t, int);
    void (*dallocx)(void *, int);
    void (*sdallocx)(void *, size_t, int);
} original;

/* When memory runs out, the original operator calls the program's handler, and throws or tries again. */
static void *count_retried(void *block, size_t size)
{
    if (block)
        guard_note_stray();
    return malloc_count(block, size, CALLER);
}

static void *new_plain(size_t size)
{
    void *block = malloc(size);
    return block ? block : count_retried(original.new_plain(size), size);
}

static void *new_nothrow(size_t size, const void *tag)
{
    void *block = malloc(size);
    return block ? block : count_retried(original.new_nothrow(size, tag), size);
}

static void *new_aligned(size_t size, size_t alignment)
{
    void *block = aligned_alloc(alignment, size);
    return block ? block : count_retried(original.new_aligned(size, alignment), size);
}

static void *new_aligned_nothrow(size_t size, size_t alignment, const void *tag)
{
    void *block = aligned_alloc(alignment, size);
    return block ? block : count_retried(original.new_aligned_nothrow(size, alignment, tag), size);
}

static void *mallocx(size_t size, int flags)
{
    if (!settings.guards)
        return malloc_count(original.mallocx(size, flags), size, CALLER);
    void *block = aligned_alloc((size_t)1 << (flags & ALIGNMENT_SHIFT_MASK), size);
    return block && (flags & ZEROED) ? memset(block, 0, size) : block;
}

static void *rallocx(void *block, size_t size, int flags)
{
    if (settings.guards) {
        void *moved = mallocx(size, flags);
        if (moved) {
            memcpy(moved, block, HS_MIN(size, guard_size_of(block)));
            free(block);
        }
        return moved;
    }
    struct sample taken = heap_take(&malloc_heap, (uintptr_t)block);
    void *moved = original.rallocx(block, size, flags);
    heap_settle(&malloc_heap, (uintptr_t)block, taken, moved != NULL);
    return malloc_count(moved, size, CALLER);
}

/* It resizes in place, to at least `size` and at most `extra` more, and returns the size that the block has.
 */
static size_t xallocx(void *block, size_t size, size_t extra, int flags)
{
    if (settings.guards)
        return guard_size_of(block);
    size_t resized = original.xallocx(block, size, extra, flags);
    if (resized >= size) {
        bool is_as_asked = resized <= original.nallocx(size + extra, flags);
        heap_freed(&malloc_heap, (uintptr_t)block);
        malloc_count(block, is_as_asked ? HS_MIN(resized, size + extra) : resized, CALLER);
    }
    return resized;
}

static size_t sallocx(void *block, int flags)
{
    return settings.guards ? guard_size_of(block) : original.sallocx(block, flags);
}

static size_t nallocx(size_t size, int flags)
{
    size_t rounded = original.nallocx(size, flags);
    return settings.guards && rounded ? size : rounded;
}

/* Returns whether the allocator is still to be told. */
static bool count_free(void *block)
{
    if (settings.guards)
        free(block);
    else if (heap_may_hold(&malloc_heap, (uintptr_t)block))
        heap_freed(&malloc_heap, (uintptr_t)block);
    return !settings.guards;
}

static void dallocx(void *block, int flags)
{
    if (count_free(block))
        original.dallocx(block, flags);
}

static void sdallocx(void *block, size_t size, int flags)
{
    if (count_free(block))
        original.sdallocx(block, size, flags);
}

/* clang-format off */
#define SAME_AS(function, name) {name, (void (*)(void))(function)}
#define AROUND(function, name) {name, (void (*)(void))(function), &original.function}
#define NEW(mangled, tc) \
    AROUND(new_plain, mangled), AROUND(new_plain, tc), \
    AROUND(new_nothrow, mangled "RKSt9nothrow_t"), AROUND(new_nothrow, tc "_nothrow"), \
    AROUND(new_aligned, mangled "St11align_val_t"), AROUND(new_aligned, tc "_aligned"), \
    AROUND(new_aligned_nothrow, mangled "St11align_val_tRKSt9nothrow_t"), \
    AROUND(new_aligned_nothrow, tc "_aligned_nothrow")
#define DELETE(mangled, tc) \
    SAME_AS(free, mangled), SAME_AS(free, tc), \
    SAME_AS(free, mangled "RKSt9nothrow_t"), SAME_AS(free, tc "_nothrow"), \
    SAME_AS(free, mangled "St11align_val_t"), SAME_AS(free, tc "_aligned"), \
    SAME_AS(free, mangled "St11align_val_tRKSt9nothrow_t"), SAME_AS(free, tc "_aligned_nothrow"), \
    SAME_AS(free, mangled "m"), SAME_AS(free, tc "_sized"), \
    SAME_AS(free, mangled "mSt11align_val_t"), SAME_AS(free, tc "_sized_aligned")

const struct extension extensions[] = {
    NEW("_Znwm", "tc_new"), NEW("_Znam", "tc_newarray"),
    DELETE("_ZdlPv", "tc_delete"), DELETE("_ZdaPv", "tc_deletearray"),
    AROUND(mallocx, "mallocx"), AROUND(rallocx, "rallocx"), AROUND(xallocx, "xallocx"),
    AROUND(sallocx, "sallocx"), AROUND(nallocx, "nallocx"), AROUND(nallocx, "tc_nallocx"),
    AROUND(dallocx, "dallocx"), AROUND(sdallocx, "sdallocx"),
    SAME_AS(malloc, "tc_malloc"), SAME_AS(malloc, "tc_malloc_skip_new_handler"), SAME_AS(calloc, "tc_calloc"),
    SAME_AS(realloc, "tc_realloc"), SAME_AS(memalign, "tc_memalign"), SAME_AS(valloc, "tc_valloc"),
    SAME_AS(posix_memalign, "tc_posix_memalign"), SAME_AS(pvalloc, "tc_pvalloc"),
    SAME_AS(malloc_usable_size, "tc_malloc_size"), SAME_AS(malloc_usable_size, "malloc_size"),
    SAME_AS(free, "tc_free"), SAME_AS(free, "tc_free_sized"), SAME_AS(free, "tc_free_aligned_sized"),
    SAME_AS(free, "tc_cfree"), SAME_AS(free, "cfree"),
    SAME_AS(free, "free_sized"), SAME_AS(free, "free_aligned_sized"),
    {0},
};
