#include "base/pipeline.h"

/* Prepares the next item if its slot is free, or else waits for `change`. The lock is held around it. */
static void work_or_wait(struct hs_pipeline *pipeline, pthread_cond_t *change)
{
    const uint32_t item = pipeline->unclaimed;
    if (item >= pipeline->count || item - pipeline->in_use >= pipeline->slots) {
        pthread_cond_wait(change, &pipeline->lock);
        return;
    }
    pipeline->unclaimed++;
    pthread_mutex_unlock(&pipeline->lock);
    pipeline->prepare(pipeline->context, item);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->ready[item % pipeline->slots] = item + 1;
    pthread_cond_signal(&pipeline->item_prepared);
}

static void *prepare_all(void *argument)
{
    struct hs_pipeline *pipeline = argument;
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->unclaimed < pipeline->count)
        work_or_wait(pipeline, &pipeline->slot_freed);
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

void hs_pipeline_start(struct hs_pipeline *pipeline, unsigned threads, uint32_t count, uint32_t slots,
                       hs_prepare_fn *prepare, void *context)
{
    *pipeline = (struct hs_pipeline){prepare,
                                     context,
                                     slots,
                                     .lock = PTHREAD_MUTEX_INITIALIZER,
                                     .slot_freed = PTHREAD_COND_INITIALIZER,
                                     .item_prepared = PTHREAD_COND_INITIALIZER,
                                     .count = count};
    while (pipeline->thread_count + 1 < HS_MIN(threads, HS_MIN(count, slots)) &&
           hs_start_thread(&pipeline->threads[pipeline->thread_count], HS_DEEP_STACK, prepare_all, pipeline))
        pipeline->thread_count++;
}

void hs_pipeline_take(struct hs_pipeline *pipeline, uint32_t item)
{
    pthread_mutex_lock(&pipeline->lock);
    pipeline->in_use = item;
    pthread_cond_signal(&pipeline->slot_freed);
    while (pipeline->ready[item % pipeline->slots] != item + 1)
        work_or_wait(pipeline, &pipeline->item_prepared);
    pthread_mutex_unlock(&pipeline->lock);
}

void hs_pipeline_stop(struct hs_pipeline *pipeline)
{
    if (!pipeline->thread_count)
        return;
    pthread_mutex_lock(&pipeline->lock);
    pipeline->count = 0;
    pthread_cond_broadcast(&pipeline->slot_freed);
    pthread_mutex_unlock(&pipeline->lock);
    while (pipeline->thread_count)
        pthread_join(pipeline->threads[--pipeline->thread_count], NULL);
}
