/* Bytes put together piece by piece. A failure sticks, so a run of appends needs one check at its end. */
#ifndef HS_BASE_BUFFER_H
#define HS_BASE_BUFFER_H

#include <stdarg.h>

#include "base/array.h"
#include "base/bytes.h"

struct hs_buffer {
    struct hs_pool *pool;
    hs_u8_array bytes;
    hs_status status;
};

static inline struct hs_buffer hs_buffer_new(struct hs_pool *pool)
{
    return (struct hs_buffer){.pool = pool};
}

/* Empties the buffer for reuse, and returns it. */
static inline struct hs_buffer *hs_buffer_reset(struct hs_buffer *buffer)
{
    buffer->bytes.count = 0;
    buffer->status = HS_OK;
    return buffer;
}

/* Never absent. Borrowed until the next change. */
static inline struct hs_bytes hs_buffer_bytes(const struct hs_buffer *buffer)
{
    return buffer->bytes.count ? hs_bytes_at(buffer->bytes.at, buffer->bytes.count) : hs_text("");
}

/* Inline, because the pieces of a row are so short that a call would cost more than the copy. */
static inline void hs_buffer_add(struct hs_buffer *buffer, struct hs_bytes bytes)
{
    hs_u8_array *held = &buffer->bytes;
    if (buffer->status != HS_OK || !bytes.size)
        return;
    if (HS_LIKELY(bytes.size <= held->capacity - held->count)) {
        memcpy(held->at + held->count, bytes.data, bytes.size);
        held->count += (uint32_t)bytes.size;
    } else {
        buffer->status = HS_APPEND(buffer->pool, held, bytes.data, bytes.size);
    }
}

void hs_buffer_add_text(struct hs_buffer *buffer, const char *text);
void hs_buffer_add_repeated(struct hs_buffer *buffer, char c, size_t count);
void hs_buffer_add_integer(struct hs_buffer *buffer, int64_t value);
void hs_buffer_add_hex(struct hs_buffer *buffer, struct hs_bytes bytes);
void hs_buffer_format(struct hs_buffer *buffer, const char *format, ...) HS_PRINTF(2, 3);
void hs_buffer_vformat(struct hs_buffer *buffer, const char *format, va_list values) HS_PRINTF(2, 0);

static inline void hs_buffer_add_char(struct hs_buffer *buffer, char c)
{
    if (HS_LIKELY(buffer->status == HS_OK))
        buffer->status = HS_PUSH(buffer->pool, &buffer->bytes, (uint8_t)c);
}

/* The contents with a NUL after them, or "" after a failure. Borrowed until the next change. */
const char *hs_buffer_string(struct hs_buffer *buffer);

#endif
