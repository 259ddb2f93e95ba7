/* Cuts a stream of bytes, fed in any pieces, into whole packets. Where the stream is damaged it looks for
 * the next place at which a packet plausibly starts, so the packets after the damage are kept. */
#ifndef HS_IMPORTERS_PERFETTO_FRAMER_H
#define HS_IMPORTERS_PERFETTO_FRAMER_H

#include "base/array.h"
#include "base/bytes.h"

/* Perfetto cannot write a longer one, so a longer length is damage. */
enum { HS_MAX_PACKET_SIZE = 1 << 28 };

struct hs_framer_sink {
    /* The packet's own fields are well formed. Its record starts at `offset` and its bytes at `body_offset`.
     */
    hs_status (*packet)(void *context, struct hs_bytes packet, uint64_t offset, uint64_t body_offset);
    /* `size` bytes were skipped. `is_cut` if the stream ended before they did. */
    hs_status (*gap)(void *context, uint64_t offset, uint64_t size, bool is_cut);
    void *context;
};

struct hs_framer {
    struct hs_pool *pool;
    struct hs_framer_sink sink;
    hs_u8_array held; /* Bytes that may be the start of a record, from `held_from` on. */
    uint32_t held_from;
    size_t retry_size; /* How many must be held before they are looked at again. */
    uint64_t offset;   /* Of the first byte not yet dealt with. */
    bool is_lost, ran_past_end;
    uint64_t lost_at;
    bool saw_gap, saw_real_packet;
};

static inline struct hs_framer hs_framer_new(struct hs_pool *pool, struct hs_framer_sink sink)
{
    return (struct hs_framer){.pool = pool, .sink = sink};
}

hs_status hs_framer_feed(struct hs_framer *framer, struct hs_bytes bytes);

/* Deals with what is still held. The framer can then take another stream. */
hs_status hs_framer_end(struct hs_framer *framer);

/* Whether the bytes start with a packet such as real recorders write. */
bool hs_looks_like_trace(struct hs_bytes start);

#endif
