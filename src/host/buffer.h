/* A growing run of bytes, and the shell's allocation. Unlike the library, the shell ends with a message
 * when it runs out of memory, so nothing here can fail. */
#ifndef HOST_BUFFER_H
#define HOST_BUFFER_H

#include "host/memory.h"

#include <stdarg.h>
#include <string.h>

/* All zeros is an empty buffer. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);
void buffer_free(struct buffer *buffer);

/* Returns room for `extra` bytes after the contents. The caller adds what it uses to `size`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->size < extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size == 0)
        return;
    memcpy(buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

static inline void buffer_append_char(struct buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

static inline void buffer_append_string(struct buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string));
}

void buffer_append_repeated(struct buffer *buffer, char c, size_t count);
void buffer_append_integer(struct buffer *buffer, int64_t value);
void buffer_append_hex(struct buffer *buffer, const void *data, size_t size);
void buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_vprintf(struct buffer *buffer, const char *format, va_list values)
    __attribute__((format(printf, 2, 0)));

/* The contents with a NUL after them. Borrowed until the buffer next changes. */
char *buffer_string(struct buffer *buffer);

#endif
