/* Reads a file through a small buffer that slides along it, so that the arrays of a dump are never in memory.
 * A read cannot fail: after an error it gives zeros, and `failure` says why. */
#ifndef HS_IMPORTERS_HPROF_WINDOW_H
#define HS_IMPORTERS_HPROF_WINDOW_H

#include "base/pool.h"

enum { HS_WINDOW_SIZE = 128 << 10, HS_WINDOW_REACH = 128 };

struct hs_window {
    struct hs_env *env;
    int fd;
    uint64_t end;                /* Of the input. Zeros follow it. */
    uint64_t travelled, journey; /* For progress: how far it has slid forwards, and will in all. */
    uint64_t start;              /* Where `bytes` are from. */
    uint64_t usable;             /* How many of them have HS_WINDOW_REACH from there on. */
    uint64_t horizon;            /* Little is wanted past this offset, so reads from before it stop there. */
    hs_status failure;
    uint8_t *bytes; /* HS_WINDOW_SIZE of them. */
};

/* On the `size` bytes at `start` in a file, which will be read `passes` times. */
hs_status hs_window_open(struct hs_window *window, struct hs_pool *pool, int fd, uint64_t start,
                         uint64_t size, unsigned passes);

/* Another window on the same input, for the thread of `pool`. It reports no progress. */
hs_status hs_window_open_beside(struct hs_window *window, const struct hs_window *other,
                                struct hs_pool *pool);

void hs_window_slide(struct hs_window *window, uint64_t offset);

static inline bool hs_window_has(const struct hs_window *window, uint64_t offset)
{
    return offset - window->start < window->usable;
}

/* HS_WINDOW_REACH bytes, until the next call. */
static inline const uint8_t *hs_window_at(struct hs_window *window, uint64_t offset)
{
    if (!HS_LIKELY(hs_window_has(window, offset)))
        hs_window_slide(window, offset);
    return window->bytes + (offset - window->start);
}

void hs_window_copy(struct hs_window *window, uint64_t offset, uint8_t *out, size_t size);

#endif
