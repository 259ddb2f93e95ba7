#include "base/pager.h"

#include <string.h>
#include <sys/mman.h>

/* madvise wants the start of a page, and the alignment suits every usual size. Requests take turns by steps.
 */
enum { ALIGNMENT = 64 << 10, STEP = 256 << 10, WORTH_A_THREAD = 128 << 10 };

static void populate(char *start, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    madvise(start, size, MADV_POPULATE_WRITE);
#else
    (void)start;
    (void)size;
#endif
}

/* The lock is held around it. */
static void take_step(struct hs_pager *pager, struct hs_pager_request *request)
{
    char *start = request->mapping + request->from;
    const size_t size = HS_MIN(request->to - request->from, STEP);
    request->from += size;
    pager->busy_mapping = request->mapping;
    pthread_mutex_unlock(&pager->lock);
    populate(start, size);
    pthread_mutex_lock(&pager->lock);
    pager->busy_mapping = NULL;
    pthread_cond_broadcast(&pager->changed);
}

static void *serve_requests(void *argument)
{
    struct hs_pager *pager = argument;
    pthread_mutex_lock(&pager->lock);
    for (unsigned turn = 0, idle_turns = 0; pager->is_open; turn++) {
        struct hs_pager_request *request = &pager->requests[turn % HS_MOST_PAGER_REQUESTS];
        if (request->from < request->to) {
            take_step(pager, request);
            idle_turns = 0;
        } else if (++idle_turns == HS_MOST_PAGER_REQUESTS) {
            pthread_cond_wait(&pager->changed, &pager->lock);
            idle_turns = 0;
        }
    }
    pthread_mutex_unlock(&pager->lock);
    return NULL;
}

void hs_pager_open(struct hs_pager *pager)
{
    pager->is_open = true;
}

void hs_pager_close(struct hs_pager *pager)
{
    pthread_mutex_lock(&pager->lock);
    memset(pager->requests, 0, sizeof pager->requests);
    pager->is_open = false;
    pthread_cond_broadcast(&pager->changed);
    pthread_mutex_unlock(&pager->lock);
    if (pager->has_thread)
        pthread_join(pager->thread, NULL);
    pager->has_thread = false;
}

/* The mapping's request, or else one that is done. NULL if there is neither. */
static struct hs_pager_request *place_for(struct hs_pager *pager, const void *mapping)
{
    struct hs_pager_request *done = NULL;
    for (unsigned i = 0; i < HS_MOST_PAGER_REQUESTS; i++) {
        struct hs_pager_request *request = &pager->requests[i];
        if (request->mapping == mapping)
            return request;
        if (request->from == request->to)
            done = request;
    }
    return done;
}

void hs_pager_request(struct hs_pager *pager, struct hs_pager_request request)
{
    if (!pager->is_open || request.from >= request.to)
        return;
    if (!pager->has_thread && request.to - request.from >= WORTH_A_THREAD)
        pager->has_thread = hs_start_thread(&pager->thread, HS_SHALLOW_STACK, serve_requests, pager);
    request.from -= request.from % ALIGNMENT;
    pthread_mutex_lock(&pager->lock);
    struct hs_pager_request *place = place_for(pager, request.mapping);
    if (place)
        *place = request;
    pthread_cond_broadcast(&pager->changed);
    pthread_mutex_unlock(&pager->lock);
}

void hs_pager_forget(struct hs_pager *pager, const void *mapping)
{
    pthread_mutex_lock(&pager->lock);
    struct hs_pager_request *place = place_for(pager, mapping);
    if (place)
        *place = (struct hs_pager_request){0};
    while (pager->busy_mapping == mapping)
        pthread_cond_wait(&pager->changed, &pager->lock);
    pthread_mutex_unlock(&pager->lock);
}
