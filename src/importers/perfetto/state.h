/* What the files of this importer share.
 *
 * A trace is imported in two passes. The first (packets.c) reads every packet in file order: it follows
 * sequences, interned data and clocks, applies the few payloads that have no time, and queues the others
 * with their place in the spool. The second (replay.c) applies the queue in time order, which fixes row
 * ids. So a big dump never waits in memory, and a payload sees all that its epoch ever interns. */
#ifndef HS_IMPORTERS_PERFETTO_STATE_H
#define HS_IMPORTERS_PERFETTO_STATE_H

#include "base/wire.h"
#include "importers/decompressor.h"
#include "importers/perfetto/clocks.h"
#include "importers/perfetto/fields.h"
#include "importers/perfetto/framer.h"
#include "importers/perfetto/perfetto.h"

enum { HS_MAX_MACHINES = 4096, HS_LOSS_CAUSES = 8 };

/* One machine's part of one file. */
struct hs_machine {
    uint32_t id; /* Its machine_id in the tables. */
    uint32_t trace_id, stat_scope;
    hs_string file_name;
    struct hs_clocks clocks;
    struct hs_map sequence_places; /* By sequence id. */
    struct hs_map listed_packages; /* By name. */
    uint32_t art_mapping;          /* For the frames of OutOfMemoryErrors. */
};

struct hs_defaults {
    uint32_t clock;
    struct hs_bytes perf_sample;
};

/* The packets of one writer. */
struct hs_sequence {
    struct hs_machine *machine;
    uint32_t id, place;

    /* As of the packet being read. */
    bool is_valid, has_heap_data;
    struct hs_interned *interned; /* NULL until something is interned. */
    struct hs_epoch *epoch;       /* NULL until a payload needs it. */
    const struct hs_defaults *defaults;
    uint32_t pid, tid; /* Of its streamed CPU samples. */
    int64_t sample_clock;
    uint64_t packets, losses, losses_by_cause[HS_LOSS_CAUSES], needy_packets, needy_packets_dropped;

    /* As of the payload being replayed. */
    struct hs_graph_reader *graph; /* NULL between dumps. */
    const struct hs_queued *later_graph;
    uint64_t next_profile_index;
    uint32_t perf_session;
};

/* A stretch of a sequence that starts where its state was cleared or lost. */
struct hs_epoch {
    struct hs_sequence *sequence;
    uint32_t number;
    struct hs_interned *interned;
    struct hs_epoch_stacks *stacks;
    struct hs_profile_reader *profile;
    uint64_t profile_packets_left;
};

/* The one message that a packet carries. */
struct hs_payload {
    struct hs_bytes bytes;
    int64_t ts;
    struct hs_sequence *sequence;

    /* When it is read. */
    uint64_t input_offset;            /* Of `bytes`, or HS_NOT_IN_FILE. */
    struct hs_clock_time unconverted; /* Its time, if that is not `ts` yet. Otherwise the clock is 0. */

    /* When it is replayed. */
    struct hs_epoch *epoch;
    const struct hs_defaults *defaults;
    struct hs_graph_batch *graph_batch;           /* A heap graph comes decoded. */
    const struct hs_profile_batch *profile_batch; /* So do a heap profile's samples. */
    uint64_t graph_bytes; /* In this and its sequence's later heap graphs of the same time. */
};

struct hs_queued {
    int64_t ts;
    uint64_t offset; /* Of its packet, for warnings. */
    uint64_t graph_bytes;
    struct hs_spooled bytes;
    struct hs_epoch *epoch;
    const struct hs_defaults *defaults;
    enum hs_packet_field field;
};

/* A queued payload whose time could not be converted when it was read. */
struct hs_untimed {
    uint32_t place;
    struct hs_clock_time time;
};

/* The file being read. */
struct hs_trace_file {
    uint32_t id; /* Its trace_id. */
    hs_string name;
    bool is_in_spool;
    uint32_t first_queued;
    bool has_uuid_packet, streams_without_flush;
    unsigned service_version;
};

