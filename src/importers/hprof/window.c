#include "importers/hprof/window.h"

#include <string.h>

#include "base/file.h"

hs_status hs_window_open(struct hs_window *window, struct hs_pool *pool, int fd, uint64_t start,
                         uint64_t size, unsigned passes)
{
    *window = (struct hs_window){pool->env,      fd,
                                 start + size,   .journey = passes * size,
                                 .start = start, .bytes = hs_realloc(pool, NULL, HS_WINDOW_SIZE, 1)};
    return window->bytes ? HS_OK : HS_NOMEM;
}

hs_status hs_window_open_beside(struct hs_window *window, const struct hs_window *other, struct hs_pool *pool)
{
    return hs_window_open(window, pool, other->fd, 0, other->end, 0);
}

void hs_window_slide(struct hs_window *window, uint64_t offset)
{
    window->usable = HS_WINDOW_SIZE - HS_WINDOW_REACH;
    if (offset < window->horizon)
        window->usable = HS_MIN(window->usable, window->horizon - offset + HS_WINDOW_REACH);
    const size_t filled = (size_t)window->usable + HS_WINDOW_REACH;
    size_t size = offset < window->end ? (size_t)HS_MIN(window->end - offset, filled) : 0;
    window->travelled += offset > window->start ? offset - window->start : 0;
    window->start = offset;
    if (window->failure == HS_OK)
        window->failure = window->journey
                              ? hs_progress(window->env, HS_STAGE_BUILD,
                                            HS_MIN(window->travelled, window->journey), window->journey)
                              : hs_check_cancelled(window->env);
    if (window->failure == HS_OK)
        window->failure = hs_read_status(window->env, hs_read_at(window->fd, offset, window->bytes, size));
    size = window->failure == HS_OK ? size : 0;
    memset(window->bytes + size, 0, filled - size);
}

void hs_window_copy(struct hs_window *window, uint64_t offset, uint8_t *out, size_t size)
{
    for (size_t done = 0, part = 0; done < size; done += part) {
        const uint8_t *at = hs_window_at(window, offset + done);
        part = HS_MIN(size - done, (size_t)(window->bytes + window->usable + HS_WINDOW_REACH - at));
        memcpy(out + done, at, part);
    }
}
