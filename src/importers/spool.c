#include "importers/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

enum {
    MEMORY_BUDGET = 32 << 20,
    WORTH_A_READ = 16 << 10, /* Smaller parts are quicker to copy than to read again. */
};

hs_status hs_spool_use_file(struct hs_spool *spool, int fd, uint64_t start)
{
    spool->input_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    spool->input_start = start;
    return spool->input_fd < 0 ? hs_fail_io(spool->pool->env, "cannot read", errno) : HS_OK;
}

static hs_status open_overflow(struct hs_spool *spool)
{
    const char *directory = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/heapsql-XXXXXX", directory && *directory ? directory : "/tmp");
    spool->overflow_fd = mkostemp(path, O_CLOEXEC);
    if (spool->overflow_fd < 0)
        return hs_fail_io(spool->pool->env, "cannot create a temporary file (set TMPDIR)", errno);
    unlink(path);
    return HS_OK;
}

hs_status hs_spool_append(struct hs_spool *spool, struct hs_bytes bytes)
{
    if (spool->overflow_fd < 0)
        HS_TRY(open_overflow(spool));
    spool->overflow_size += bytes.size;
    while (bytes.size) {
        ssize_t written = write(spool->overflow_fd, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return hs_fail_io(spool->pool->env, "cannot write a temporary file (set TMPDIR)", errno);
        bytes = hs_skip(bytes, written < 0 ? 0 : (size_t)written);
    }
    return HS_OK;
}

hs_status hs_spool_keep(struct hs_spool *spool, struct hs_bytes bytes, uint64_t input_offset,
                        struct hs_spooled *out)
{
    *out = (struct hs_spooled){.size = (uint32_t)bytes.size, .fd = -1};
    bool has_room = spool->memory_size + bytes.size <= hs_memory_budget(spool->pool->env, MEMORY_BUDGET);
    bool in_file = spool->input_fd >= 0 && input_offset != HS_NOT_IN_FILE;
    if (in_file && (bytes.size >= WORTH_A_READ || !has_room)) {
        out->fd = spool->input_fd;
        out->offset = spool->input_start + input_offset;
        return HS_OK;
    }
    if (!has_room) {
        out->offset = spool->overflow_size;
        HS_TRY(hs_spool_append(spool, bytes));
        out->fd = spool->overflow_fd;
        return HS_OK;
    }
    spool->memory_size += bytes.size;
    out->data = hs_arena_copy(spool->pool, &spool->memory, bytes);
    return out->data ? HS_OK : HS_NOMEM;
}

int hs_spool_read(const struct hs_spooled *spooled, struct hs_pool *pool, hs_u8_array *buffer,
                  struct hs_bytes *out)
{
    if (spooled->fd < 0) {
        *out = hs_bytes_at(spooled->data, spooled->size);
        return 0;
    }
    if (HS_RESERVE(pool, buffer, spooled->size + 1) != HS_OK)
        return ENOMEM;
    *out = hs_bytes_at(buffer->at, spooled->size);
    return hs_read_at(spooled->fd, spooled->offset, buffer->at, spooled->size);
}

void hs_spool_close(struct hs_spool *spool)
{
    if (spool->input_fd >= 0)
        close(spool->input_fd);
    if (spool->overflow_fd >= 0)
        close(spool->overflow_fd);
    spool->input_fd = spool->overflow_fd = -1;
}
