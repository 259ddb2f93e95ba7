/* Threads that the library starts for its own work. */
#ifndef HS_BASE_THREADS_H
#define HS_BASE_THREADS_H

#include <pthread.h>
#include <signal.h>

#include "base/common.h"

/* A stack counts against a limit on data, whether it is used or not. Our own code does not recurse. */
enum { HS_SHALLOW_STACK = 1 << 20, HS_DEEP_STACK = 8 << 20 };

/* False if no thread can be had. */
static inline bool hs_start_thread(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *argument)
{
    /* The new thread inherits the mask, which keeps the host program's signal handlers off it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    bool is_started = pthread_attr_init(&attributes) == 0;
    if (is_started) {
        pthread_attr_setstacksize(&attributes, stack_size);
        is_started = pthread_create(thread, &attributes, run, argument) == 0;
        pthread_attr_destroy(&attributes);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_started;
}

#endif
