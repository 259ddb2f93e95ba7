#include "base/wire_writer.h"

#include "base/wire.h"

void hs_wire_add_varint(struct hs_buffer *out, uint64_t value)
{
    uint8_t bytes[HS_LONGEST_VARINT];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    hs_buffer_add(out, hs_bytes_at(bytes, size));
}

void hs_wire_add_integer(struct hs_buffer *out, uint32_t number, uint64_t value)
{
    hs_wire_add_varint(out, HS_VARINT(number));
    hs_wire_add_varint(out, value);
}

void hs_wire_add_bytes(struct hs_buffer *out, uint32_t number, struct hs_bytes bytes)
{
    hs_wire_add_varint(out, HS_BYTES(number));
    hs_wire_add_varint(out, bytes.size);
    hs_buffer_add(out, bytes);
}

void hs_wire_add_nested(struct hs_buffer *out, uint32_t number, const struct hs_buffer *inner)
{
    if (inner->status != HS_OK)
        out->status = inner->status;
    hs_wire_add_bytes(out, number, hs_buffer_bytes(inner));
}
