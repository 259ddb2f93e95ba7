#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void hs_buffer_add(struct hs_buffer *buffer, struct hs_bytes bytes)
{
    if (buffer->status == HS_OK)
        buffer->status = HS_APPEND(buffer->pool, &buffer->bytes, bytes.data, bytes.size);
}

void hs_buffer_add_text(struct hs_buffer *buffer, const char *text)
{
    hs_buffer_add(buffer, hs_text(text));
}

void hs_buffer_add_hex(struct hs_buffer *buffer, struct hs_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hs_buffer_format(buffer, "%02x", bytes.data[i]);
}

void hs_buffer_format(struct hs_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (buffer->status == HS_OK)
        buffer->status = size < 0 ? HS_NOMEM : HS_RESERVE(buffer->pool, &buffer->bytes, (size_t)size + 1);
    if (buffer->status != HS_OK)
        return;
    va_start(arguments, format);
    vsnprintf((char *)buffer->bytes.at + buffer->bytes.count, (size_t)size + 1, format, arguments);
    va_end(arguments);
    buffer->bytes.count += (uint32_t)size;
}
