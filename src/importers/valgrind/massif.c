/* After the lines `desc:`, `cmd:` and `time_unit:`, a massif profile is a list of snapshots:
 *
 *   snapshot=1
 *   time=47880
 *   mem_heap_B=39900
 *   mem_heap_extra_B=7980
 *   mem_stacks_B=0
 *   heap_tree=detailed                      or peak, or empty if no tree follows
 *   n1: 39900 (heap allocation functions)   a node's number of children, its bytes with theirs, and its frame
 *    n0: 39900 0x109186: main (app.c:23)    children are callers
 *
 * Most snapshots have no tree. As dumps they would hide every stack, so they are only readings of counters,
 * unless the heap's end or its peak would be missed.
 */
#include "importers/profiles/text_file.h"
#include "importers/valgrind/valgrind.h"
#include "importers/valgrind/words.h"

#define NO_STACKS "[no stacks in this snapshot]" /* The module heapsql.dumps knows this name. */

enum { DEEPEST_TREE = 2000 };

enum field { NUMBER, TIME, HEAP, EXTRA, STACKS, FIELD_COUNT };
static const char *const field_names[] = {
    "snapshot=", "time=", "mem_heap_B=", "mem_heap_extra_B=", "mem_stacks_B="};
static const char *const track_names[] = {
    [HEAP] = "massif.heap", [EXTRA] = "massif.extra", [STACKS] = "massif.stacks"};

struct snapshot {
    int64_t fields[FIELD_COUNT];
    bool has_tree, is_dump;
    struct hs_range stacks;
};

/* A node whose children are being read. */
struct open_node {
    int64_t children_left, bytes_left;
};

struct massif {
    struct hs_file *file;
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_text_file lines;
    struct hs_bytes line; /* The next to be read; empty at the end. */
    struct hs_buffer command;
    int64_t time_scale;
    bool counts_pages;
    struct hs_sample_writer writer;
    HS_ARRAY(struct snapshot) snapshots;
    hs_stack_amounts_array stacks;
    HS_ARRAY(struct open_node) open_nodes;
    hs_u32_array frames; /* Of those but the root. */
};

bool hs_looks_like_massif(struct hs_bytes start)
{
    struct hs_sniffed_text room;
    struct hs_lines lines = hs_sniff_lines(start, &room);
    struct hs_bytes line;
    return hs_next_content(&lines, &line) && hs_starts_with(line, "desc:") &&
           (hs_starts_with(line, "desc: -") || hs_contains(lines.text, "\ncmd: "));
}

static void advance(struct massif *massif)
{
    if (!hs_read_text_content(&massif->lines, &massif->line))
        massif->line = HS_ABSENT;
}

static hs_status read_header(struct massif *massif)
{
    for (advance(massif); massif->line.size && !hs_take_literal(&massif->line, "cmd:"); advance(massif))
        massif->counts_pages |= hs_contains(massif->line, "--pages-as-heap=yes");
    /* The command's arguments may hold line breaks. */
    for (; massif->line.data && !hs_take_literal(&massif->line, "time_unit:"); advance(massif)) {
        hs_buffer_add_text(&massif->command, massif->command.bytes.count ? "\n" : "");
        hs_buffer_add(&massif->command, hs_trim(massif->line));
    }
    HS_TRY(massif->command.status);
    HS_TRY(hs_use_valgrind_time_unit(massif->file, hs_trim(massif->line), &massif->time_scale));
    advance(massif);
    return HS_OK;
}

static bool read_fields(struct massif *massif, struct snapshot *snapshot)
{
    for (size_t field = 0; field < FIELD_COUNT; field++, advance(massif)) {
        struct hs_bytes rest = massif->line;
        if (!hs_take_literal(&rest, field_names[field]) ||
            !hs_take_decimal(&rest, &snapshot->fields[field]) || rest.size || snapshot->fields[field] < 0)
            return false;
    }
    snapshot->has_tree = hs_equal(massif->line, hs_text("heap_tree=detailed")) ||
                         hs_equal(massif->line, hs_text("heap_tree=peak"));
    if (!snapshot->has_tree && !hs_equal(massif->line, hs_text("heap_tree=empty")))
        return false;
    advance(massif);
    return true;
}

static hs_status add_stack(struct massif *massif, int64_t bytes)
{
    struct hs_stack_amounts stack = {.live.bytes = bytes};
    HS_TRY(hs_track_stack(&massif->trackers->stacks, &massif->frames, &stack.callsite));
    if (stack.callsite == HS_NONE)
        HS_TRY(hs_unknown_stack(&massif->writer, &stack.callsite));
    return HS_PUSH(massif->pool, &massif->stacks, stack);
}

