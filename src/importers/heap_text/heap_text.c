/* The text heap profiles of gperftools and Go. Each pair of numbers is objects and bytes: first those in use,
 * then in brackets all that were allocated.
 *
 *   heap profile: 1: 64 [3: 192] @ heap/1048576      the totals, and how the heap was sampled
 *   1: 64 [3: 192] @ 0x4a2f31 0x4a2e10               a sample, with return addresses, innermost first
 *   #  0x4a2f30  main.load+0x50  /src/main.go:12     Go only: the frames of the sample above
 *   MAPPED_LIBRARIES:                                gperftools only: the memory map follows
 *
 * A section of symbols may come first. A file may hold one profile after another.
 */
#include <inttypes.h>
#include <math.h>

#include "importers/heap_text/addresses.h"
#include "importers/heap_text/heap_text.h"
#include "importers/heap_text/jemalloc.h"

#define HEADER_START "heap profile:"

static const struct kind {
    const char *name;
    int64_t stated_per_interval; /* Go states twice its interval. 0 if nothing is sampled. */
    const char *heap;            /* If its bytes are not those in use. */
} kinds[] = {
    {"heap", 2},
    {"heap_v2", 1},
    {"heapz_v2", 1},
    {"heapprofile", 0},
    {"growth", 0, "growth"},
    {"growthz", 0, "growth"},
    {"fragmentation", 0, "fragmentation"},
    {"fragmentationz", 0, "fragmentation"},
};

struct amounts {
    struct hs_amount in_use, allocated;
};

struct heap_text {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_text_file lines;
    const struct kind *kind;
    int64_t interval; /* 0 if the file does not say. */
    bool has_allocated;
    int64_t in_use_to_come, allocated_to_come; /* What is left of the header's bytes. */
    hs_string size_label;
    struct hs_sample_writer writer;
    struct hs_address_reader frames;
    struct hs_buffer addresses;
};

bool hs_looks_like_heap_text(struct hs_bytes start)
{
    struct hs_sniffed_text room;
    struct hs_lines lines = hs_sniff_lines(start, &room);
    struct hs_bytes line;
    return hs_next_content(&lines, &line) &&
           (hs_starts_with(line, HEADER_START) || hs_starts_symbol_section(line));
}

static bool take_amount(struct hs_bytes *line, struct hs_amount *amount)
{
    return hs_take_decimal(line, &amount->count) && hs_take_literal(line, ":") &&
           hs_take_decimal(line, &amount->bytes);
}

static bool take_amounts(struct hs_bytes *line, struct amounts *amounts)
{
    return take_amount(line, &amounts->in_use) && hs_take_literal(line, "[") &&
           take_amount(line, &amounts->allocated) && hs_take_literal(line, "]") && hs_take_literal(line, "@");
}

static bool parse_header(struct heap_text *heap, struct hs_bytes line)
{
    struct amounts totals;
    if (!hs_take_literal(&line, HEADER_START) || !take_amounts(&line, &totals))
        return false;
    heap->in_use_to_come = totals.in_use.bytes;
    heap->allocated_to_come = totals.allocated.bytes;
    /* A profiler that does not count allocations repeats the first pair, or writes zeros. */
    heap->has_allocated = (totals.allocated.count && totals.allocated.count != totals.in_use.count) ||
                          (totals.allocated.bytes && totals.allocated.bytes != totals.in_use.bytes);
    struct hs_bytes kind = hs_take_word(&line);
    struct hs_bytes rate = hs_after(kind, "/");
    int64_t stated = 0;
    if (rate.size && (!hs_take_decimal(&rate, &stated) || rate.size || stated < 0))
        return false;
    for (size_t i = 0; i < HS_COUNT(kinds); i++) {
        if (hs_equal(hs_before(kind, "/"), hs_text(kinds[i].name))) {
            heap->kind = &kinds[i];
            heap->interval = kinds[i].stated_per_interval ? stated / kinds[i].stated_per_interval : 1;
            return true;
        }
    }
    return false;
}

