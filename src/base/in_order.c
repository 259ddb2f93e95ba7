#include "base/in_order.h"

struct prepared {
    struct hs_worker *worker; /* NULL in a free place. */
    hs_status status;
};

struct turns {
    struct hs_env *env;
    struct hs_stages stages;
    void *context;
    atomic_uint started;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    uint32_t next;
    hs_status status;
    struct prepared waiting[HS_MOST_THREADS]; /* By item, wrapping around: a worker has one at a time. */
};

/* Commits the items of waiting workers too, so that no turn waits for a thread to wake. The lock is held
 * around it. */
static void commit_prepared(struct turns *turns)
{
    for (struct prepared *next; (next = &turns->waiting[turns->next % HS_MOST_THREADS])->worker;) {
        if (turns->status == HS_OK && next->status != HS_OK)
            turns->status = hs_fail_like(turns->env, &next->worker->env, next->status);
        if (turns->status == HS_OK) {
            pthread_mutex_unlock(&turns->lock);
            hs_status status = turns->stages.commit(turns->context, turns->next, next->worker->state);
            pthread_mutex_lock(&turns->lock);
            turns->status = status;
        }
        next->worker = NULL;
        turns->next++;
        pthread_cond_broadcast(&turns->changed);
    }
}

/* Items are numbered here, because a cancelled loop skips some of its own and others would wait for those. */
static hs_status run_stages(void *context, uint32_t unused_item, struct hs_worker *worker)
{
    (void)unused_item;
    struct turns *turns = context;
    const uint32_t item = atomic_fetch_add(&turns->started, 1);
    hs_status status = turns->stages.prepare(turns->context, item, worker);
    pthread_mutex_lock(&turns->lock);
    turns->waiting[item % HS_MOST_THREADS] = (struct prepared){worker, status};
    if (item == turns->next)
        commit_prepared(turns);
    while (turns->next <= item)
        pthread_cond_wait(&turns->changed, &turns->lock);
    status = turns->status == HS_OK ? HS_OK : hs_fail_like(&worker->env, turns->env, turns->status);
    pthread_mutex_unlock(&turns->lock);
    return status == HS_OK ? turns->stages.finish(turns->context, item, worker) : status;
}

hs_status hs_parallel_in_order(struct hs_pool *pool, uint32_t count, struct hs_stages stages, void *context)
{
    struct turns turns = {pool->env, stages, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    return hs_parallel_for(pool, count, run_stages, &turns);
}
