#include "importers/hprof/window.h"

#include <string.h>

#include "base/file.h"

void hs_window_slide(struct hs_window *window, uint64_t offset)
{
    size_t size = offset < window->end ? (size_t)HS_MIN(window->end - offset, HS_WINDOW_SIZE) : 0;
    window->travelled += offset > window->start ? offset - window->start : 0;
    window->start = offset;
    if (window->failure == HS_OK)
        window->failure = hs_progress(window->env, HS_STAGE_BUILD, HS_MIN(window->travelled, window->journey),
                                      window->journey);
    if (window->failure == HS_OK)
        window->failure = hs_read_status(window->env, hs_read_at(window->fd, offset, window->bytes, size));
    size = window->failure == HS_OK ? size : 0;
    memset(window->bytes + size, 0, HS_WINDOW_SIZE - size);
}

void hs_window_copy(struct hs_window *window, uint64_t offset, uint8_t *out, size_t size)
{
    for (size_t done = 0, part = 0; done < size; done += part) {
        const uint8_t *at = hs_window_at(window, offset + done);
        part = HS_MIN(size - done, (size_t)(window->bytes + HS_WINDOW_SIZE - at));
        memcpy(out + done, at, part);
    }
}
