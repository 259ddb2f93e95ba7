/* Protobuf's integers of seven bits to a byte. */
#ifndef HOST_VARINT_H
#define HOST_VARINT_H

#include "host/buffer.h"

static inline void varint_append(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_append_char(out, (char)(value | 0x80));
    buffer_append_char(out, (char)value);
}

#endif
