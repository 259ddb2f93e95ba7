#include "record/driver/trace_file.h"

#include "base/wire.h"
#include "host/console.h"
#include "host/temporary.h"
#include "record/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TRACE_PACKET = 1, PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_FLAGS = 13, STATE_CLEARED = 1 };
enum { SNAPSHOT_CLOCKS = 1, CLOCK_ID = 1, CLOCK_TIMESTAMP = 2, ID_MONOTONIC_COARSE = 4, ID_BOOTTIME = 6 };
enum { ATTRIBUTES = 1, ATTRIBUTE_KEY = 1, ATTRIBUTE_NUMBER = 2, ATTRIBUTE_TEXT = 3 };
enum { GAP_DESCRIPTION = 2 };
enum { MOST_WAITING = 1 << 20 };

void move_nested(struct hs_buffer *out, uint32_t number, struct hs_buffer *inner)
{
    hs_wire_add_nested(out, number, inner);
    hs_buffer_reset(inner);
}

static void append(struct trace_file *file, struct hs_bytes bytes)
{
    file->has_failed = file->has_failed || !output_write(&file->growing, bytes.data, bytes.size);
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

void trace_file_add_setting(struct trace_file *file, const char *name, uint64_t value)
{
    struct hs_buffer attribute = hs_buffer_new(&file->pool);
    struct hs_buffer list = attribute;
    hs_wire_add_bytes(&attribute, ATTRIBUTE_KEY, hs_text(name));
    hs_wire_add_integer(&attribute, ATTRIBUTE_NUMBER, value);
    hs_wire_add_nested(&list, ATTRIBUTES, &attribute);
    trace_file_add(file, NULL, ledger_now(), PAYLOAD_ATTRIBUTES, &list);
}

void trace_file_add_gap(struct trace_file *file, struct hs_bytes sentence)
{
    struct hs_buffer gap = hs_buffer_new(&file->pool);
    hs_wire_add_bytes(&gap, GAP_DESCRIPTION, sentence);
    trace_file_add(file, NULL, ledger_now(), PAYLOAD_GAP, &gap);
}

/* If heapsql is killed, this is what keeps the trace from passing for whole. */
static void add_opening_gap(struct trace_file *file)
{
    static const char sentence[] =
        "the recording is not finished: it is still running, or heapsql was killed";
    enum { TAG_SIZE = 2, FRAMING_SIZE = 3 }; /* Two lengths and the description's tag. */
    trace_file_add_gap(file, hs_text(sentence));
    file->opening_gap = file->waiting.bytes.count - strlen(sentence) - FRAMING_SIZE - TAG_SIZE;
}

/* The two tags differ only in their first byte, so a reader never meets half a change. */
void trace_file_end(struct trace_file *file)
{
    trace_file_flush(file);
    uint8_t first_byte = (HS_BYTES(PAYLOAD_WITHDRAWN_GAP) & 0x7f) | 0x80;
    if (!file->has_failed)
        lseek(file->growing.fd, (off_t)file->opening_gap, SEEK_SET);
    append(file, hs_bytes_at(&first_byte, 1));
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
    file->growing = (struct output_file){
        .name = file->output.name,
        .is_open = true,
        .fd = fcntl(file->output.fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
    };
    file->target = allocated(strdup(hs_buffer_string(&file->output.target)));
    file->has_failed = false;
    link_clocks(file);
    name_recorder(file);
    add_opening_gap(file);
    return true;
}

/* A link leaves it in place meanwhile, but not every file system has links. */
static bool set_older_aside(struct trace_file *file)
{
    char *folder = allocated(strdup(file->target));
    int fd;
    file->older = temporary_create(dirname(folder), S_IRUSR, &fd);
    free(folder);
    if (file->older) {
        close(fd);
        unlink(file->older->path);
        if (link(file->target, file->older->path) == 0 || rename(file->target, file->older->path) == 0)
            return true;
    }
    console_report("%s: cannot set the older file aside: %s", file->growing.name, strerror(errno));
    return false;
}

static void place_when_due(struct trace_file *file)
{
    if (file->has_failed || !file->output.is_open)
        return;
    struct stat older;
    bool has_older = stat(file->target, &older) == 0 && (older.st_size || file->output.place.is_named);
    if (has_older && !file->has_dump)
        return;
    file->has_failed = (has_older && !set_older_aside(file)) || !output_finish(&file->output, true);
    file->is_placed = !file->has_failed;
}

bool trace_file_close(struct trace_file *file)
{
    output_finish(&file->output, false);
    bool stays = output_finish(&file->growing, file->is_placed && file->has_dump && !file->has_failed);
    if (file->older) {
        /* Between two names of one file, rename does nothing. */
        bool is_linked = !file->is_placed && access(file->target, F_OK) == 0;
        temporary_finish(file->older, stays || is_linked ? NULL : file->target);
    } else if (file->is_placed && !stays) {
        unlink(file->target);
    }
    free(file->target);
    hs_pool_clear(&file->pool);
    return stays;
}

void trace_file_flush(struct trace_file *file)
{
    append(file, hs_buffer_bytes(&file->waiting));
    hs_buffer_reset(&file->waiting);
    place_when_due(file);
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

static bool add_symbols(struct trace_file *file, heapsql *handle, heapsql_names *names)
{
    heapsql_status status = heapsql_apply_names(handle, names, HEAPSQL_TELL_DOUBTS);
    if (status == HEAPSQL_IO)
        console_report("%s: warning: its frames have no names: %s", file->growing.name,
                       heapsql_message(handle));
    const void *packets;
    size_t size;
    if (heapsql_names_packets(names, HEAPSQL_SYMBOL_PACKETS, &packets, &size) != HEAPSQL_OK)
        allocated(NULL);
    append(file, hs_bytes_at(packets, size));
    return status == HEAPSQL_OK || status == HEAPSQL_IO;
}

heapsql *trace_file_symbolize(struct trace_file *file, heapsql_names *names)
{
    trace_file_flush(file);
    file->has_nameless_frames = false;
    if (file->has_failed)
        return NULL;
    heapsql *handle;
    heapsql_open(NULL, &handle);
    allocated(handle);
    lseek(file->growing.fd, 0, SEEK_SET);
    bool is_loaded =
        heapsql_load_fd(handle, file->growing.fd) == HEAPSQL_OK && heapsql_finish(handle) == HEAPSQL_OK;
    lseek(file->growing.fd, 0, SEEK_END);
    if (is_loaded && add_symbols(file, handle, names))
        return handle;
    console_report("%s: warning: cannot read it back: %s", file->growing.name, heapsql_message(handle));
    heapsql_close(handle);
    return NULL;
}
