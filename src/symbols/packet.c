#include "symbols/packet.h"

#include "base/wire.h"

enum { TRACE_PACKET = 1 };

/* The message may be very large, so it is copied only once. */
hs_status hs_packet_append(struct hs_buffer *trace, enum packet_field field, const struct hs_buffer *message)
{
    HS_TRY(message->status);
    struct hs_buffer header = hs_buffer_new(trace->pool);
    hs_wire_add_varint(&header, HS_BYTES(field));
    hs_wire_add_varint(&header, message->bytes.count);
    hs_wire_add_varint(trace, HS_BYTES(TRACE_PACKET));
    hs_wire_add_varint(trace, (uint64_t)header.bytes.count + message->bytes.count);
    hs_buffer_add(trace, hs_buffer_bytes(&header));
    hs_buffer_add(trace, hs_buffer_bytes(message));
    hs_free(trace->pool, header.bytes.at);
    return header.status != HS_OK ? header.status : trace->status;
}
