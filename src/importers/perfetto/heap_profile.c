/* ProfilePacket: heapprofd's dumps. A dump's samples wait for its last packet, because Android 10 may list
 * a stack after the samples that use it. */
#include "importers/perfetto/callstacks.h"
#include "importers/perfetto/payloads.h"
#include "importers/perfetto/profile_batch.h"
#include "protos/heap_profile.pb-c.h"

enum { PACKET_CONTINUED = 6, PACKET_INDEX = 7 };

struct sample_group {
    uint32_t dump;
    uint32_t end; /* In `samples`. */
    bool at_max;
    bool is_from_heapprofd; /* Only it writes statistics of unwinding. */
};

struct hs_profile_reader {
    uint64_t next_index;
    struct hs_listed_stacks listed;
    HS_ARRAY(struct hs_batch_sample) samples;
    HS_ARRAY(struct sample_group) groups;
};

static hs_status record_health(struct hs_store *store, const Hs__ProcessHeapSamples *header,
                               int64_t packet_ts)
{
    static const Hs__ProcessHeapSamples__Stats no_stats = HS__PROCESS_HEAP_SAMPLES__STATS__INIT;
    const Hs__ProcessHeapSamples__Stats *stats = header->stats ? header->stats : &no_stats;
    bool timed_out = header->client_error == HS__PROCESS_HEAP_SAMPLES__CLIENT_ERROR__CLIENT_ERROR_HIT_TIMEOUT;
    const struct {
        enum hs_stat stat;
        bool applies, replaces;
        uint64_t value;
    } updates[] = {
        {HS_STAT_HEAPPROFD_LAST_PROFILE_TIMESTAMP, true, true, (uint64_t)packet_ts},
        {HS_STAT_HEAPPROFD_CLIENT_DISCONNECTED, header->disconnected, false, 1},
        {HS_STAT_HEAPPROFD_BUFFER_CORRUPTED, header->buffer_corrupted, false, 1},
        {HS_STAT_HEAPPROFD_BUFFER_OVERRAN, header->buffer_overran || timed_out, false, 1},
        {HS_STAT_HEAPPROFD_CLIENT_ERROR, header->client_error != 0, true, (uint64_t)header->client_error},
        {HS_STAT_HEAPPROFD_REJECTED_CONCURRENT, header->rejected_concurrent, false, 1},
        {HS_STAT_HEAPPROFD_HIT_GUARDRAIL, header->hit_guardrail, false, 1},
        {HS_STAT_HEAPPROFD_SAMPLING_INTERVAL_ADJUSTED, header->orig_sampling_interval_bytes != 0, true,
         header->sampling_interval_bytes - header->orig_sampling_interval_bytes},
        {HS_STAT_HEAPPROFD_UNWIND_TIME_US, true, false, stats->total_unwinding_time_us},
        {HS_STAT_HEAPPROFD_UNWIND_SAMPLES, true, false, stats->heap_samples},
        {HS_STAT_HEAPPROFD_CLIENT_SPINLOCK_BLOCKED, true, false, stats->client_spinlock_blocked_us},
    };
    for (size_t i = 0; i < HS_COUNT(updates); i++)
        if (updates[i].applies)
            HS_TRY((updates[i].replaces ? hs_stat_set_at : hs_stat_add_at)(
                store, updates[i].stat, (int32_t)header->pid, (int64_t)updates[i].value));
    return HS_OK;
}

static hs_status add_dump(struct hs_perfetto *importer, const Hs__ProcessHeapSamples *header,
                          int64_t packet_ts, uint32_t *row)
{
    struct hs_profile_dump dump = {
        .ts = packet_ts, /* Better than losing the dump, if its own time cannot be converted. */
        .interval = HS_CELL_FIELD(header, sampling_interval_bytes),
        .requested_interval = HS_CELL_FIELD(header, orig_sampling_interval_bytes),
        .from_startup = header->from_startup,
        .is_peak = header->is_peak,
    };
    bool has_time =
        hs_payload_time(importer, HS_CLOCK_MONOTONIC_COARSE, (int64_t)header->timestamp, &dump.ts);
    dump.start_ts = dump.ts;
    if (has_time && header->has_start_timestamp)
        hs_payload_time(importer, HS_CLOCK_MONOTONIC_COARSE, (int64_t)header->start_timestamp,
                        &dump.start_ts);
    HS_TRY(hs_mention_pid(importer, header->pid, &dump.upid));
    HS_TRY(record_health(importer->store, header, packet_ts));
    if (header->heap_name.len)
        HS_TRY(hs_intern(importer->store, HS_TEXT_FIELD(header, heap_name), &dump.heap_name));
    return hs_track_profile_dump(&importer->trackers->heap_profiles, dump, row);
}

