#include "shell/record/trace_file.h"

#include "record/protocol.h"
#include "shell/util/console.h"
#include "symbols/symbolize.h"

#include <fcntl.h>
#include <unistd.h>

enum { TRACE_PACKET = 1, PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_FLAGS = 13, STATE_CLEARED = 1 };
enum { SNAPSHOT_CLOCKS = 1, CLOCK_ID = 1, CLOCK_TIMESTAMP = 2, ID_MONOTONIC_COARSE = 4, ID_BOOTTIME = 6 };
enum { ATTRIBUTES = 1, ATTRIBUTE_KEY = 1, ATTRIBUTE_TEXT = 3 };
enum { MOST_WAITING = 1 << 20 };

void move_nested(struct hs_buffer *out, uint32_t number, struct hs_buffer *inner)
{
    hs_wire_add_nested(out, number, inner);
    hs_buffer_reset(inner);
}

static void add_clock(struct hs_buffer *snapshot, unsigned id, uint64_t reading)
{
    struct hs_buffer clock = hs_buffer_new(snapshot->pool);
    hs_wire_add_integer(&clock, CLOCK_ID, id);
    hs_wire_add_integer(&clock, CLOCK_TIMESTAMP, reading);
    hs_wire_add_nested(snapshot, SNAPSHOT_CLOCKS, &clock);
}

/* The format puts the times of dumps on the coarse clock. */
static void link_clocks(struct trace_file *file)
{
    uint64_t coarse = nanoseconds_on(CLOCK_MONOTONIC_COARSE);
    uint64_t now = ledger_now();
    file->coarse_clock_lag = now - coarse;
    struct hs_buffer snapshot = hs_buffer_new(&file->pool);
    add_clock(&snapshot, ID_BOOTTIME, now);
    add_clock(&snapshot, ID_MONOTONIC_COARSE, coarse);
    trace_file_add(file, NULL, now, PAYLOAD_CLOCK_SNAPSHOT, &snapshot);
}

/* Readers need to know, because heapprofd does not scale its counts for sampling. */
static void name_recorder(struct trace_file *file)
{
    struct hs_buffer attribute = hs_buffer_new(&file->pool);
    struct hs_buffer list = attribute;
    hs_wire_add_bytes(&attribute, ATTRIBUTE_KEY, hs_text("recorder"));
    hs_wire_add_bytes(&attribute, ATTRIBUTE_TEXT, hs_text("heapsql " HEAPSQL_VERSION));
    hs_wire_add_nested(&list, ATTRIBUTES, &attribute);
    trace_file_add(file, NULL, ledger_now(), PAYLOAD_ATTRIBUTES, &list);
}

bool trace_file_open(struct trace_file *file, struct output_place place)
{
    *file = (struct trace_file){.pool = hs_pool_new(&file->env), .has_failed = true};
    hs_env_init(&file->env, 0);
    file->waiting = file->packet = hs_buffer_new(&file->pool);
    if (!output_open(&file->output, place, FILE_TRACE))
        return false;
    if (!file->output.temporary) {
        console_report("%s: a recording is read back to name its frames, so it needs a file of its own",
                       file->output.name);
        return false;
    }
    file->has_failed = false;
    link_clocks(file);
    name_recorder(file);
    return true;
}

void trace_file_place(struct trace_file *file)
{
    file->placed = (struct output_file){
        .name = file->output.name,
        .is_open = true,
        .fd = fcntl(file->output.fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
    };
    file->has_failed = !output_finish(&file->output, true);
    trace_file_flush(file);
}

bool trace_file_close(struct trace_file *file)
{
    output_finish(&file->output, false);
    hs_pool_clear(&file->pool);
    return output_finish(&file->placed, !file->has_failed);
}

static void append(struct trace_file *file, struct hs_bytes packets)
{
    file->has_failed = file->has_failed || !output_write(&file->placed, packets.data, packets.size);
}

void trace_file_flush(struct trace_file *file)
{
    append(file, hs_buffer_bytes(&file->waiting));
    hs_buffer_reset(&file->waiting);
}

void trace_file_add(struct trace_file *file, struct sequence *sequence, uint64_t time,
                    enum trace_payload field, struct hs_buffer *payload)
{
    sequence = sequence ? sequence : &file->own_sequence;
    if (!sequence->id) {
        sequence->id = ++file->sequence_count;
        hs_wire_add_integer(&file->packet, PACKET_FLAGS, STATE_CLEARED);
    }
    hs_wire_add_integer(&file->packet, PACKET_TIMESTAMP, time);
    hs_wire_add_integer(&file->packet, PACKET_SEQUENCE, sequence->id);
    move_nested(&file->packet, field, payload);
    move_nested(&file->waiting, TRACE_PACKET, &file->packet);
    must(file->waiting.status);
    if (file->waiting.bytes.count > MOST_WAITING)
        trace_file_flush(file);
}

static bool add_symbols(struct trace_file *file, heapsql *handle)
{
    struct symbol_search search = {.tries_own_paths = true, .tries_system_debug = true};
    struct symbols symbols;
    if (!symbolize(handle, &search, &symbols))
        console_report("%s: warning: its frames have no names: %s", file->placed.name, symbols.error);
    append(file, symbols.packets);
    bool is_done = !symbols.packets.size ||
                   heapsql_annotate(handle, symbols.packets.data, symbols.packets.size) == HEAPSQL_OK;
    symbols_free(&symbols);
    return is_done;
}

heapsql *trace_file_symbolize(struct trace_file *file)
{
    trace_file_flush(file);
    file->has_nameless_frames = false;
    if (file->has_failed)
        return NULL;
    heapsql *handle;
    heapsql_open(NULL, &handle);
    allocated(handle);
    lseek(file->placed.fd, 0, SEEK_SET);
    bool is_loaded =
        heapsql_load_fd(handle, file->placed.fd) == HEAPSQL_OK && heapsql_finish(handle) == HEAPSQL_OK;
    lseek(file->placed.fd, 0, SEEK_END);
    if (is_loaded && add_symbols(file, handle))
        return handle;
    console_report("%s: warning: cannot read it back: %s", file->placed.name, heapsql_message(handle));
    heapsql_close(handle);
    return NULL;
}
