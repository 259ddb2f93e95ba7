/* Appends protobuf fields to a buffer: the library's writer, and what tests need besides. */
#ifndef TEST_PROTO_WRITER_H
#define TEST_PROTO_WRITER_H

#include "base/wire_writer.h"

#define put_varint hs_wire_add_varint
#define put_number hs_wire_add_integer
#define put_bytes hs_wire_add_bytes

void put_text(struct hs_buffer *out, uint32_t field, const char *text);

/* Packed, unpacked or a mixture, at random: a reader must take them all. */
void put_list(struct hs_buffer *out, uint32_t field, const uint64_t *values, size_t count);

/* What is put between the two calls becomes one field. */
uint32_t begin_message(struct hs_buffer *out, uint32_t field);
void end_message(struct hs_buffer *out, uint32_t start);

#endif