struct hs_perfetto {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_spool *spool;
    struct hs_trace_file file;
    struct hs_arena lasting;
    struct hs_arena messages; /* Decoded messages, for one packet. */
    struct hs_buffer text;

    struct hs_framer framer, inner_framer;
    struct hs_decompressor *packet_decompressors[2]; /* By codec. */
    bool inner_is_damaged;

    struct hs_map machine_places;           /* By the id in packets. */
    HS_ARRAY(struct hs_machine *) machines; /* Each as in the last file that has it. */
    bool host_is_taken;
    HS_ARRAY(struct hs_sequence *) sequences;
    uint32_t epochs;
    int64_t latest_ts;
    HS_ARRAY(struct hs_queued) queue;
    HS_ARRAY(struct hs_untimed) untimed;

    /* Of the packet being read or replayed. */
    uint64_t offset;
    struct hs_machine *machine;

    bool has_uuid;
    struct hs_map namespaced_processes; /* By upid. */
    struct hs_map perf_tracks;          /* By session and CPU: the first of its rows in perf_tracks. */
    struct hs_graph_labels *graph_labels;
};

/* For a warning about the current packet. */
static inline struct hs_cell hs_packet_offset(const struct hs_perfetto *importer)
{
    return hs_integer_if(importer->offset != HS_NOT_IN_FILE, (int64_t)importer->offset);
}

static inline void hs_enter_machine(struct hs_perfetto *importer, struct hs_machine *machine)
{
    importer->machine = machine;
    importer->store->stats.scope = machine->stat_scope;
}

static inline hs_status hs_mention_pid(struct hs_perfetto *importer, uint64_t pid, uint32_t *upid)
{
    return hs_mention_process(&importer->trackers->processes, importer->machine->id, (uint32_t)pid, upid);
}

static inline hs_status hs_mention_tid(struct hs_perfetto *importer, uint64_t pid, uint64_t tid,
                                       uint32_t *utid)
{
    return hs_mention_thread(&importer->trackers->processes, importer->machine->id, (uint32_t)pid,
                             (uint32_t)tid, utid);
}

/* Converts a time inside a payload. A failure is counted. */
static inline bool hs_payload_time(struct hs_perfetto *importer, uint32_t clock, int64_t value,
                                   int64_t *trace_time)
{
    enum hs_stat why;
    if (hs_clocks_convert(&importer->machine->clocks, (struct hs_clock_time){clock, 0, value}, trace_time,
                          &why))
        return true;
    hs_count(importer->store, why);
    return false;
}

/* sequences.c */

/* Enters the machine that a packet names. The first machine is the host. */
hs_status hs_enter_packet_machine(struct hs_perfetto *importer, uint32_t machine_id, bool is_marker);

/* The sequence with this id on the current machine. hs_find_sequence gives NULL for an unknown one. */
hs_status hs_sequence_of(struct hs_perfetto *importer, uint32_t id, struct hs_sequence **sequence);
struct hs_sequence *hs_find_sequence(const struct hs_perfetto *importer, uint32_t id);

void hs_clear_sequence(struct hs_sequence *sequence);
void hs_break_sequence(struct hs_sequence *sequence);
hs_status hs_set_defaults(struct hs_perfetto *importer, struct hs_sequence *sequence,
                          struct hs_bytes message);

/* packets.c */

struct hs_compressed_packets {
    struct hs_bytes bytes;
    enum hs_codec codec;
};

/* `input_offset` is where the packet's bytes lie in the input, or HS_NOT_IN_FILE. If they hold compressed
 * packets, nothing is done but to give those in *compressed. */
hs_status hs_read_packet(struct hs_perfetto *importer, struct hs_bytes bytes, uint64_t input_offset,
                         struct hs_compressed_packets *compressed);

/* replay.c */

hs_status hs_enqueue(struct hs_perfetto *importer, enum hs_packet_field field,
                     const struct hs_payload *payload);

#endif
