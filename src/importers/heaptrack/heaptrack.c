/* A recording has a line for each event, and is read as it comes. Numbers are hexadecimal.
 *
 *   v 10400 3          the versions of heaptrack and of the file
 *   X ./app --flag     the command
 *   I 1000 5e26b9      the size of a page
 *   A                  heaptrack was attached to a running process
 *   s 4 main           a string; before file version 3, without its length
 *   i 4005d6 1 2 3 c   an address and its module, then function, file and line, innermost first
 *   t 1 0              a trace: an address, and the trace of its caller
 *   a 64 1             a kind of block: its size and trace
 *   + 0                a block of that kind is allocated
 *   - 0                or freed
 *   c fa               the time, in milliseconds
 *   R 450              the resident pages
 *   # ips: 1           the last line, which counts the addresses
 *
 * Kinds of block count from 0. Strings, addresses and traces count from 1, and 0 is none.
 */
#include "importers/heaptrack/heaptrack.h"

#include <inttypes.h>

#include "importers/heaptrack/timeline.h"
#include "importers/profiles/samples.h"
#include "importers/profiles/text_file.h"

enum {
    NEWEST_VERSION = 3,
    FIRST_WITH_LENGTHS = 3,
    FIRST_ENDING_IN_TIME = 3,
    LONGEST_LINE = 1 << 30,
    MILLISECOND = 1000000
};

struct block_kind {
    int64_t size;
    uint32_t site; /* HS_NONE if its line was damaged. */
};

struct trace {
    uint32_t callsite, site; /* Either may be HS_NONE. */
};

struct recording {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_text_file place; /* Only for its offset and line number. */
    struct hs_buffer unfinished_line, command;
    uint64_t version, page_size;
    bool is_in_command, is_attached, has_ended, has_event_since_time;
    struct hs_sample_writer writer;
    uint32_t live_track, resident_track;

    HS_ARRAY(hs_string) strings;
    hs_u32_array frames; /* By address. */
    HS_ARRAY(struct trace) traces;
    HS_ARRAY(struct block_kind) kinds;
    hs_location_lines functions;

    struct hs_timeline timeline;
    HS_ARRAY(struct hs_amount) temporary; /* By site. */
    uint64_t last_allocated;
};

bool hs_looks_like_heaptrack(struct hs_bytes start)
{
    struct hs_lines lines = {.text = start};
    struct hs_bytes line;
    uint64_t version;
    return hs_starts_with(start, "v ") && hs_next_line(&lines, &line) && hs_take_literal(&line, "v") &&
           hs_take_hex(&line, &version) && hs_next_line(&lines, &line) &&
           (hs_starts_with(line, "X ") || hs_starts_with(line, "x "));
}

static hs_status skip_line(struct recording *recording, struct hs_bytes line)
{
    return hs_skip_line(recording->store, &recording->place, "heaptrack does not write", line);
}

static hs_status read_version(struct recording *recording, struct hs_bytes rest)
{
    enum { BEFORE_FILE_VERSIONS = 0x10200 }; /* This release number stands for file version 1. */
    uint64_t release = 0;
    hs_take_hex(&rest, &release);
    if (!hs_take_hex(&rest, &recording->version))
        recording->version = release == BEFORE_FILE_VERSIONS;
    if (recording->version && recording->version <= NEWEST_VERSION)
        return HS_OK;
    return hs_fail(recording->pool->env, HS_FORMAT,
                   "this heaptrack recording has file version %" PRIu64
                   ", and heapsql reads 1 to %d, from heaptrack 1.0 on",
                   recording->version, NEWEST_VERSION);
}

static hs_status read_string(struct recording *recording, struct hs_bytes line)
{
    struct hs_bytes text = hs_skip(line, 2);
    uint64_t size;
    if (recording->version >= FIRST_WITH_LENGTHS) {
        bool is_sound = hs_take_hex(&text, &size) && text.size && text.size - 1 == size;
        text = is_sound ? hs_skip(text, 1) : HS_ABSENT;
        if (!is_sound)
            HS_TRY(skip_line(recording, line));
    }
    hs_string id = 0;
    if (text.size)
        HS_TRY(hs_intern(recording->store, text, &id));
    return HS_PUSH(recording->pool, &recording->strings, id);
}

static bool take_index(struct hs_bytes *text, uint32_t count, uint32_t *index)
{
    struct hs_bytes rest = *text;
    uint64_t number;
    if (!hs_take_hex(&rest, &number) || number >= count)
        return false;
    *index = (uint32_t)number;
    *text = rest;
    return true;
}

static bool take_string(const struct recording *recording, struct hs_bytes *text, hs_string *string)
{
    uint32_t index;
    if (!take_index(text, recording->strings.count, &index))
        return false;
    *string = recording->strings.at[index];
    return true;
}

