/* Appends protobuf fields to a buffer. A nested message is put together in a buffer of its own, then added
 * as bytes. */
#ifndef HS_BASE_WIRE_WRITER_H
#define HS_BASE_WIRE_WRITER_H

#include "base/buffer.h"

/* A bare varint: an element of a packed list. */
void hs_wire_add_varint(struct hs_buffer *out, uint64_t value);

void hs_wire_add_integer(struct hs_buffer *out, uint32_t number, uint64_t value);
void hs_wire_add_bytes(struct hs_buffer *out, uint32_t number, struct hs_bytes bytes);

/* Adds a message or a packed list. If `inner` has failed, so does `out`. */
void hs_wire_add_nested(struct hs_buffer *out, uint32_t number, const struct hs_buffer *inner);

#endif
