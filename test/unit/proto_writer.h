/* Appends protobuf fields to a buffer. */
#ifndef TEST_PROTO_WRITER_H
#define TEST_PROTO_WRITER_H

#include "base/buffer.h"

void put_varint(struct hs_buffer *out, uint64_t value);

void put_number(struct hs_buffer *out, uint32_t field, uint64_t value);
void put_bytes(struct hs_buffer *out, uint32_t field, struct hs_bytes bytes);
void put_text(struct hs_buffer *out, uint32_t field, const char *text);

/* Packed, unpacked or a mixture, at random: a reader must take them all. */
void put_list(struct hs_buffer *out, uint32_t field, const uint64_t *values, size_t count);

/* What is put between the two calls becomes one field. */
uint32_t begin_message(struct hs_buffer *out, uint32_t field);
void end_message(struct hs_buffer *out, uint32_t start);

#endif