static hs_status add_frame(struct recording *recording, hs_string module, uint64_t address)
{
    uint32_t frame;
    HS_TRY(hs_track_described_frame(&recording->writer, module, address, &recording->functions, &frame));
    return HS_PUSH(recording->pool, &recording->frames, frame);
}

/* Here and below, a damaged line keeps its number, since later lines count on that. */
static hs_status read_address(struct recording *recording, struct hs_bytes line)
{
    struct hs_bytes rest = hs_skip(line, 1);
    uint64_t address = 0;
    hs_string module = 0;
    bool is_sound = hs_take_hex(&rest, &address) && take_string(recording, &rest, &module);
    recording->functions.count = 0;
    for (struct hs_location_line function = {0}; take_string(recording, &rest, &function.name);) {
        uint64_t number;
        function.place = (struct hs_source_place){0};
        if (take_string(recording, &rest, &function.place.file) && hs_take_hex(&rest, &number))
            function.place.line = hs_integer_if(number && number <= INT32_MAX, (int64_t)number);
        HS_TRY(HS_PUSH(recording->pool, &recording->functions, function));
    }
    if (!is_sound || rest.size)
        HS_TRY(skip_line(recording, line));
    return add_frame(recording, module, address);
}

static hs_status read_trace(struct recording *recording, struct hs_bytes line)
{
    struct hs_bytes rest = hs_skip(line, 1);
    uint32_t address = 0;
    uint32_t caller = 0;
    if (!take_index(&rest, recording->frames.count, &address) ||
        !take_index(&rest, recording->traces.count, &caller) || rest.size)
        HS_TRY(skip_line(recording, line));
    struct trace trace = {recording->traces.at[caller].callsite, HS_NONE};
    HS_TRY(hs_track_call(&recording->trackers->stacks, recording->frames.at[address], &trace.callsite));
    return HS_PUSH(recording->pool, &recording->traces, trace);
}

static hs_status add_site(struct recording *recording, struct trace *trace)
{
    struct hs_site site = {.callsite = trace->callsite};
    if (site.callsite == HS_NONE)
        HS_TRY(hs_unknown_stack(&recording->writer, &site.callsite));
    trace->site = recording->timeline.sites.count;
    HS_TRY(HS_PUSH(recording->pool, &recording->temporary, (struct hs_amount){0}));
    return HS_PUSH(recording->pool, &recording->timeline.sites, site);
}

static hs_status read_block_kind(struct recording *recording, struct hs_bytes line)
{
    struct hs_bytes rest = hs_skip(line, 1);
    uint64_t size;
    uint32_t index;
    if (!hs_take_hex(&rest, &size) || size > INT64_MAX ||
        !take_index(&rest, recording->traces.count, &index) || rest.size) {
        HS_TRY(skip_line(recording, line));
        return HS_PUSH(recording->pool, &recording->kinds, (struct block_kind){0, HS_NONE});
    }
    struct trace *trace = &recording->traces.at[index];
    if (trace->site == HS_NONE)
        HS_TRY(add_site(recording, trace));
    return HS_PUSH(recording->pool, &recording->kinds, (struct block_kind){(int64_t)size, trace->site});
}

/* A block is temporary if its free comes right after its allocation. As in heaptrack_print, whose counts
 * these equal, a free leaves kind 0 as the last that was allocated. */
static inline hs_status take_event(struct recording *recording, struct hs_bytes line, uint64_t index)
{
    if (index >= recording->kinds.count || recording->kinds.at[index].site == HS_NONE)
        return skip_line(recording, line);
    struct block_kind kind = recording->kinds.at[index];
    recording->has_event_since_time = true;
    if (line.data[0] == '+') {
        recording->last_allocated = index;
        return hs_timeline_allocate(&recording->timeline, kind.site, kind.size);
    }
    const struct hs_site_totals *totals = &recording->timeline.sites.at[kind.site].totals;
    if (totals->freed.count == totals->allocated.count)
        return hs_skip_line(recording->store, &recording->place, "no block is live for", line);
    if (recording->last_allocated == index)
        hs_count_block(&recording->temporary.at[kind.site], kind.size);
    recording->last_allocated = 0;
    return hs_timeline_free(&recording->timeline, kind.site, kind.size);
}

static hs_status read_time(struct recording *recording, struct hs_bytes line, uint64_t milliseconds)
{
    struct hs_timeline *timeline = &recording->timeline;
    recording->has_event_since_time = false;
    if (milliseconds > (UINT64_C(1) << 61) / MILLISECOND ||
        (int64_t)milliseconds * MILLISECOND < timeline->now)
        return hs_skip_line(recording->store, &recording->place, "the time is out of order in", line);
    int64_t ts = (int64_t)milliseconds * MILLISECOND;
    if (ts > timeline->now)
        HS_TRY(hs_timeline_advance(timeline, ts));
    return hs_add_reading(recording->store, recording->live_track, ts, (double)timeline->live_bytes);
}

