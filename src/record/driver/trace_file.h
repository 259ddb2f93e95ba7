/* The trace that a recording writes. It grows by whole packets, so it can be read at any time, and it keeps
 * what it has if heapsql is killed. Times are those of ledger_now.
 *
 * An older file stays in its place until there is a dump, and comes back if the recording fails. An empty one
 * in a place that is not named only holds the name. */
#ifndef RECORD_DRIVER_TRACE_FILE_H
#define RECORD_DRIVER_TRACE_FILE_H

#include "base/wire_writer.h"
#include "host/output_file.h"

#include <heapsql.h>

enum trace_payload {
    PAYLOAD_PROCESS_TREE = 2,
    PAYLOAD_CLOCK_SNAPSHOT = 6,
    PAYLOAD_PROCESS_STATS = 9,
    PAYLOAD_INTERNED_DATA = 12,
    PAYLOAD_PROFILE = 37,
    PAYLOAD_ATTRIBUTES = 126,
    PAYLOAD_HEAP_ERROR = 1853,
    PAYLOAD_GAP = 1854,
    PAYLOAD_WITHDRAWN_GAP = 1855, /* No reader knows it, so all skip it. */
};

/* Interned ids and running totals belong to a sequence. All zeros is one that has no packets yet. */
struct sequence {
    uint32_t id;
};

/* It must not move once it is open. */
struct trace_file {
    struct output_file output; /* Until the trace is put in its place. */
    struct output_file growing;
    char *target;
    struct temporary *older; /* The file that was replaced, or NULL. */
    uint64_t opening_gap;    /* Where the tag of the gap that says the recording is unfinished lies. */
    bool has_failed, has_dump, is_placed;
    bool has_nameless_frames; /* Since symbols were last added. */
    uint32_t sequence_count;
    uint64_t coarse_clock_lag;
    struct sequence own_sequence;
    struct hs_buffer waiting, packet;
    struct hs_env env;
    struct hs_pool pool;
};

/* Returns false after reporting why it could not. Either way, close it. */
bool trace_file_open(struct trace_file *file, struct output_place place);

/* Until this, the trace has a gap which says that it is unfinished. */
void trace_file_end(struct trace_file *file);

/* Returns whether the trace stays: it has a dump, and all of it was written. */
bool trace_file_close(struct trace_file *file);

/* Empties `payload`. `sequence` may be NULL for a packet that needs none. */
void trace_file_add(struct trace_file *file, struct sequence *sequence, uint64_t time,
                    enum trace_payload field, struct hs_buffer *payload);
void trace_file_add_setting(struct trace_file *file, const char *name, uint64_t value);
void trace_file_add_gap(struct trace_file *file, struct hs_bytes sentence);
void trace_file_flush(struct trace_file *file);

/* Loads what has been written, and names its frames both there and in the file. NULL after a failure. */
struct heapsql *trace_file_symbolize(struct trace_file *file, heapsql_names *names);

/* Adds `inner` to `out` as a field, and empties it. */
void move_nested(struct hs_buffer *out, uint32_t number, struct hs_buffer *inner);

#endif
