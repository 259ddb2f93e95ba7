/* CPU samples: PerfSample from Linux perf events, and the samples that Chrome streams of itself. */
#include <inttypes.h>

#include "importers/perfetto/callstacks.h"
#include "importers/perfetto/payloads.h"
#include "protos/samples.pb-c.h"

enum { STOPPED_BY_GUARDRAIL = 1, SKIPPED_IN_READ = 1, SKIPPED_IN_UNWIND = 2, SKIPPED_IN_QUEUE = 3 };

/* By value. The first of each list also serves for unknown values. */
static const char *const cpu_modes[] = {"unknown",    "kernel",       "user",
                                        "hypervisor", "guest_kernel", "guest_user"};
static const char *const unwind_errors[] = {
    "unknown",     "none",        "memory_invalid",      "unwind_info",
    "unsupported", "invalid_map", "max_frames_exceeded", "repeated_frame",
    "invalid_elf", "system_call", "thread_timeout",      "thread_does_not_exist",
    "bad_arch",    "maps_parse",  "invalid_parameter",   "ptrace_call"};
static const char *const event_names[] = {"unknown",
                                          "cpu-clock",
                                          "page-faults",
                                          "task-clock",
                                          "context-switches",
                                          "cpu-migrations",
                                          "minor-faults",
                                          "major-faults",
                                          "alignment-faults",
                                          "emulation-faults",
                                          "cpu-cycles",
                                          "instructions",
                                          "cache-references",
                                          "cache-misses",
                                          "branch-instructions",
                                          "branch-misses",
                                          "bus-cycles",
                                          "stalled-cycles-frontend",
                                          "stalled-cycles-backend",
                                          "ref-cycles",
                                          "dummy"};
static const char *const modifier_letters[] = {"", "u", "k", "h"};

#define NAME_OF(names, value) (names)[(value) < HS_COUNT(names) ? (value) : 0]

/* What a timebase and a follower both say. */
struct event {
    struct hs_bytes name;
    struct hs_cell counter;
    const Hs__PerfTracepoint *tracepoint;
    const Hs__PerfRawEvent *raw;
    const uint32_t *modifiers;
    size_t modifier_count;
};

#define EVENT_OF(message)                                                                                    \
    ((struct event){HS_TEXT_FIELD(message, name), HS_CELL_FIELD(message, counter), (message)->tracepoint,    \
                    (message)->raw_event, (message)->modifiers, (message)->n_modifiers})

static hs_status add_track(struct hs_perfetto *importer, struct hs_track track, struct event event)
{
    struct hs_buffer *name = hs_buffer_reset(&importer->text);
    if (event.name.size)
        hs_buffer_add(name, event.name);
    else if (event.counter.present || (!event.tracepoint && !event.raw))
        hs_buffer_add_text(name, NAME_OF(event_names, (uint64_t)event.counter.value));
    else if (event.tracepoint)
        hs_buffer_add(name, HS_TEXT_FIELD(event.tracepoint, name));
    else
        hs_buffer_format(name, "raw.0x%" PRIx32 ".0x%" PRIx64 ".0x%" PRIx64 ".0x%" PRIx64, event.raw->type,
                         event.raw->config, event.raw->config1, event.raw->config2);
    for (size_t i = 0; i < event.modifier_count; i++)
        hs_buffer_format(name, "%s%s", i ? "" : ":", NAME_OF(modifier_letters, event.modifiers[i]));
    HS_TRY(hs_intern_buffer(importer->store, name, &track.name));
    return hs_add_perf_track(importer->store, track);
}

