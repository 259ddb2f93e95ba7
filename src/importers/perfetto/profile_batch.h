/* The process dumps of one ProfilePacket, with their samples decoded. Decoding needs no state of the import,
 * so it can run on another thread. A zeroed batch is ready, and a used one keeps its memory. */
#ifndef HS_IMPORTERS_PERFETTO_PROFILE_BATCH_H
#define HS_IMPORTERS_PERFETTO_PROFILE_BATCH_H

#include "trackers/heap_profiles.h"

struct hs_batch_sample {
    uint64_t stack_id;
    struct hs_totals totals;
};

/* One ProcessHeapSamples message. The ranges are in the batch's arrays. */
struct hs_batch_dump {
    struct hs_range samples, header;
    bool at_max, damaged;
};

struct hs_profile_batch {
    HS_ARRAY(struct hs_batch_dump) dumps;
    HS_ARRAY(struct hs_batch_sample) samples;
    hs_u8_array headers; /* The fields that are not samples, still encoded. */
};

hs_status hs_decode_profile(struct hs_pool *pool, struct hs_bytes packet, struct hs_profile_batch *batch);

#endif
