/* The one way to use several cores: a loop whose items run side by side. Loops may nest, and together they
 * keep no more threads running than the handle may have. */
#ifndef HS_BASE_PARALLEL_H
#define HS_BASE_PARALLEL_H

#include "base/pool.h"

enum { HS_MOST_THREADS = 64 };

/* One of the threads of a loop. It shares the caller's budget and cancel flag, but has a message of its own.
 */
struct hs_worker {
    unsigned number; /* Below hs_thread_count. */
    struct hs_env env;
    struct hs_pool pool; /* It joins the caller's when the loop ends. */
    void *state;         /* The task's own, NULL before this worker's first item. */
};

typedef hs_status hs_task(void *context, uint32_t item, struct hs_worker *worker);

/* From 1 to HS_MOST_THREADS. */
unsigned hs_thread_count(struct hs_env *env);

/* Starts items in ascending order, on the calling thread, which is worker 0, and on any that are spare. After
 * a failure it starts no more, and gives that of the lowest item. Nothing may use `pool` meanwhile. */
hs_status hs_parallel_for(struct hs_pool *pool, uint32_t count, hs_task *task, void *context);

/* Rows to an item. It is a multiple of 64, so that no two items share a word of a set of bits. */
enum { HS_CHUNK_ROWS = 1 << 16 };

static inline uint32_t hs_chunk_count(uint32_t rows)
{
    return (uint32_t)(((uint64_t)rows + HS_CHUNK_ROWS - 1) / HS_CHUNK_ROWS);
}

static inline struct hs_range hs_chunk_rows(uint32_t chunk, uint32_t rows)
{
    uint64_t begin = (uint64_t)chunk * HS_CHUNK_ROWS;
    return (struct hs_range){(uint32_t)begin, (uint32_t)HS_MIN(begin + HS_CHUNK_ROWS, rows)};
}

/* Around a wait for another thread, so that a loop can have the core meanwhile. */
void hs_begin_waiting(struct hs_env *env);
void hs_end_waiting(struct hs_env *env);

#endif
