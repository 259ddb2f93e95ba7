/* Shows a program's own allocators to `heapsql record`, and tags allocations with a category.
 *
 * There is no library to link (before glibc 2.34, add -ldl). When the program is not being recorded, each
 * report is a test and a branch. Any thread may make any call. It needs GCC or Clang, and C99 or C++. */
#ifndef HEAPSQL_RECORD_H
#define HEAPSQL_RECORD_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A heap that is being recorded. It lasts as long as the process. */
typedef struct heapsql_heap heapsql_heap;

/* Recording has begun. `interval` is the mean number of bytes between samples; 1 means every allocation. */
typedef void heapsql_heap_enabled_fn(void *context, uint64_t interval);

/* Recording is ending, because the process has called exit or returned from main. */
typedef void heapsql_heap_disabled_fn(void *context);

/* Adds a heap whose heap_name is `name`, which is copied. Returns NULL if the program is not being recorded,
 * or if the name is empty, "libc.malloc" or "mmap"; the calls below take NULL and do nothing. Otherwise it
 * calls `enabled` before it returns. Either callback may be NULL. */
static inline heapsql_heap *heapsql_heap_register(const char *name, heapsql_heap_enabled_fn *enabled,
                                                  heapsql_heap_disabled_fn *disabled, void *context);

/* Reports an allocation. Report every one: the recorder samples them. `address` is never read, so it may be
 * an offset or any other number that no other live block of the heap has. */
static inline void heapsql_heap_allocated(heapsql_heap *heap, const void *address, size_t size);

/* Reports a sample that the runtime drew itself. It is always recorded, as one allocation of `bytes`: all the
 * bytes that it stands for. `address` may be NULL if no free will be reported. */
static inline void heapsql_heap_sampled(heapsql_heap *heap, const void *address, uint64_t bytes);

/* Reports a free, before the address can be handed out again. An unknown address is ignored. */
static inline void heapsql_heap_freed(heapsql_heap *heap, const void *address);

/* Tags this thread's next allocations, in every heap and in malloc's too. NULL is no tag. The text is
 * borrowed until the thread sets another. Returns the tag before, to be put back; always NULL when not
 * recorded. */
static inline const char *heapsql_set_tag(const char *tag);

/* The rest is how those calls reach the recorder. Programs do not use it, but it is compiled into them, so
 * its layout never changes: more calls would come under another symbol. */

struct heapsql_recorder {
    heapsql_heap *(*register_heap)(const char *, heapsql_heap_enabled_fn *, heapsql_heap_disabled_fn *,
                                   void *);
    void (*allocated)(heapsql_heap *, const void *, size_t);
    void (*sampled)(heapsql_heap *, const void *, uint64_t);
    void (*freed)(heapsql_heap *, const void *);
    const char *(*set_tag)(const char *);
};

struct heapsql_heap {
    const struct heapsql_recorder *recorder;
};

/* Inlined even without optimization, so that these calls add no frames to the stacks. */
#define HEAPSQL_RECORD_INLINE static inline __attribute__((always_inline))

/* A weak symbol would be simpler, but the linker settles those for good in a program that is not PIE. */
static inline const struct heapsql_recorder *heapsql_find_recorder(void)
{
    static const struct heapsql_recorder *recorder;
    static int has_looked;
    if (!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE)) {
        void *found = dlsym(NULL, "heapsql_recorder_1"); /* RTLD_DEFAULT, without needing _GNU_SOURCE. */
        if (!found)
            dlerror();
        __atomic_store_n(&recorder, (const struct heapsql_recorder *)found, __ATOMIC_RELAXED);
        __atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
    }
    return __atomic_load_n(&recorder, __ATOMIC_RELAXED);
}

HEAPSQL_RECORD_INLINE heapsql_heap *heapsql_heap_register(const char *name, heapsql_heap_enabled_fn *enabled,
                                                          heapsql_heap_disabled_fn *disabled, void *context)
{
    const struct heapsql_recorder *recorder = heapsql_find_recorder();
    return recorder ? recorder->register_heap(name, enabled, disabled, context) : NULL;
}

HEAPSQL_RECORD_INLINE void heapsql_heap_allocated(heapsql_heap *heap, const void *address, size_t size)
{
    if (heap)
        heap->recorder->allocated(heap, address, size);
}

HEAPSQL_RECORD_INLINE void heapsql_heap_sampled(heapsql_heap *heap, const void *address, uint64_t bytes)
{
    if (heap)
        heap->recorder->sampled(heap, address, bytes);
}

HEAPSQL_RECORD_INLINE void heapsql_heap_freed(heapsql_heap *heap, const void *address)
{
    if (heap)
        heap->recorder->freed(heap, address);
}

HEAPSQL_RECORD_INLINE const char *heapsql_set_tag(const char *tag)
{
    const struct heapsql_recorder *recorder = heapsql_find_recorder();
    return recorder ? recorder->set_tag(tag) : NULL;
}

#undef HEAPSQL_RECORD_INLINE

#ifdef __cplusplus
}
#endif

#endif
