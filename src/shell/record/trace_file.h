/* The trace that a recording writes. It grows by whole packets, so it can be read at any time, and it keeps
 * what it has if heapsql is killed. Times are those of ledger_now. */
#ifndef SHELL_RECORD_TRACE_FILE_H
#define SHELL_RECORD_TRACE_FILE_H

#include "base/wire_writer.h"
#include "shell/util/output_file.h"

enum trace_payload {
    PAYLOAD_PROCESS_TREE = 2,
    PAYLOAD_CLOCK_SNAPSHOT = 6,
    PAYLOAD_PROCESS_STATS = 9,
    PAYLOAD_INTERNED_DATA = 12,
    PAYLOAD_PROFILE = 37,
    PAYLOAD_ATTRIBUTES = 126,
    PAYLOAD_HEAP_ERROR = 1853,
};

/* Interned ids and running totals belong to a sequence. All zeros is one that has no packets yet. */
struct sequence {
    uint32_t id;
};

/* It must not move once it is open. */
struct trace_file {
    struct output_file output; /* Until the trace is put in its place. */
    struct output_file placed;
    bool has_failed;
    bool has_nameless_frames; /* Since symbols were last added. */
    uint32_t sequence_count;
    uint64_t coarse_clock_lag;
    struct sequence own_sequence;
    struct hs_buffer waiting, packet;
    struct hs_env env;
    struct hs_pool pool;
};

/* A file that is already at `path` stays until trace_file_place. Returns false after reporting why it could
 * not. Either way, close it. */
bool trace_file_open(struct trace_file *file, struct output_place place);
void trace_file_place(struct trace_file *file);

/* Returns false if a failure has been reported. */
bool trace_file_close(struct trace_file *file);

/* Empties `payload`. `sequence` may be NULL for a packet that needs none. */
void trace_file_add(struct trace_file *file, struct sequence *sequence, uint64_t time,
                    enum trace_payload field, struct hs_buffer *payload);
void trace_file_flush(struct trace_file *file);

/* Loads what has been written, and names its frames both there and in the file. NULL after a failure. */
struct heapsql *trace_file_symbolize(struct trace_file *file);

/* Adds `inner` to `out` as a field, and empties it. */
void move_nested(struct hs_buffer *out, uint32_t number, struct hs_buffer *inner);

#endif