static hs_status read_header(struct heap_text *heap)
{
    struct hs_bytes line = HS_ABSENT;
    hs_read_text_content(&heap->lines, &line);
    if (hs_starts_symbol_section(line)) {
        HS_TRY(hs_read_symbol_section(heap->pool, &heap->lines, &heap->frames.symbols, &line));
        if (!hs_starts_with(line, HEADER_START))
            return hs_fail(heap->pool->env, HS_FORMAT,
                           "no text heap profile follows the `--- symbol` section; if a binary "
                           "profile does, convert the file with `--collapsed` in google-pprof");
    }
    if (!parse_header(heap, line))
        return hs_fail(heap->pool->env, HS_FORMAT,
                       "line %zu is not a heap profile's header as gperftools or Go write it, such as "
                       "`heap profile: 1: 64 [3: 192] @ heap_v2/524288`",
                       heap->lines.number);
    if (heap->has_allocated) {
        HS_TRY(hs_add_sample_type(&heap->writer, hs_text("alloc_objects"), hs_text("count")));
        HS_TRY(hs_add_sample_type(&heap->writer, hs_text("alloc_space"), hs_text("bytes")));
    }
    HS_TRY(hs_add_sample_type(&heap->writer, hs_text("inuse_objects"), hs_text("count")));
    HS_TRY(hs_add_sample_type(&heap->writer, hs_text("inuse_space"), hs_text("bytes")));
    HS_TRY(hs_begin_samples(&heap->writer, HS_ABSENT));
    if (heap->kind->heap) {
        struct hs_measured_heap *measured = &heap->writer.heaps.at[0];
        *measured = (struct hs_measured_heap){heap->kind->heap, measured->live, {HS_NONE, HS_NONE}};
    }
    return HS_OK;
}

/* `symbol` is `name+0x50 file:line`, or empty. A name may hold spaces, and so may a path. */
static hs_status push_symbol(struct heap_text *heap, uint64_t address, struct hs_bytes symbol)
{
    hs_string name = 0;
    struct hs_source_place place = {0};
    struct hs_bytes function = hs_trim(hs_before(symbol, "+0x"));
    if (function.size)
        HS_TRY(hs_intern(heap->store, function, &name));
    struct hs_bytes file = hs_after(symbol, "+0x");
    hs_take_word(&file);
    file = hs_trim(file);
    struct hs_bytes line = hs_after_last(file, ':');
    if (line.size < file.size) {
        HS_TRY(hs_intern(heap->store, hs_head(file, file.size - line.size - 1), &place.file));
        int64_t number;
        if (hs_take_decimal(&line, &number))
            place.line = hs_integer_if(number > 0, number);
    }
    return hs_push_address(&heap->frames, address, name, place);
}

/* Go lists a sample's frames again with their names, less those inside the allocator. That is the stack
 * that its binary profile would have. */
static hs_status read_symbols(struct heap_text *heap)
{
    struct hs_text_file ahead = heap->lines;
    uint64_t address;
    for (struct hs_bytes line; hs_read_text_line(&ahead, &line) && hs_take_literal(&line, "#");) {
        if (hs_starts_with(hs_trim(line), "0x") && hs_take_hex(&line, &address))
            HS_TRY(push_symbol(heap, address, line));
        heap->lines = ahead;
    }
    return HS_OK;
}

static hs_status read_stack(struct heap_text *heap, struct hs_bytes addresses, uint32_t *callsite)
{
    hs_buffer_add(hs_buffer_reset(&heap->addresses), addresses); /* Their line does not outlast the next. */
    HS_TRY(heap->addresses.status);
    addresses = hs_buffer_bytes(&heap->addresses);
    HS_TRY(read_symbols(heap));
    if (!heap->frames.stack.count)
        HS_TRY(hs_push_return_addresses(&heap->frames, addresses));
    return hs_end_stack(&heap->frames, callsite);
}

/* Sampling is a Poisson process over bytes, so a block is seen with probability 1 - exp(-size / interval).
 * The steps and the rounding are pprof's, to give its numbers. False if they make no sense. */
static bool unsample(struct hs_amount *amount, int64_t interval)
{
    if (!amount->count)
        return !amount->bytes;
    if (interval <= 1)
        return true;
    double size = (double)amount->bytes / (double)amount->count;
    double scale = amount->bytes ? 1 / (1 - exp(-size / (double)interval)) : 0;
    double count = (double)amount->count * scale;
    double bytes = (double)amount->bytes * scale;
    if (!(fabs(count) < 0x1p63 && fabs(bytes) < 0x1p63))
        return false;
    *amount = (struct hs_amount){(int64_t)count, (int64_t)bytes};
    return true;
}