static hs_status read_numbered_line(struct recording *recording, struct hs_bytes line)
{
    struct hs_bytes rest = hs_skip(line, 1);
    uint64_t number;
    if (!hs_take_hex(&rest, &number) || (rest.size && line.data[0] != 'I'))
        return skip_line(recording, line);
    switch (line.data[0]) {
    case 'I':
        recording->page_size = number;
        return HS_OK;
    case 'c':
        return read_time(recording, line, number);
    case 'R':
        return hs_add_reading(recording->store, recording->resident_track, recording->timeline.now,
                              (double)number * (double)recording->page_size);
    default:
        return take_event(recording, line, number);
    }
}

/* Were a line of these kinds lost, all later ones would have the wrong numbers. */
static hs_status read_comment(struct recording *recording, struct hs_bytes line)
{
    struct hs_bytes rest = line;
    int64_t count;
    bool is_last = hs_take_literal(&rest, "# ips:");
    if (!is_last && !hs_take_literal(&rest, "# strings:"))
        return HS_OK;
    recording->has_ended = is_last;
    if (hs_take_decimal(&rest, &count) &&
        count == (is_last ? recording->frames.count : recording->strings.count) - 1)
        return HS_OK;
    return hs_skip_line(recording->store, &recording->place,
                        "lines are missing, so names may be wrong:", line);
}

/* The command's arguments may hold line breaks. The size of a page always follows it. */
static bool continues_command(struct hs_bytes line)
{
    uint64_t number;
    return !(hs_take_literal(&line, "I ") && hs_take_hex(&line, &number) && hs_take_hex(&line, &number) &&
             !line.size) &&
           !(hs_take_literal(&line, "s ") && hs_take_hex(&line, &number));
}

static hs_status read_line(struct recording *recording, struct hs_bytes line)
{
    line.size -= hs_ends_with(line, "\r");
    recording->is_in_command = recording->is_in_command && continues_command(line);
    if (recording->is_in_command) {
        hs_buffer_add_char(&recording->command, '\n');
        hs_buffer_add(&recording->command, line);
        return recording->command.status;
    }
    if (!line.size)
        return HS_OK;
    if (recording->has_ended)
        return hs_skip_line(recording->store, &recording->place, "the recording has ended before", line);
    switch (line.data[0]) {
    case 'v':
        return recording->version ? skip_line(recording, line) : read_version(recording, hs_skip(line, 1));
    case 'x':
        if (recording->place.number > 2)
            return skip_line(recording, line);
        return hs_fail(recording->pool->env, HS_FORMAT,
                       "this is a raw heaptrack recording; on the machine that made it, run `heaptrack "
                       "--interpret FILE`, or before heaptrack 1.5 the command that it printed");
    case 'X':
        if (recording->command.bytes.count)
            return skip_line(recording, line);
        recording->is_in_command = true;
        hs_buffer_add(&recording->command, hs_trim(hs_skip(line, 1)));
        return recording->command.status;
    case 'A':
        recording->is_attached = true;
        return HS_OK;
    case 'S': /* A leak suppression from the program. */
        return HS_OK;
    case '#':
        return read_comment(recording, line);
    case 's':
        return read_string(recording, line);
    case 'i':
        return read_address(recording, line);
    case 't':
        return read_trace(recording, line);
    case 'a':
        return read_block_kind(recording, line);
    case '+':
    case '-':
    case 'c':
    case 'R':
    case 'I':
        return read_numbered_line(recording, line);
    default:
        return skip_line(recording, line);
    }
}

static void count_line(struct recording *recording, size_t size)
{
    recording->place.number++;
    recording->place.offset = recording->place.next;
    recording->place.next += size + 1;
}

/* Nearly every line is an allocation or a free of a few bytes, for which a search for the line's end would
 * cost more than the rest. Returns the size of such a line at the start of `text`, or 0. */
static inline size_t scan_event(struct hs_bytes text, uint64_t *index)
{
    enum { LONGEST = sizeof "+ ffffffff" };
    if (text.size < LONGEST || (text.data[0] != '+' && text.data[0] != '-') || text.data[1] != ' ')
        return 0;
    *index = 0;
    for (size_t size = 2; size < LONGEST; size++) {
        uint8_t byte = text.data[size];
        if ((uint8_t)(byte - '0') > 9 && (uint8_t)(byte - 'a') > 5)
            return byte == '\n' && size > 2 ? size : 0;
        *index = *index << 4 | ((byte & 15U) + 9 * (byte >> 6U));
    }
    return 0;
}

