/* The monotonic clock, for timings and deadlines. */
#ifndef HOST_CLOCK_H
#define HOST_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)

/* Nanoseconds since some fixed moment. */
static inline int64_t clock_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * NANOSECONDS_PER_MILLISECOND + now.tv_nsec;
}

#endif
