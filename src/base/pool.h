/* The one allocator. A pool owns its blocks and frees them together, so no structure needs a destructor
 * and no error path leaks. Every byte is counted against the handle's limit. A pool serves one thread at a
 * time; pools of one handle may serve different threads. */
#ifndef HS_BASE_POOL_H
#define HS_BASE_POOL_H

#include "base/env.h"

struct hs_pool {
    struct hs_env *env;
    struct hs_block *blocks;
};

static inline struct hs_pool hs_pool_new(struct hs_env *env)
{
    return (struct hs_pool){.env = env};
}

/* Room for `count` items, all zero. NULL if it is refused. */
void *hs_alloc(struct hs_pool *pool, size_t count, size_t item_size);

/* Like realloc: `data` may be NULL, new bytes are not zeroed, and a refusal leaves `data` as it was. */
void *hs_realloc(struct hs_pool *pool, void *data, size_t count, size_t item_size);

/* Says that these items of a block will soon be written, for the pager. They may reach past its end. */
void hs_expect_writes(struct hs_pool *pool, void *data, size_t first, size_t count, size_t item_size);

/* Frees one block early. NULL is allowed. */
void hs_free(struct hs_pool *pool, void *data);

/* Lets `size` bytes that no pool owns, such as part of a mapped file, pass for a block: hs_realloc copies
 * them, and hs_free leaves them. It writes only the HS_BLOCK_HEADER bytes before `data`, which can move with
 * it. */
enum { HS_BLOCK_HEADER = 64 };
void hs_head_borrowed_block(void *data, size_t size);

/* Frees every block. The pool can be used again. */
void hs_pool_clear(struct hs_pool *pool);

/* Moves every block of `from` to `pool`: how a result is published once it is complete. */
void hs_pool_adopt(struct hs_pool *pool, struct hs_pool *from);

#endif
