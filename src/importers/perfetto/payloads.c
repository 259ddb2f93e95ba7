#include "importers/perfetto/payloads.h"

static const struct hs_payload_kind kinds[] = {
    [HS_PACKET_CLOCK_SNAPSHOT] = {.read = hs_read_clock_snapshot, .ignores_state = true},
    [HS_PACKET_SERVICE_EVENT] = {.read = hs_read_service_event, .ignores_state = true},
    [HS_PACKET_TRACE_STATS] = {.read = hs_read_trace_stats, .ignores_state = true},
    [HS_PACKET_SYSTEM_INFO] = {.read = hs_read_system_info},
    [HS_PACKET_TRACE_CONFIG] = {.read = hs_read_trace_config},
    [HS_PACKET_TRACE_UUID] = {.read = hs_read_trace_uuid},
    [HS_PACKET_TRACE_ATTRIBUTES] = {.read = hs_read_trace_attributes},
    [HS_PACKET_PACKAGES_LIST] = {.read = hs_read_packages},

    [HS_PACKET_PROCESS_TREE] = {.replay = hs_replay_process_tree},
    [HS_PACKET_PROCESS_DESCRIPTOR] = {.replay = hs_replay_process_descriptor},
    [HS_PACKET_THREAD_DESCRIPTOR] = {.read = hs_read_thread_descriptor,
                                     .replay = hs_replay_thread_descriptor},
    [HS_PACKET_TRACK_DESCRIPTOR] = {.read = hs_read_track_descriptor},
    [HS_PACKET_PROCESS_STATS] = {.replay = hs_replay_process_stats},
    [HS_PACKET_SMAPS] = {.replay = hs_replay_smaps},
    [HS_PACKET_ART_METADATA] = {.replay = hs_replay_art_metadata},
    [HS_PACKET_PERF_SAMPLE] = {.replay = hs_replay_perf_sample},
    [HS_PACKET_STREAMING_PROFILE] = {.read = hs_read_streaming_profile, .replay = hs_replay_streamed_sample},
    [HS_PACKET_HEAP_PROFILE] = {.replay = hs_replay_heap_profile},
    [HS_PACKET_HEAP_GRAPH] = {.replay = hs_replay_heap_graph},

    [HS_PACKET_MODULE_SYMBOLS] = {.replay = hs_replay_symbols, .pass = HS_PASS_SYMBOLS},
    [HS_PACKET_DEOBFUSCATION] = {.replay = hs_replay_deobfuscation, .pass = HS_PASS_DEOBFUSCATION},
};

const struct hs_payload_kind *hs_payload_kind(uint32_t field)
{
    static const struct hs_payload_kind heap_error = {.replay = hs_replay_heap_error};
    static const struct hs_payload_kind recording_gap = {.replay = hs_replay_recording_gap};
    /* The numbers of our own recorder's packets lie far beyond the others. */
    if (field == HS_PACKET_HEAP_ERROR)
        return &heap_error;
    if (field == HS_PACKET_RECORDING_GAP)
        return &recording_gap;
    return field < HS_COUNT(kinds) && (kinds[field].read || kinds[field].replay) ? &kinds[field] : NULL;
}
