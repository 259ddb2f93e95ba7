#include "base/buffer.h"

#include <stdio.h>

void hs_buffer_add_text(struct hs_buffer *buffer, const char *text)
{
    hs_buffer_add(buffer, hs_text(text));
}

/* Whether there is room for `extra` more bytes. */
static inline bool reserve(struct hs_buffer *buffer, size_t extra)
{
    if (buffer->status == HS_OK)
        buffer->status = HS_RESERVE(buffer->pool, &buffer->bytes, extra);
    return buffer->status == HS_OK;
}

void hs_buffer_add_repeated(struct hs_buffer *buffer, char c, size_t count)
{
    if (!count || !reserve(buffer, count))
        return;
    memset(buffer->bytes.at + buffer->bytes.count, c, count);
    buffer->bytes.count += (uint32_t)count;
}

/* Most cells of a large result are integers, and printf would be most of the cost of writing them. */
void hs_buffer_add_integer(struct hs_buffer *buffer, int64_t value)
{
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    uint32_t count = 1;
    for (uint64_t power = 10; power <= rest; power *= 10)
        count++;
    if (value < 0)
        hs_buffer_add_char(buffer, '-');
    if (!reserve(buffer, count))
        return;
    uint8_t *first = buffer->bytes.at + buffer->bytes.count;
    for (uint8_t *end = first + count; end > first; rest /= 10)
        *--end = (uint8_t)('0' + rest % 10);
    buffer->bytes.count += count;
}

void hs_buffer_add_hex(struct hs_buffer *buffer, struct hs_bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        hs_buffer_add_char(buffer, digits[bytes.data[i] >> 4]);
        hs_buffer_add_char(buffer, digits[bytes.data[i] & 0xf]);
    }
}

void hs_buffer_vformat(struct hs_buffer *buffer, const char *format, va_list values)
{
    va_list copy;
    va_copy(copy, values);
    int size = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    if (size < 0)
        buffer->status = hs_fail_short(buffer->pool->env, HS_SHORT_OF_MEMORY);
    if (!reserve(buffer, (size_t)size + 1))
        return;
    vsnprintf((char *)buffer->bytes.at + buffer->bytes.count, (size_t)size + 1, format, values);
    buffer->bytes.count += (uint32_t)size;
}

void hs_buffer_format(struct hs_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(buffer, format, values);
    va_end(values);
}

const char *hs_buffer_string(struct hs_buffer *buffer)
{
    if (!reserve(buffer, 1))
        return "";
    buffer->bytes.at[buffer->bytes.count] = '\0';
    return (const char *)buffer->bytes.at;
}
