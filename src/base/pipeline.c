#include "base/pipeline.h"

/* Prepares the next item if its slot is free, or else waits for a change. The lock is held around it. */
static void work_or_wait(struct hs_pipeline *pipeline)
{
    const uint32_t item = pipeline->unclaimed;
    if (item >= pipeline->count || item - pipeline->in_use >= pipeline->slots) {
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
        return;
    }
    pipeline->unclaimed++;
    pthread_mutex_unlock(&pipeline->lock);
    pipeline->prepare(pipeline->context, item);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->ready[item % pipeline->slots] = item + 1;
    pthread_cond_signal(&pipeline->changed);
}

static void *prepare_all(void *argument)
{
    struct hs_pipeline *pipeline = argument;
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->unclaimed < pipeline->count)
        work_or_wait(pipeline);
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

void hs_pipeline_start(struct hs_pipeline *pipeline, uint32_t count, uint32_t slots, hs_prepare_fn *prepare,
                       void *context)
{
    *pipeline = (struct hs_pipeline){
        prepare,       context, slots, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
        .count = count};
    pipeline->has_thread =
        count > 1 && hs_start_thread(&pipeline->thread, HS_DEEP_STACK, prepare_all, pipeline);
}

void hs_pipeline_take(struct hs_pipeline *pipeline, uint32_t item)
{
    pthread_mutex_lock(&pipeline->lock);
    pipeline->in_use = item;
    pthread_cond_signal(&pipeline->changed);
    while (pipeline->ready[item % pipeline->slots] != item + 1)
        work_or_wait(pipeline);
    pthread_mutex_unlock(&pipeline->lock);
}

void hs_pipeline_stop(struct hs_pipeline *pipeline)
{
    if (!pipeline->has_thread)
        return;
    pthread_mutex_lock(&pipeline->lock);
    pipeline->count = 0;
    pthread_cond_signal(&pipeline->changed);
    pthread_mutex_unlock(&pipeline->lock);
    pthread_join(pipeline->thread, NULL);
    pipeline->has_thread = false;
}