static hs_status read_sample(struct heap_text *heap, struct hs_bytes line)
{
    struct hs_bytes addresses = line;
    struct amounts seen;
    if (!take_amounts(&addresses, &seen) || !hs_is_address_list(addresses))
        return hs_skip_line(heap->store, &heap->lines,
                            "a sample like `1: 64 [3: 192] @ 0x4a2f31` was expected, not", line);
    heap->in_use_to_come = hs_wrapping_subtract(heap->in_use_to_come, seen.in_use.bytes);
    heap->allocated_to_come = hs_wrapping_subtract(heap->allocated_to_come, seen.allocated.bytes);
    struct amounts all = seen;
    if (!unsample(&all.in_use, heap->interval) ||
        (heap->has_allocated && !unsample(&all.allocated, heap->interval)))
        return hs_skip_line(heap->store, &heap->lines, "objects and bytes do not go together in", line);

    struct hs_amount blocks = seen.in_use.count ? seen.in_use : seen.allocated;
    struct hs_sample_label size = {.key = heap->size_label,
                                   .number = hs_integer(blocks.count ? blocks.bytes / blocks.count : 0)};
    int64_t values[] = {all.allocated.count, all.allocated.bytes, all.in_use.count, all.in_use.bytes};
    uint32_t value_count = heap->writer.type_count;
    struct hs_profile_sample sample = {.values = values + HS_COUNT(values) - value_count,
                                       .value_count = value_count,
                                       .labels = &size,
                                       .label_count = 1};
    HS_TRY(read_stack(heap, addresses, &sample.callsite));
    return hs_write_sample(&heap->writer, &sample);
}

/* Reads all of heap->lines. */
static hs_status read_samples(struct heap_text *heap)
{
    HS_TRY(hs_read_memory_map(&heap->trackers->stacks, heap->pool, heap->lines, &heap->frames.map));
    for (struct hs_bytes line; hs_read_text_content(&heap->lines, &line);) {
        HS_TRY(hs_check_cancelled(heap->pool->env));
        if (hs_starts_memory_map(line))
            return HS_OK;
        HS_TRY(read_sample(heap, line));
    }
    int64_t missing = HS_MAX(heap->in_use_to_come, heap->allocated_to_come);
    if (missing <= 0)
        return HS_OK;
    *hs_stat(heap->store, HS_STAT_TRUNCATED_INPUT) = 1;
    return hs_warn(
        heap->store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)heap->lines.end),
        "the heap profile ends with its samples %" PRId64 " bytes short of the total in its header", missing);
}

/* Takes the lines up to the start of the next profile. */
static struct hs_text_file take_profile(struct hs_text_file *rest)
{
    struct hs_text_file profile = *rest;
    struct hs_text_file ahead = *rest;
    bool has_header = false;
    for (struct hs_bytes line; hs_read_text_line(&ahead, &line); *rest = ahead) {
        bool is_header = hs_starts_with(line, HEADER_START);
        if (has_header && (is_header || hs_starts_symbol_section(line))) {
            profile.end = ahead.offset;
            return profile;
        }
        has_header |= is_header;
    }
    *rest = (struct hs_text_file){0};
    return profile;
}

/* The symbols that come first may be too many for the start of the file to tell. */
static bool is_of_jemalloc(struct hs_text_file lines)
{
    struct hs_bytes line;
    while (hs_read_text_content(&lines, &line) && !hs_starts_with(line, HEADER_START))
        if (hs_starts_with(line, HS_JEMALLOC_START))
            return true;
    return false;
}

static hs_status import(struct heap_text *heap, struct hs_file *file)
{
    struct hs_text_file rest;
    HS_TRY(hs_open_text_file(file, &rest));
    if (is_of_jemalloc(rest)) {
        file->format.name = HS_JEMALLOC_TYPE;
        return hs_import_jemalloc(file);
    }
    HS_TRY(hs_intern_text(heap->store, "bytes", &heap->size_label));
    do {
        heap->lines = take_profile(&rest);
        heap->frames.map.starts.count = heap->frames.map.rows.count = 0;
        HS_TRY(read_header(heap));
        HS_TRY(read_samples(heap));
        struct hs_cell interval = hs_integer_if(heap->interval > 0, heap->interval);
        HS_TRY(hs_end_samples(
            &heap->writer, (struct hs_profile_dump){.interval = interval, .requested_interval = interval}));
    } while (rest.end);
    return HS_OK;
}

hs_status hs_import_heap_text(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct heap_text heap = {.trackers = trackers,
                             .store = trackers->store,
                             .pool = &file->pool,
                             .frames = {&heap.writer, .unknown_mapping = HS_NONE},
                             .writer = hs_sample_writer_new(trackers, &file->pool),
                             .addresses = hs_buffer_new(&file->pool)};
    return import(&heap, file);
}
