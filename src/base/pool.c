/* Large blocks are mapped directly: they grow without a copy, and go back to the system when freed. The
 * largest use huge pages, without which page faults and TLB misses take a third of a big load. */
#include "base/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct hs_block {
    alignas(max_align_t) struct hs_block *previous;
    struct hs_block *next;
    size_t size; /* With this header. */
};

enum { HUGE_PAGE = 2 << 20, WORTH_MAPPING_EARLY = 128 << 10 };

/* A small block gains nothing from huge pages and wastes part of its last one. A small job loses by them: a
 * virtual machine gives its free ones back to the host, and getting one again takes milliseconds, while small
 * pages are at hand in moderate numbers. */
enum { SMALL_BLOCK = 16 << 20, SMALL_JOB = 128 << 20 };

/* AddressSanitizer only watches blocks from malloc. */
#if defined(MREMAP_MAYMOVE) && defined(MADV_HUGEPAGE) && !defined(__SANITIZE_ADDRESS__)

static bool is_mapped(size_t size)
{
    return size > HUGE_PAGE / 2;
}

static struct hs_block *map_block(struct hs_block *old, size_t size, bool wants_huge_pages)
{
    bool remap = old && is_mapped(old->size);
    void *block = remap ? mremap(old, old->size, size, MREMAP_MAYMOVE)
                        : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    if (wants_huge_pages)
        madvise(block, size, MADV_HUGEPAGE);
    if (old && !remap) {
        memcpy(block, old, old->size);
        free(old);
    }
    return block;
}

#else

static bool is_mapped(size_t size)
{
    (void)size;
    return false;
}

static struct hs_block *map_block(struct hs_block *old, size_t size, bool wants_huge_pages)
{
    (void)wants_huge_pages;
    return realloc(old, size);
}

#endif

static void link_block(struct hs_pool *pool, struct hs_block *block)
{
    block->previous = NULL;
    block->next = pool->blocks;
    if (block->next)
        block->next->previous = block;
    pool->blocks = block;
}

static void unlink_block(struct hs_pool *pool, const struct hs_block *block)
{
    if (block->previous)
        block->previous->next = block->next;
    else
        pool->blocks = block->next;
    if (block->next)
        block->next->previous = block->previous;
}

static void *refuse(struct hs_env *env, size_t charged, enum hs_shortage why)
{
    hs_count_memory(env, -(uint64_t)charged);
    hs_fail_short(env, why);
    return NULL;
}

void *hs_realloc(struct hs_pool *pool, void *data, size_t count, size_t item_size)
{
    struct hs_env *env = pool->env;
    if (item_size && count > SIZE_MAX / 2 / item_size)
        return refuse(env, 0, HS_SHORT_OF_MEMORY);
    size_t size = sizeof(struct hs_block) + count * item_size;
    /* A block that has grown this far usually goes on, and each copy would touch fresh pages. The spare room
     * is not worth running into a memory limit. */
    if (data && size > WORTH_MAPPING_EARLY && !env->memory_limit && is_mapped(HUGE_PAGE))
        size = HS_MAX(size, HUGE_PAGE);
    if (is_mapped(size))
        size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;

    struct hs_block *old = data ? (struct hs_block *)data - 1 : NULL;
    size_t old_size = old ? old->size : 0;
    if (old && size <= old_size)
        return data;
    size_t growth = size - old_size;
    uint64_t used = hs_count_memory(env, growth);
    if (env->memory_limit && used > env->memory_limit)
        return refuse(env, growth, HS_SHORT_OF_BUDGET);

    if (old)
        unlink_block(pool, old);
    if (is_mapped(old_size))
        hs_pager_forget(&env->pager, old);
    bool wants_huge_pages = size > SMALL_BLOCK && used > SMALL_JOB;
    struct hs_block *block = is_mapped(size) ? map_block(old, size, wants_huge_pages) : realloc(old, size);
    if (!block) {
        if (old)
            link_block(pool, old);
        return refuse(env, growth, HS_SHORT_OF_MEMORY);
    }
    block->size = size;
    link_block(pool, block);
    return block + 1;
}

void *hs_alloc(struct hs_pool *pool, size_t count, size_t item_size)
{
    struct hs_block *data = hs_realloc(pool, NULL, count, item_size);
    if (data && !is_mapped(data[-1].size))
        memset(data, 0, count * item_size);
    return data;
}

void hs_expect_writes(struct hs_pool *pool, void *data, size_t first, size_t count, size_t item_size)
{
    struct hs_block *block = data ? (struct hs_block *)data - 1 : NULL;
    if (!block || !is_mapped(block->size))
        return;
    size_t from = sizeof *block + first * item_size;
    size_t to = HS_MIN(from + count * item_size, block->size);
    hs_pager_request(&pool->env->pager, (struct hs_pager_request){(char *)block, from, to});
}

static void release(struct hs_env *env, struct hs_block *block)
{
    hs_count_memory(env, -(uint64_t)block->size);
    if (is_mapped(block->size)) {
        hs_pager_forget(&env->pager, block);
        munmap(block, block->size);
    } else {
        free(block);
    }
}

void hs_free(struct hs_pool *pool, void *data)
{
    if (!data)
        return;
    struct hs_block *block = (struct hs_block *)data - 1;
    unlink_block(pool, block);
    release(pool->env, block);
}

void hs_pool_clear(struct hs_pool *pool)
{
    struct hs_pool doomed = *pool; /* The pool itself may live in one of its blocks. */
    pool->blocks = NULL;
    for (struct hs_block *block = doomed.blocks, *next; block; block = next) {
        next = block->next;
        release(doomed.env, block);
    }
}

void hs_pool_adopt(struct hs_pool *pool, struct hs_pool *from)
{
    for (struct hs_block *block = from->blocks, *next; block; block = next) {
        next = block->next;
        link_block(pool, block);
    }
    from->blocks = NULL;
}
