/* Reads a file through a small buffer that slides along it, so that the arrays of a dump are never in memory.
 * A read cannot fail: after an error it gives zeros, and `failure` says why. */
#ifndef HS_IMPORTERS_HPROF_WINDOW_H
#define HS_IMPORTERS_HPROF_WINDOW_H

#include "base/env.h"

enum { HS_WINDOW_SIZE = 128 << 10, HS_WINDOW_REACH = 128 };

struct hs_window {
    struct hs_env *env;
    int fd;
    uint64_t start;              /* Where `bytes` are from. */
    uint64_t end;                /* Of the input. Zeros follow it. */
    uint64_t travelled, journey; /* For progress: how far it has slid forwards, and will in all. */
    hs_status failure;
    uint8_t *bytes; /* HS_WINDOW_SIZE of them. */
};

void hs_window_slide(struct hs_window *window, uint64_t offset);

/* HS_WINDOW_REACH bytes, until the next call. */
static inline const uint8_t *hs_window_at(struct hs_window *window, uint64_t offset)
{
    if (!HS_LIKELY(offset - window->start <= HS_WINDOW_SIZE - HS_WINDOW_REACH))
        hs_window_slide(window, offset);
    return window->bytes + (offset - window->start);
}

void hs_window_copy(struct hs_window *window, uint64_t offset, uint8_t *out, size_t size);

#endif
