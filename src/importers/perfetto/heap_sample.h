/* One HeapSample message. There are millions in a long profile, so it is read straight off the wire. */
#ifndef HS_IMPORTERS_PERFETTO_HEAP_SAMPLE_H
#define HS_IMPORTERS_PERFETTO_HEAP_SAMPLE_H

#include "base/wire.h"

enum hs_sample_field {
    HS_SAMPLE_CALLSTACK_ID = 1,
    HS_SAMPLE_ALLOCATED_BYTES = 2,
    HS_SAMPLE_FREED_BYTES = 3,
    HS_SAMPLE_ALLOCATED_COUNT = 5,
    HS_SAMPLE_FREED_COUNT = 6,
    HS_SAMPLE_PEAK_BYTES = 8,
    HS_SAMPLE_PEAK_COUNT = 9,
    HS_SAMPLE_FIELDS
};

struct hs_sample_message {
    uint64_t values[HS_SAMPLE_FIELDS]; /* By field number. */
    bool is_peak, damaged;
};

static inline struct hs_sample_message hs_decode_heap_sample(struct hs_bytes message)
{
    struct hs_sample_message sample = {0};
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        if ((field.tag & 7) == HS_WIRE_VARINT && field.tag >> 3 < HS_SAMPLE_FIELDS)
            sample.values[field.tag >> 3] = field.value;
        sample.is_peak |= field.tag == HS_VARINT(HS_SAMPLE_PEAK_BYTES);
    }
    sample.damaged = wire.damaged;
    return sample;
}

#endif