static hs_status read_process_dump(struct hs_perfetto *importer, struct hs_profile_reader *reader,
                                   const struct hs_payload *payload, struct hs_batch_dump decoded)
{
    const struct hs_profile_batch *batch = payload->profile_batch;
    if (decoded.damaged)
        HS_TRY(hs_report_malformed(importer, "ProcessHeapSamples"));
    uint32_t header_size = decoded.header.end - decoded.header.begin;
    struct hs_bytes encoded =
        header_size ? hs_bytes_at(batch->headers.at + decoded.header.begin, header_size) : hs_text("");
    HS_DECODE_OR_RETURN(importer, Hs__ProcessHeapSamples, hs__process_heap_samples__descriptor, header,
                        encoded);
    uint32_t first = reader->samples.count;
    if (decoded.samples.end > decoded.samples.begin)
        HS_TRY(HS_APPEND(importer->pool, &reader->samples, batch->samples.at + decoded.samples.begin,
                         decoded.samples.end - decoded.samples.begin));
    /* Profilers from before orig_sampling_interval_bytes wrote wrong peak counts. */
    if (decoded.at_max && !header->orig_sampling_interval_bytes)
        for (uint32_t i = first; i < reader->samples.count; i++)
            reader->samples.at[i].totals.allocated_count = 0;

    uint32_t dump;
    HS_TRY(add_dump(importer, header, payload->ts, &dump));
    importer->store->heap_profiles.dumps.at[dump].at_max |= decoded.at_max;
    struct sample_group group = {dump, reader->samples.count, decoded.at_max, header->stats != NULL};
    return HS_PUSH(importer->pool, &reader->groups, group);
}

static hs_status track_group(struct hs_perfetto *importer, struct hs_epoch *epoch, uint32_t place)
{
    struct hs_profile_reader *reader = epoch->profile;
    const struct sample_group *group = &reader->groups.at[place];
    uint32_t dump = group->dump;
    struct hs_heap_profile_tracker *tracker = &importer->trackers->heap_profiles;
    struct hs_process_stacks *stacks;
    struct hs_heap_history *history;
    HS_TRY(hs_process_stacks(importer, epoch, importer->store->heap_profiles.dumps.at[dump].upid, &stacks));
    HS_TRY(hs_heap_history(tracker, epoch->sequence->place, dump, &history));
    history->lists_all_stacks = group->is_from_heapprofd;
    for (uint32_t i = place ? group[-1].end : 0; i < group->end; i++) {
        const struct hs_batch_sample *waiting = &reader->samples.at[i];
        struct hs_heap_sample sample = {
            .stack_id = waiting->stack_id, .epoch = epoch->number, .totals = waiting->totals};
        sample.callsite = hs_id_map_get(&reader->listed.rows.callsites, sample.stack_id);
        if (sample.callsite == HS_NONE)
            HS_TRY(hs_resolve_callstack(importer, stacks, sample.stack_id, &sample.callsite));
        if (sample.callsite != HS_NONE)
            HS_TRY(group->at_max ? hs_track_peak_sample(tracker, history, dump, &sample)
                                 : hs_track_heap_sample(tracker, history, dump, &sample));
    }
    bool goes_on = place + 1 < reader->groups.count && group[1].dump == dump;
    bool ends_peak = !goes_on && importer->store->heap_profiles.dumps.at[dump].at_max;
    return ends_peak ? hs_end_peak(tracker, history, dump) : HS_OK;
}

static hs_status end_dump(struct hs_perfetto *importer, struct hs_epoch *epoch)
{
    struct hs_profile_reader *reader = epoch->profile;
    for (uint32_t i = 0; i < reader->groups.count; i++)
        HS_TRY(track_group(importer, epoch, i));
    reader->samples.count = reader->groups.count = 0;
    hs_forget_listed_stacks(importer, &reader->listed);
    return HS_OK;
}

/* After a clear the numbering may start again, or go on. */
static hs_status check_index(struct hs_perfetto *importer, struct hs_epoch *epoch, uint64_t index)
{
    bool goes_on = !epoch->profile && index == epoch->sequence->next_profile_index;
    if (!epoch->profile)
        epoch->profile = hs_alloc(importer->pool, 1, sizeof *epoch->profile);
    if (!epoch->profile)
        return HS_NOMEM;
    if (index != epoch->profile->next_index && !goes_on)
        hs_count(importer->store, HS_STAT_HEAPPROFD_MISSING_PACKET);
    epoch->profile->next_index = epoch->sequence->next_profile_index = index + 1;
    return HS_OK;
}

hs_status hs_replay_heap_profile(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_epoch *epoch = payload->epoch;
    uint64_t index = 0;
    bool continued = false;
    struct hs_wire wire = hs_wire_open(payload->bytes);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        if (field.tag == HS_VARINT(PACKET_INDEX))
            index = field.value;
        else if (field.tag == HS_VARINT(PACKET_CONTINUED))
            continued = field.value;
    }
    HS_TRY(hs_check_wire(importer, &wire, "ProfilePacket"));
    HS_TRY(check_index(importer, epoch, index));
    HS_TRY(hs_read_listed_stacks(importer, &epoch->profile->listed, payload->bytes));
    for (uint32_t i = 0; i < payload->profile_batch->dumps.count; i++)
        HS_TRY(read_process_dump(importer, epoch->profile, payload, payload->profile_batch->dumps.at[i]));

    if (--epoch->profile_packets_left > 0)
        return continued ? HS_OK : end_dump(importer, epoch);
    *hs_stat(importer->store, HS_STAT_HEAPPROFD_NON_FINALIZED_PROFILE) += continued;
    HS_TRY(end_dump(importer, epoch));
    hs_free(importer->pool, epoch->profile->samples.at);
    hs_free(importer->pool, epoch->profile->groups.at);
    hs_free(importer->pool, epoch->profile);
    epoch->profile = NULL;
    return HS_OK;
}
