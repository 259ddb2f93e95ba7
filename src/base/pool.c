/* Large blocks are mapped directly (mappings.h): they grow without a copy, and go back to the system when
 * freed. */
#include "base/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/mappings.h"

struct hs_block {
    alignas(max_align_t) struct hs_block *previous;
    struct hs_block *next;
    size_t size; /* With this header. */
    int fd;      /* This and the next are those of its mapping. */
    bool is_in_file;
    bool is_borrowed;
};

_Static_assert(sizeof(struct hs_block) <= HS_BLOCK_HEADER, "a borrowed block has room for its header");

enum { HUGE_PAGE = 2 << 20, WORTH_MAPPING_EARLY = 128 << 10 };

static bool is_mapped(size_t size)
{
#ifdef __SANITIZE_ADDRESS__ /* It only watches blocks from malloc. */
    (void)size;
    return false;
#else
    return size > HUGE_PAGE / 2;
#endif
}

static struct hs_mapping_state mapping_of(const struct hs_block *block)
{
    return (struct hs_mapping_state){block->size, block->fd, block->is_in_file};
}

static struct hs_block *map_block(struct hs_env *env, struct hs_block *old, size_t size)
{
    bool remaps = old && is_mapped(old->size);
    struct hs_mapping_state state = remaps ? mapping_of(old) : (struct hs_mapping_state){.fd = -1};
    struct hs_block *block = hs_map_memory(env, remaps ? old : NULL, &state, size);
    if (!block)
        return NULL;
    if (old && !remaps) {
        memcpy(block, old, old->size);
        free(old);
    }
    *block = (struct hs_block){.size = size, .fd = state.fd, .is_in_file = state.is_in_file};
    return block;
}

static struct hs_block *allocate_block(struct hs_env *env, struct hs_block *old, size_t size)
{
    struct hs_block *block = realloc(old, size);
    if (block)
        *block = (struct hs_block){.size = size};
    else
        hs_fail_short(env, HS_SHORT_OF_MEMORY);
    return block;
}

void hs_head_borrowed_block(void *data, size_t size)
{
    memset((char *)data - HS_BLOCK_HEADER, 0, HS_BLOCK_HEADER);
    struct hs_block *block = (struct hs_block *)data - 1;
    block->size = sizeof *block + size;
    block->is_borrowed = true;
}

static bool is_borrowed(const void *data)
{
    return data && ((const struct hs_block *)data)[-1].is_borrowed;
}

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

static void *resize(struct hs_pool *pool, void *data, size_t count, size_t item_size)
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
    struct hs_block *block = is_mapped(size) ? map_block(env, old, size) : allocate_block(env, old, size);
    if (block || old)
        link_block(pool, block ? block : old);
    if (!block)
        hs_count_memory(env, -(uint64_t)growth);
    return block ? block + 1 : NULL;
}

void *hs_realloc(struct hs_pool *pool, void *data, size_t count, size_t item_size)
{
    if (!is_borrowed(data))
        return resize(pool, data, count, item_size);
    void *copy = resize(pool, NULL, count, item_size);
    size_t size = ((const struct hs_block *)data)[-1].size - sizeof(struct hs_block);
    return copy ? memcpy(copy, data, HS_MIN(size, count * item_size)) : NULL;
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
    if (!block || block->is_borrowed || !is_mapped(block->size))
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
        hs_unmap_memory(block, mapping_of(block));
    } else {
        free(block);
    }
}

void hs_free(struct hs_pool *pool, void *data)
{
    if (!data || is_borrowed(data))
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
