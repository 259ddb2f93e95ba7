#include "base/task.h"

#include <signal.h>

void hs_task_start(struct hs_task *task, void *(*work)(void *), void *argument)
{
    /* The new thread inherits the mask, which keeps the host program's signal handlers off it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    task->running = pthread_create(&task->thread, NULL, work, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!task->running)
        work(argument);
}

void hs_task_wait(struct hs_task *task)
{
    if (task->running)
        pthread_join(task->thread, NULL);
    task->running = false;
}
