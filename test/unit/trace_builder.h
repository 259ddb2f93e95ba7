/* Builds a Perfetto trace packet by packet. random_graph.h and random_profile.h add whole dumps to one. */
#ifndef TEST_TRACE_BUILDER_H
#define TEST_TRACE_BUILDER_H

#include "importers/decompressor.h"
#include "importers/perfetto/fields.h"
#include "proto_writer.h"

struct test_trace {
    struct hs_buffer bytes;
    hs_u32_array packet_ends;
    int64_t ts;           /* Of the packets that are added next. */
    uint32_t sequences;   /* The last sequence id in use. */
    uint32_t object_rows; /* How many rows heap_graph_object will have. */
};

/* A trace of one clock snapshot. */
struct test_trace new_trace(void);

/* Adds a packet with these fields. Its time and sequence go before or after them, at random. */
void add_packet(struct test_trace *trace, uint32_t sequence, struct hs_bytes fields);

/* Adds a packet with one payload. */
void add_payload(struct test_trace *trace, uint32_t sequence, enum hs_packet_field field,
                 struct hs_bytes payload);

/* Where a packet's record starts. One past the last packet, it is the size of the trace. */
uint32_t packet_start(const struct test_trace *trace, uint32_t packet);

/* The records from `first` up to, but not including, `end`. */
struct hs_bytes packets_between(const struct test_trace *trace, uint32_t first, uint32_t end);

/* Puts an InternedString. */
void put_interned_text(struct hs_buffer *out, uint32_t field, uint64_t id, struct hs_bytes text);

/* One of a few names that SQL compares in surprising ways: numbers, other cases, the empty one. */
const char *random_name(void);

/* One gzip member or zstd frame. It is flushed after every `block_size` bytes of content. */
struct hs_bytes compress_bytes(enum hs_codec codec, struct hs_bytes content, size_t block_size);

#endif
