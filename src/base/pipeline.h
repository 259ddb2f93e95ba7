/* Prepares numbered items on other threads, a few ahead of the thread that uses them in order. That thread
 * prepares one too rather than wait, so it also works where no other thread can be had. */
#ifndef HS_BASE_PIPELINE_H
#define HS_BASE_PIPELINE_H

#include "base/threads.h"

enum { HS_MOST_PIPELINE_SLOTS = 32 };

typedef void hs_prepare_fn(void *context, uint32_t item);

/* All zeros is one that was never started. */
struct hs_pipeline {
    hs_prepare_fn *prepare;
    void *context;
    uint32_t slots;
    pthread_t threads[HS_MOST_PIPELINE_SLOTS];
    unsigned thread_count;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t slot_freed, item_prepared;
    uint32_t count, in_use, unclaimed;
    uint32_t ready[HS_MOST_PIPELINE_SLOTS]; /* By slot: one more than its item, once that is prepared. */
};

/* At most `slots` items exist at once, so item n may be kept in slot n % slots. `threads` counts the caller.
 */
void hs_pipeline_start(struct hs_pipeline *pipeline, unsigned threads, uint32_t count, uint32_t slots,
                       hs_prepare_fn *prepare, void *context);

/* Returns once `item` is prepared. The slots of earlier items are reused from then on. */
void hs_pipeline_take(struct hs_pipeline *pipeline, uint32_t item);

/* Drops the items that have not been started, and waits for those that have. */
void hs_pipeline_stop(struct hs_pipeline *pipeline);

#endif