static hs_status push_frame(struct massif *massif, struct hs_bytes text)
{
    uint32_t frame;
    if (massif->frames.count == DEEPEST_TREE)
        return hs_fail(massif->pool->env, HS_LIMIT, "a stack has more than %d frames", DEEPEST_TREE);
    if (hs_starts_with(text, "in ") && hs_contains(text, " threshold"))
        text = hs_text("[below massif's threshold]");
    HS_TRY(hs_track_valgrind_frame(&massif->writer, text, &frame));
    return HS_PUSH(massif->pool, &massif->frames, frame);
}

/* What its children do not account for belongs to the stack that ends at a node. */
static hs_status close_nodes(struct massif *massif)
{
    for (; massif->open_nodes.count && !HS_LAST(&massif->open_nodes).children_left;
         massif->open_nodes.count--) {
        if (HS_LAST(&massif->open_nodes).bytes_left)
            HS_TRY(add_stack(massif, HS_LAST(&massif->open_nodes).bytes_left));
        massif->frames.count -= massif->frames.count > 0;
    }
    return HS_OK;
}

static hs_status read_root(struct massif *massif, struct hs_bytes text)
{
    massif->counts_pages |= hs_starts_with(text, "(page allocation");
    if (!hs_starts_with(text, "curB "))
        return HS_OK;
    return hs_fail(massif->pool->env, HS_FORMAT,
                   "this is Valgrind's --xtree-memory report, whose snapshots are different measures; record "
                   "with --tool=massif or --tool=dhat");
}

static hs_status read_tree(struct massif *massif, int64_t total, bool *is_sound)
{
    massif->open_nodes.count = massif->frames.count = 0;
    do {
        struct hs_bytes rest = massif->line;
        struct open_node node;
        struct open_node *parent = massif->open_nodes.count ? &HS_LAST(&massif->open_nodes) : NULL;
        *is_sound = hs_take_literal(&rest, "n") && hs_take_decimal(&rest, &node.children_left) &&
                    hs_take_literal(&rest, ":") && hs_take_decimal(&rest, &node.bytes_left) &&
                    node.children_left >= 0 && node.bytes_left >= 0 &&
                    (parent ? node.bytes_left <= parent->bytes_left : node.bytes_left == total);
        if (!*is_sound)
            return HS_OK;
        if (parent) {
            parent->children_left--;
            parent->bytes_left -= node.bytes_left;
        }
        HS_TRY((parent ? push_frame : read_root)(massif, hs_trim(rest)));
        HS_TRY(HS_PUSH(massif->pool, &massif->open_nodes, node));
        HS_TRY(close_nodes(massif));
        HS_TRY(hs_check_cancelled(massif->pool->env));
        advance(massif);
    } while (massif->open_nodes.count);
    return HS_OK;
}

static hs_status skip_to_snapshot(struct massif *massif, size_t first_line)
{
    if (!massif->line.size)
        return hs_note_cut(massif->store, massif->lines.end, "the massif profile ends inside a snapshot");
    HS_TRY(hs_skip_line(massif->store, &massif->lines, "the rest of a snapshot is lost from", massif->line));
    while (massif->line.size &&
           (massif->lines.number == first_line || !hs_starts_with(massif->line, field_names[NUMBER])))
        advance(massif);
    return HS_OK;
}

/* A snapshot whose tree is damaged still has its totals. */
static hs_status read_snapshot(struct massif *massif)
{
    struct snapshot snapshot = {.stacks.begin = massif->stacks.count};
    size_t first_line = massif->lines.number;
    bool has_totals = read_fields(massif, &snapshot);
    bool is_sound = has_totals;
    if (is_sound && snapshot.has_tree)
        HS_TRY(read_tree(massif, snapshot.fields[HEAP], &is_sound));
    if (!is_sound) {
        HS_TRY(skip_to_snapshot(massif, first_line));
        massif->stacks.count = snapshot.stacks.begin;
        snapshot.has_tree = false;
    }
    snapshot.stacks.end = massif->stacks.count;
    return has_totals ? HS_PUSH(massif->pool, &massif->snapshots, snapshot) : HS_OK;
}

/* Massif takes a tree at each peak that is 1% over the last. But that is the peak of heap, extra and stack
 * bytes together, and needs a later free. */
static void choose_dumps(struct massif *massif)
{
    struct snapshot *largest = massif->snapshots.at;
    int64_t most_in_dump = 0;
    for (uint32_t i = 0; i < massif->snapshots.count; i++) {
        struct snapshot *snapshot = &massif->snapshots.at[i];
        snapshot->is_dump = snapshot->has_tree || i + 1 == massif->snapshots.count;
        if (snapshot->is_dump)
            most_in_dump = HS_MAX(most_in_dump, snapshot->fields[HEAP]);
        if (snapshot->fields[HEAP] > largest->fields[HEAP])
            largest = snapshot;
    }
    largest->is_dump |= largest->fields[HEAP] - most_in_dump > most_in_dump / 100;
}