/* Takes the text up to its first line's end, or all of it. */
static hs_status take_line(struct recording *recording, struct hs_bytes *text)
{
    struct hs_buffer *unfinished = &recording->unfinished_line;
    const uint8_t *end = memchr(text->data, '\n', text->size);
    struct hs_bytes line = end ? hs_head(*text, (size_t)(end - text->data)) : *text;
    *text = hs_skip(*text, line.size + 1);
    if (!end || unfinished->bytes.count) {
        if (unfinished->bytes.count + line.size > LONGEST_LINE)
            return hs_fail(recording->pool->env, HS_LIMIT, "a line is longer than 1 GiB");
        hs_buffer_add(unfinished, line);
        if (!end || unfinished->status != HS_OK)
            return unfinished->status;
        line = hs_buffer_bytes(unfinished);
        hs_buffer_reset(unfinished);
    }
    count_line(recording, line.size);
    return read_line(recording, line);
}

hs_status hs_feed_heaptrack(struct hs_file *file, struct hs_bytes bytes)
{
    struct recording *recording = file->importer_state;
    while (bytes.size) {
        uint64_t index;
        bool is_plain =
            !recording->unfinished_line.bytes.count && !recording->is_in_command && !recording->has_ended;
        size_t size = is_plain ? scan_event(bytes, &index) : 0;
        if (!size) {
            HS_TRY(take_line(recording, &bytes));
            continue;
        }
        count_line(recording, size);
        HS_TRY(take_event(recording, hs_bytes_at(bytes.data, size), index));
        bytes = hs_bytes_at(bytes.data + size + 1, bytes.size - size - 1);
    }
    return hs_check_cancelled(file->pool.env);
}

hs_status hs_begin_heaptrack(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct hs_pool *pool = &file->pool;
    struct recording *recording = file->importer_state = hs_alloc(pool, 1, sizeof *recording);
    if (!recording)
        return HS_NOMEM;
    *recording = (struct recording){.trackers = trackers,
                                    .store = trackers->store,
                                    .pool = pool,
                                    .unfinished_line = hs_buffer_new(pool),
                                    .command = hs_buffer_new(pool),
                                    .writer = hs_sample_writer_new(trackers, pool),
                                    .timeline = {pool}};
    uint32_t *upid = &recording->writer.upid;
    HS_TRY(hs_stats_open_scope(trackers->store, 0, file->trace_id));
    HS_TRY(hs_add_unknown_process(&trackers->processes, upid));
    HS_TRY(hs_process_track(&trackers->counters, *upid, "process_memory", "heaptrack.live",
                            &recording->live_track));
    HS_TRY(hs_process_track(&trackers->counters, *upid, "process_memory", "mem.rss",
                            &recording->resident_track));
    HS_TRY(HS_PUSH(pool, &recording->strings, 0));
    HS_TRY(add_frame(recording, 0, 0));
    return HS_PUSH(pool, &recording->traces, (struct trace){HS_NONE, HS_NONE});
}

static hs_status write_temporary(struct recording *recording, struct hs_profile_dump dump)
{
    uint32_t row;
    dump.lacks_frees = true;
    HS_TRY(hs_intern_text(recording->store, "heaptrack.temporary", &dump.heap_name));
    HS_TRY(hs_track_profile_dump(&recording->trackers->heap_profiles, dump, &row));
    for (uint32_t site = 0; site < recording->temporary.count; site++)
        HS_TRY(hs_add_allocation(recording->store, row, recording->timeline.sites.at[site].callsite,
                                 recording->temporary.at[site].count, recording->temporary.at[site].bytes));
    return HS_OK;
}

hs_status hs_end_heaptrack(struct hs_file *file)
{
    struct recording *recording = file->importer_state;
    if (!recording->has_ended && !recording->timeline.peak_number)
        return hs_fail(file->pool.env, HS_FORMAT,
                       "the heaptrack recording is cut off before its first allocation");
    if (!recording->has_ended || recording->unfinished_line.bytes.count)
        HS_TRY(hs_note_cut(recording->store, recording->place.next, "the heaptrack recording is cut off"));
    /* A program that exits writes the time last. The lines after that come from heaptrack, however it ended.
     */
    if (recording->has_event_since_time && recording->version >= FIRST_ENDING_IN_TIME)
        HS_TRY(hs_note_cut(
            recording->store, recording->place.next,
            "the program was killed, or called _exit or exec, so heaptrack lost its last allocations"));
    HS_TRY(hs_describe_process(recording->store, recording->writer.upid, 0,
                               hs_buffer_bytes(&recording->command)));
    struct hs_profile_dump dump = hs_exact_dump(recording->writer.upid, 0);
    dump.from_startup = !recording->is_attached;
    HS_TRY(hs_intern_text(recording->store, "heaptrack", &dump.heap_name));
    HS_TRY(hs_timeline_write(&recording->timeline, recording->trackers, dump, &dump.ts));
    dump.start_ts = dump.ts;
    return write_temporary(recording, dump);
}
