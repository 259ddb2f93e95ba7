/* One piece of work on a second thread. Where no thread can be had, the work is done at once instead. */
#ifndef HS_BASE_TASK_H
#define HS_BASE_TASK_H

#include <pthread.h>

#include "base/common.h"

struct hs_task {
    pthread_t thread;
    bool running;
};

void hs_task_start(struct hs_task *task, void *(*work)(void *), void *argument);

/* Returns once the work is done. Does nothing if there is none. */
void hs_task_wait(struct hs_task *task);

#endif