static hs_status add_placeholder(struct massif *massif, const char *name, int64_t bytes,
                                 struct hs_heap_series *series)
{
    uint32_t frame;
    struct hs_stack_amounts stack = {HS_NONE, .live.bytes = bytes};
    HS_TRY(hs_track_valgrind_frame(&massif->writer, hs_text(name), &frame));
    HS_TRY(hs_track_call(&massif->trackers->stacks, frame, &stack.callsite));
    return HS_PUSH(massif->pool, &series->next, stack);
}

static struct hs_profile_dump dump_of(const struct massif *massif, const struct snapshot *snapshot)
{
    struct hs_profile_dump dump =
        hs_exact_dump(massif->writer.upid, hs_valgrind_ts(snapshot->fields[TIME], massif->time_scale));
    dump.lacks_counts = true;
    return dump;
}

static hs_status write_heap(struct massif *massif)
{
    struct hs_heap_series series = {massif->counts_pages ? "massif.pages" : "massif"};
    choose_dumps(massif);
    for (uint32_t i = 0; i < massif->snapshots.count; i++) {
        const struct snapshot *snapshot = &massif->snapshots.at[i];
        if (!snapshot->is_dump)
            continue;
        for (uint32_t at = snapshot->stacks.begin; at < snapshot->stacks.end; at++)
            HS_TRY(HS_PUSH(massif->pool, &series.next, massif->stacks.at[at]));
        if (!snapshot->has_tree)
            HS_TRY(add_placeholder(massif, NO_STACKS, snapshot->fields[HEAP], &series));
        HS_TRY(hs_end_series_dump(massif->trackers, massif->pool, &series, dump_of(massif, snapshot)));
    }
    return HS_OK;
}

/* With --stacks=yes, the threads' stacks are a heap of their own. */
static hs_status write_thread_stacks(struct massif *massif)
{
    struct hs_heap_series series = {track_names[STACKS]};
    bool is_measured = false;
    for (uint32_t i = 0; i < massif->snapshots.count; i++)
        is_measured |= massif->snapshots.at[i].fields[STACKS] > 0;
    for (uint32_t i = 0; is_measured && i < massif->snapshots.count; i++) {
        const struct snapshot *snapshot = &massif->snapshots.at[i];
        HS_TRY(add_placeholder(massif, "[thread stacks]", snapshot->fields[STACKS], &series));
        HS_TRY(hs_end_series_dump(massif->trackers, massif->pool, &series, dump_of(massif, snapshot)));
    }
    return HS_OK;
}

static hs_status write_counters(struct massif *massif)
{
    int64_t ts = 0;
    for (uint32_t i = 0; i < massif->snapshots.count; i++) {
        const struct snapshot *snapshot = &massif->snapshots.at[i];
        ts = HS_MAX(ts, dump_of(massif, snapshot).ts);
        for (size_t field = HEAP; field < FIELD_COUNT; field++) {
            uint32_t track;
            HS_TRY(hs_process_track(&massif->trackers->counters, massif->writer.upid, "process_memory",
                                    track_names[field], &track));
            HS_TRY(hs_add_reading(massif->store, track, ts, (double)snapshot->fields[field]));
        }
    }
    return HS_OK;
}

/* A whole profile ends in the last line of a snapshot, and not in the rule above the next. */
static hs_status check_end(struct massif *massif)
{
    static const char rule[] = "#-----------\n";
    uint64_t size = massif->lines.end;
    struct hs_bytes tail =
        hs_content_at(&massif->file->content, size - HS_MIN(size, sizeof rule), sizeof rule);
    return hs_contains(hs_head(tail, sizeof rule), "-----------")
               ? hs_note_cut(massif->store, size, "the massif profile ends before a snapshot")
               : HS_OK;
}

hs_status hs_import_massif(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct massif massif = {.file = file,
                            .trackers = trackers,
                            .store = trackers->store,
                            .pool = &file->pool,
                            .command = hs_buffer_new(&file->pool),
                            .writer = hs_sample_writer_new(trackers, &file->pool)};
    HS_TRY(hs_open_ended_text_file(file, &massif.lines));
    HS_TRY(check_end(&massif));
    HS_TRY(read_header(&massif));
    while (massif.line.size)
        HS_TRY(read_snapshot(&massif));
    if (!massif.snapshots.count)
        return hs_fail(file->pool.env, HS_FORMAT, "the massif profile has no whole snapshot");
    HS_TRY(hs_add_unknown_process(&trackers->processes, &massif.writer.upid));
    HS_TRY(hs_describe_process(massif.store, massif.writer.upid, 0, hs_buffer_bytes(&massif.command)));
    HS_TRY(write_heap(&massif));
    HS_TRY(write_thread_stacks(&massif));
    return write_counters(&massif);
}