static hs_status add_tracks(struct hs_perfetto *importer, const struct hs_payload *payload, uint32_t cpu)
{
    uint32_t session = payload->sequence->perf_session;
    struct hs_track track = {
        .machine = importer->machine->id, .session = session, .cpu = cpu, .is_timebase = true};
    const Hs__PerfSampleDefaults *defaults = NULL;
    if (payload->defaults && payload->defaults->perf_sample.data)
        HS_TRY(hs_decode(importer, &hs__perf_sample_defaults__descriptor, payload->defaults->perf_sample,
                         &defaults));
    if (!defaults)
        return add_track(importer, track, (struct event){.name = hs_text("cpu-clock")});

    HS_TRY(add_track(importer, track, defaults->timebase ? EVENT_OF(defaults->timebase) : (struct event){0}));
    track.is_timebase = false;
    for (size_t i = 0; i < defaults->n_followers; i++)
        HS_TRY(add_track(importer, track, EVENT_OF(defaults->followers[i])));
    if (!defaults->process_shard_count)
        return HS_OK;
    HS_TRY(hs_stat_set_at(importer->store, HS_STAT_PERF_PROCESS_SHARD_COUNT, session,
                          defaults->process_shard_count));
    return hs_stat_set_at(importer->store, HS_STAT_PERF_CHOSEN_PROCESS_SHARD, session,
                          defaults->chosen_process_shard);
}

/* The timebase's row in perf_tracks. The followers come right after it. */
static hs_status timebase_of(struct hs_perfetto *importer, const struct hs_payload *payload, uint32_t cpu,
                             uint32_t *row)
{
    struct hs_store *store = importer->store;
    struct hs_sequence *sequence = payload->sequence;
    if (sequence->perf_session == HS_NONE) {
        sequence->perf_session = store->cpu_profiles.session_sequences.count;
        HS_TRY(HS_PUSH(&store->pool, &store->cpu_profiles.session_sequences, sequence->id));
    }
    *row = hs_map_get(&importer->perf_tracks, hs_pair(sequence->perf_session, cpu));
    if (*row != HS_NONE)
        return HS_OK;
    *row = store->system.perf_tracks.count;
    HS_TRY(hs_map_put(importer->pool, &importer->perf_tracks, hs_pair(sequence->perf_session, cpu), *row));
    return add_tracks(importer, payload, cpu);
}

static hs_status add_counts(struct hs_store *store, const Hs__PerfSample *sample, uint32_t timebase,
                            int64_t ts)
{
    const struct hs_track *tracks = store->system.perf_tracks.at + timebase;
    size_t later_tracks = store->system.perf_tracks.count - timebase - 1;
    if (sample->has_timebase_count)
        HS_TRY(hs_add_reading(store, tracks[0].id, ts, (double)sample->timebase_count));
    for (size_t i = 0; i < HS_MIN(sample->n_follower_counts, later_tracks) && !tracks[i + 1].is_timebase; i++)
        HS_TRY(hs_add_reading(store, tracks[i + 1].id, ts, (double)sample->follower_counts[i]));
    return HS_OK;
}

static hs_status resolve_stack(struct hs_perfetto *importer, struct hs_epoch *epoch, uint32_t utid,
                               uint64_t iid, uint32_t *callsite)
{
    struct hs_process_stacks *stacks;
    HS_TRY(hs_process_stacks(importer, epoch, importer->store->system.threads.at[utid].upid, &stacks));
    return hs_resolve_callstack(importer, stacks, iid, callsite);
}

static uint32_t next_sample_id(const struct hs_store *store)
{
    return store->cpu_profiles.perf_samples.count + store->cpu_profiles.stack_samples.count;
}

static hs_status add_perf_sample(struct hs_perfetto *importer, const struct hs_payload *payload,
                                 const Hs__PerfSample *sample)
{
    struct hs_store *store = importer->store;
    uint32_t skipped = sample->sample_skipped_reason;
    *hs_stat(store, HS_STAT_PERF_SAMPLES_SKIPPED) +=
        skipped == SKIPPED_IN_READ || skipped == SKIPPED_IN_UNWIND;
    *hs_stat(store, HS_STAT_PERF_SAMPLES_SKIPPED_DATALOSS) += skipped == SKIPPED_IN_QUEUE;
    struct hs_perf_sample row = {
        .id = next_sample_id(store),
        .ts = payload->ts,
        .cpu = sample->has_cpu ? sample->cpu : HS_NONE,
        .callsite = HS_NONE,
        .session = payload->sequence->perf_session,
    };
    HS_TRY(hs_mention_tid(importer, sample->pid, sample->tid, &row.utid));
    if (sample->has_callstack_iid)
        HS_TRY(resolve_stack(importer, payload->epoch, row.utid, sample->callstack_iid, &row.callsite));
    HS_TRY(hs_intern_text(store, NAME_OF(cpu_modes, sample->cpu_mode), &row.cpu_mode));
    if (sample->has_unwind_error)
        HS_TRY(hs_intern_text(store, NAME_OF(unwind_errors, sample->unwind_error), &row.unwind_error));
    return HS_PUSH(&store->pool, &store->cpu_profiles.perf_samples, row);
}

