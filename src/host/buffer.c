/* Growth of buffers, and the appends that are not worth inlining. */
#include "host/buffer.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t needed = buffer->size + extra;
    size_t doubled = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = allocated(realloc(buffer->data, buffer->capacity));
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_append_repeated(struct buffer *buffer, char c, size_t count)
{
    memset(buffer_reserve(buffer, count), c, count);
    buffer->size += count;
}

/* Most cells of a large result are integers, and printf would be most of the cost of writing them. */
void buffer_append_integer(struct buffer *buffer, int64_t value)
{
    char digits[sizeof "-9223372036854775808"];
    size_t start = sizeof digits;
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        digits[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0)
        digits[--start] = '-';
    buffer_append(buffer, digits + start, sizeof digits - start);
}

void buffer_append_hex(struct buffer *buffer, const void *data, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++) {
        buffer_append_char(buffer, digits[bytes[i] >> 4]);
        buffer_append_char(buffer, digits[bytes[i] & 0xf]);
    }
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    buffer_vprintf(buffer, format, values);
    va_end(values);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list values)
{
    char *text = NULL;
    int size = vasprintf(&text, format, values);
    buffer_append(buffer, allocated(size < 0 ? NULL : text), (size_t)size);
    free(text);
}

char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}
