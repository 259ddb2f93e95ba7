/* What is done with each payload. A `read` function acts at once, in file order; a `replay` function acts in
 * time order, after the whole input has been read. */
#ifndef HS_IMPORTERS_PERFETTO_PAYLOADS_H
#define HS_IMPORTERS_PERFETTO_PAYLOADS_H

#include "importers/perfetto/messages.h"

typedef hs_status hs_payload_fn(struct hs_perfetto *importer, const struct hs_payload *payload);

/* Names are replayed after everything that they may name. */
enum hs_pass { HS_PASS_DATA, HS_PASS_SYMBOLS, HS_PASS_DEOBFUSCATION };

/* A payload without a `read` function is queued as it is. A `read` function queues what it wants replayed. */
struct hs_payload_kind {
    hs_payload_fn *read, *replay;
    bool ignores_state; /* It is read even if its packet would be dropped. Its `ts` is not converted. */
    enum hs_pass pass;
};

/* NULL for a field that is no payload, or one that does not matter here. */
const struct hs_payload_kind *hs_payload_kind(uint32_t field);

/* service.c */
hs_payload_fn hs_read_clock_snapshot, hs_read_service_event, hs_read_system_info, hs_read_trace_config,
    hs_read_trace_uuid, hs_read_trace_attributes;
hs_status hs_describe_trace(struct hs_perfetto *importer);

/* service_stats.c */
hs_payload_fn hs_read_trace_stats;

/* processes.c */
hs_payload_fn hs_read_packages, hs_replay_process_tree, hs_replay_process_descriptor,
    hs_replay_thread_descriptor, hs_read_thread_descriptor, hs_read_track_descriptor;

/* process_stats.c, smaps.c, art_metadata.c */
hs_payload_fn hs_replay_process_stats, hs_replay_smaps, hs_replay_art_metadata;

/* cpu_samples.c */
hs_payload_fn hs_replay_perf_sample, hs_read_streaming_profile, hs_replay_streamed_sample;

/* heap_profile.c, recorder_packets.c */
hs_payload_fn hs_replay_heap_profile, hs_replay_heap_error, hs_replay_recording_gap;

/* names.c */
hs_payload_fn hs_replay_symbols, hs_replay_deobfuscation;

/* heap_graph.c */
hs_payload_fn hs_replay_heap_graph;
hs_status hs_complete_open_graphs(struct hs_perfetto *importer);

#endif
