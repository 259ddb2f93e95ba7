/* Writes synthetic Perfetto traces to standard output. The answers in bench/baseline.json belong to exactly
 * these bytes, so a change here means recording it again. Any failure ends the program. */
#ifndef BENCH_GENERATOR_H
#define BENCH_GENERATOR_H

#include "base/wire_writer.h"
#include "importers/perfetto/fields.h"

enum { PACKET_BYTES = 400000, PID = 4242 };

/* Zeroed room for `count` items, which lasts until the program ends. */
void *allocate(size_t count, size_t item_size);

/* Random numbers, the same in every run. `skewed` gives small ones far more often than large ones. */
uint32_t below(uint32_t end);
uint32_t skewed(uint32_t end);

struct hs_buffer new_buffer(void);

#define put_varint hs_wire_add_varint
#define put_number hs_wire_add_integer

void put_text(struct hs_buffer *out, uint32_t field, const char *format, ...) HS_PRINTF(3, 4);

/* Puts an InternedString. */
void put_interned(struct hs_buffer *out, uint32_t field, uint64_t id, const char *format, ...)
    HS_PRINTF(4, 5);

/* Puts a message or a packed list, and empties `inner` for the next. */
void put_nested(struct hs_buffer *out, uint32_t field, struct hs_buffer *inner);

/* Writes a packet that has `payload` in `field`, and empties `payload`. Flags of 0 are left out. */
void write_packet(enum hs_packet_field field, struct hs_buffer *payload, uint64_t ts,
                  uint32_t sequence_flags);

/* Each writes a trace of the size `count`. main.c says what they hold. */
void write_graph(uint32_t count);
void write_chain(uint32_t count);
void write_shuffled(uint32_t count);
void write_list(uint32_t count);
void write_zigzag(uint32_t count);
void write_star(uint32_t count);
void write_roots(uint32_t count);
void write_profile(uint32_t count);
void write_long_profile(uint32_t count);
void write_processes(uint32_t count);

#endif
