/* Takes the page faults of fresh memory on another thread, ahead of the thread that fills it. They would be
 * up to half of its time. No byte changes, so a request that is dropped or fails costs only time. */
#ifndef HS_BASE_PAGER_H
#define HS_BASE_PAGER_H

#include "base/threads.h"

enum { HS_MOST_PAGER_REQUESTS = 8 };

/* Bytes `from` up to `to` of a mapping. It is done when they meet. */
struct hs_pager_request {
    char *mapping;
    size_t from, to;
};

struct hs_pager {
    /* Only the thread that opens the pager uses these. */
    bool has_thread;
    pthread_t thread;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    struct hs_pager_request requests[HS_MOST_PAGER_REQUESTS];
    const char *busy_mapping;
    bool is_open; /* The thread that opens the pager needs the lock only to close it. */
};

static inline struct hs_pager hs_pager_new(void)
{
    return (struct hs_pager){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

/* Requests count only between these calls. Closing drops those that wait, and ends the thread. */
void hs_pager_open(struct hs_pager *pager);
void hs_pager_close(struct hs_pager *pager);

/* Replaces any earlier request for the mapping. Only for the thread that opened the pager. */
void hs_pager_request(struct hs_pager *pager, struct hs_pager_request request);

/* Any thread calls this before it moves or unmaps a mapping. */
void hs_pager_forget(struct hs_pager *pager, const void *mapping);

#endif
