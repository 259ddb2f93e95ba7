/* Threads that the library starts for its own work. */
#ifndef HS_BASE_THREADS_H
#define HS_BASE_THREADS_H

#include <pthread.h>
#include <signal.h>

#include "base/common.h"

/* False if no thread can be had. */
static inline bool hs_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    /* The new thread inherits the mask, which keeps the host program's signal handlers off it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool is_started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_started;
}

#endif
