#include "importers/perfetto/profile_batch.h"

#include "importers/perfetto/heap_sample.h"

enum { PACKET_PROCESS_DUMPS = 5, DUMP_SAMPLES = 2 };

static struct hs_totals totals_of(const struct hs_sample_message *sample)
{
    const int64_t *values = (const int64_t *)sample->values;
    if (sample->is_peak)
        return (struct hs_totals){values[HS_SAMPLE_PEAK_COUNT], values[HS_SAMPLE_PEAK_BYTES], 0, 0};
    return (struct hs_totals){values[HS_SAMPLE_ALLOCATED_COUNT], values[HS_SAMPLE_ALLOCATED_BYTES],
                              values[HS_SAMPLE_FREED_COUNT], values[HS_SAMPLE_FREED_BYTES]};
}

static hs_status decode_dump(struct hs_pool *pool, struct hs_bytes message, struct hs_profile_batch *batch)
{
    struct hs_batch_dump dump = {.samples.begin = batch->samples.count, .header.begin = batch->headers.count};
    struct hs_wire wire = hs_wire_open(message);
    const uint8_t *start = wire.at;
    for (struct hs_wire_field field; hs_wire_next(&wire, &field); start = wire.at) {
        if (field.tag != HS_BYTES(DUMP_SAMPLES)) {
            HS_TRY(HS_APPEND(pool, &batch->headers, start, (size_t)(wire.at - start)));
            continue;
        }
        struct hs_sample_message sample = hs_decode_heap_sample(field.bytes);
        dump.at_max |= sample.is_peak;
        dump.damaged |= sample.damaged;
        HS_TRY(HS_PUSH(pool, &batch->samples,
                       (struct hs_batch_sample){sample.values[HS_SAMPLE_CALLSTACK_ID], totals_of(&sample)}));
    }
    dump.damaged |= wire.damaged;
    dump.samples.end = batch->samples.count;
    dump.header.end = batch->headers.count;
    return HS_PUSH(pool, &batch->dumps, dump);
}

hs_status hs_decode_profile(struct hs_pool *pool, struct hs_bytes packet, struct hs_profile_batch *batch)
{
    batch->dumps.count = batch->samples.count = batch->headers.count = 0;
    struct hs_wire wire = hs_wire_open(packet);
    for (struct hs_wire_field field; hs_wire_seek(&wire, HS_BYTES(PACKET_PROCESS_DUMPS), &field);)
        HS_TRY(decode_dump(pool, field.bytes, batch));
    return HS_OK;
}