hs_status hs_replay_perf_sample(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_store *store = importer->store;
    HS_DECODE_OR_RETURN(importer, Hs__PerfSample, hs__perf_sample__descriptor, sample, payload->bytes);
    uint32_t timebase;
    HS_TRY(timebase_of(importer, payload, sample->cpu, &timebase));
    if (sample->kernel_records_lost)
        return hs_stat_add_at(store, HS_STAT_PERF_CPU_LOST_RECORDS, sample->cpu,
                              (int64_t)sample->kernel_records_lost);
    if (sample->producer_event && sample->producer_event->source_stop_reason == STOPPED_BY_GUARDRAIL)
        return hs_stat_set_at(store, HS_STAT_PERF_GUARDRAIL_STOP_TS, payload->sequence->perf_session,
                              payload->ts);
    if (sample->producer_event)
        return HS_OK;
    HS_TRY(add_counts(store, sample, timebase, payload->ts));
    return add_perf_sample(importer, payload, sample);
}

/* A packet's samples have their own times, so each is queued on its own, as this. */
struct streamed_sample {
    uint64_t callstack_iid;
    int64_t process_priority;
    uint32_t pid, tid;
};

hs_status hs_read_streaming_profile(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__StreamingProfilePacket, hs__streaming_profile_packet__descriptor,
                        packet, payload->bytes);
    struct hs_sequence *sequence = payload->sequence;
    struct streamed_sample sample = {
        .process_priority = packet->process_priority, .pid = sequence->pid, .tid = sequence->tid};
    struct hs_payload queued = {
        .bytes = hs_bytes_at(&sample, sizeof sample),
        .ts = sequence->sample_clock,
        .sequence = sequence,
        .input_offset = HS_NOT_IN_FILE,
    };
    if (sequence->sample_clock < 0) {
        hs_count(importer->store, HS_STAT_STREAMING_PROFILE_INVALID_TIMESTAMP);
        return HS_OK;
    }
    hs_payload_time(importer, HS_CLOCK_MONOTONIC, sequence->sample_clock, &queued.ts);
    for (size_t i = 0; i < packet->n_timestamp_delta_us; i++) {
        int64_t delta = hs_wrapping_multiply(packet->timestamp_delta_us[i], 1000);
        sequence->sample_clock = hs_wrapping_add(sequence->sample_clock, delta);
        queued.ts = hs_wrapping_add(queued.ts, delta);
        if (sequence->sample_clock < 0) {
            hs_count(importer->store, HS_STAT_STREAMING_PROFILE_INVALID_TIMESTAMP);
            return HS_OK;
        }
        if (i < packet->n_callstack_iid) {
            sample.callstack_iid = packet->callstack_iid[i];
            HS_TRY(hs_enqueue(importer, HS_PACKET_STREAMING_PROFILE, &queued));
        }
    }
    *hs_stat(importer->store, HS_STAT_STACKPROFILE_PARSER_ERROR) +=
        packet->n_callstack_iid > packet->n_timestamp_delta_us;
    return HS_OK;
}

hs_status hs_replay_streamed_sample(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_store *store = importer->store;
    struct streamed_sample sample;
    memcpy(&sample, payload->bytes.data, sizeof sample);
    struct hs_stack_sample row = {
        .id = next_sample_id(store), .ts = payload->ts, .process_priority = sample.process_priority};
    HS_TRY(hs_mention_tid(importer, sample.pid, sample.tid, &row.utid));
    HS_TRY(resolve_stack(importer, payload->epoch, row.utid, sample.callstack_iid, &row.callsite));
    if (row.callsite != HS_NONE)
        return HS_PUSH(&store->pool, &store->cpu_profiles.stack_samples, row);
    hs_count(store, HS_STAT_STACKPROFILE_PARSER_ERROR);
    return HS_OK;
}
