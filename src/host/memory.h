/* The front ends' memory. Unlike the library, they end with a message when it runs out, so the status of
 * these buffers needs no check. For the main thread only. */
#ifndef HOST_MEMORY_H
#define HOST_MEMORY_H

#include "base/buffer.h"

/* Returns `memory`, or ends the program if it is NULL. */
void *allocated(void *memory) __attribute__((returns_nonnull));

/* Ends the program if a call into src/base has run out of memory. */
void must(hs_status status);

/* A pool that never refuses. It is not cleared, so free each block. */
struct hs_pool *program_pool(void);

static inline struct hs_buffer new_buffer(void)
{
    return hs_buffer_new(program_pool());
}

struct hs_buffer formatted(const char *format, ...) HS_PRINTF(1, 2);

/* Leaves it empty and usable. One that is all zeros is allowed. */
void free_buffer(struct hs_buffer *buffer);

/* Room for `size` bytes after the contents. The caller adds what it uses to their count. */
void *room_in(struct hs_buffer *buffer, size_t size);

#endif
