/* Keeps parts of the input until they are needed, without holding a big input in memory. A part of a plain
 * file is read again from that file. Other parts stay in memory up to a budget, and past it go to a
 * temporary file that has no name. */
#ifndef HS_IMPORTERS_SPOOL_H
#define HS_IMPORTERS_SPOOL_H

#include "base/arena.h"
#include "base/array.h"

#define HS_NOT_IN_FILE UINT64_MAX

struct hs_spool {
    struct hs_pool *pool;
    struct hs_arena memory;
    size_t memory_size;
    int input_fd; /* -1 unless the input is a regular file. */
    uint64_t input_start;
    int overflow_fd;
    uint64_t overflow_size;
};

struct hs_spooled {
    union {
        const uint8_t *data;
        uint64_t offset;
    };
    uint32_t size;
    int fd; /* -1 if it is in memory. */
};

static inline struct hs_spool hs_spool_new(struct hs_pool *pool)
{
    return (struct hs_spool){.pool = pool, .input_fd = -1, .overflow_fd = -1};
}

/* `most`, or less under a tight memory limit. */
static inline uint64_t hs_memory_budget(const struct hs_env *env, uint64_t most)
{
    return env->memory_limit ? HS_MIN(env->memory_limit / 8, most) : most;
}

/* Says that the input is this regular file from `start` on. The spool takes its own descriptor. */
hs_status hs_spool_use_file(struct hs_spool *spool, int fd, uint64_t start);

/* Adds to the end of the temporary file, whatever the budget. */
hs_status hs_spool_append(struct hs_spool *spool, struct hs_bytes bytes);

/* `input_offset` is where the bytes lie in the input as it was read, or HS_NOT_IN_FILE. */
hs_status hs_spool_keep(struct hs_spool *spool, struct hs_bytes bytes, uint64_t input_offset,
                        struct hs_spooled *out);

/* Gives the bytes back, in `buffer` if they are not in memory. Returns as hs_read_at does. It records no
 * message, so any thread may call it. */
int hs_spool_read(const struct hs_spooled *spooled, struct hs_pool *pool, hs_u8_array *buffer,
                  struct hs_bytes *out);

/* Closes the files. It may be called again. */
void hs_spool_close(struct hs_spool *spool);

#endif
