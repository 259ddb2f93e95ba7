#include "importers/content.h"

#include <errno.h>

#include "base/file.h"

enum { MEMORY_BUDGET = 4 << 20, WINDOW_SIZE = 64 << 10, LARGEST_PART_MIB = 1024 };

hs_status hs_content_move_to_file(struct hs_content *content)
{
    if (content->fd >= 0)
        return HS_OK;
    HS_TRY(hs_spool_append(&content->spool, hs_bytes_at(content->window.at, content->window.count)));
    content->fd = content->spool.overflow_fd;
    hs_free(content->spool.pool, content->window.at);
    content->window = (hs_u8_array){0};
    return HS_OK;
}

hs_status hs_content_add(struct hs_content *content, struct hs_bytes bytes)
{
    struct hs_pool *pool = content->spool.pool;
    content->size += bytes.size;
    if (content->size <= hs_memory_budget(pool->env, MEMORY_BUDGET))
        return HS_APPEND(pool, &content->window, bytes.data, bytes.size);
    HS_TRY(hs_content_move_to_file(content));
    return hs_spool_append(&content->spool, bytes);
}

static int fill_window(struct hs_content *content, uint64_t offset, uint64_t size)
{
    struct hs_pool *pool = content->spool.pool;
    content->furthest_offset = HS_MAX(content->furthest_offset, offset);
    if (hs_progress(pool->env, HS_STAGE_BUILD, content->furthest_offset, content->size) != HS_OK)
        return ECANCELED;
    if (size > (uint64_t)LARGEST_PART_MIB << 20)
        return EFBIG;
    if (HS_RESERVE(pool, &content->window, size) != HS_OK)
        return ENOMEM;
    int error = hs_read_at(content->fd, content->start + offset, content->window.at, (size_t)size);
    content->window_offset = offset;
    content->window.count = error ? 0 : (uint32_t)size;
    return error;
}

struct hs_bytes hs_content_slide(struct hs_content *content, uint64_t offset, uint64_t size)
{
    if (offset >= content->size || content->error)
        return hs_text("");
    if (offset < content->window_offset || content->window_offset + content->window.count < content->size) {
        content->window.count = 0;
        content->error =
            fill_window(content, offset, HS_MIN(HS_MAX(size, WINDOW_SIZE), content->size - offset));
    }
    return content->error ? hs_text("")
                          : hs_skip(hs_bytes_at(content->window.at, content->window.count),
                                    (size_t)(offset - content->window_offset));
}

hs_status hs_content_status(const struct hs_content *content, hs_status status)
{
    struct hs_env *env = content->spool.pool->env;
    if (content->error == ECANCELED)
        return HS_CANCELLED;
    if (content->error == EFBIG)
        return hs_fail(env, HS_LIMIT, "a line or record of the profile is past the limit of %d MiB",
                       LARGEST_PART_MIB);
    return content->error ? hs_read_status(env, content->error) : status;
}

void hs_content_close(struct hs_content *content)
{
    hs_spool_close(&content->spool);
}
