/* Each pair of numbers is objects and bytes, as sampled: first those in use, then in brackets all that were
 * allocated, or zeros without prof_accum.
 *
 *   heap_v2/524288            the sampling interval
 *     t*: 3: 192 [0: 0]       the totals
 *   @ 0x4a2f31 0x4a2e10       a stack of return addresses, innermost first
 *     t*: 1: 64 [0: 0]        its totals
 *     t0: 1: 64 [0: 0]        the part of them that one thread has
 *   MAPPED_LIBRARIES:         the memory map follows
 *
 * For a profile that it fetches, `jeprof --raw` puts a section of symbols first.
 */
#include "importers/heap_text/jemalloc.h"

#include <math.h>
#include <sys/stat.h>

#include "base/sort.h"
#include "importers/heap_text/addresses.h"
#include "symbols/mapped_binaries.h"

enum { LIVE_COUNT, LIVE_BYTES, ALLOCATED_COUNT, ALLOCATED_BYTES, VALUE_COUNT };

struct stack {
    uint32_t callsite;
    double estimates[VALUE_COUNT];
    int64_t values[VALUE_COUNT];
};

struct profile {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_text_file lines;
    struct hs_sample_writer writer;
    struct hs_address_reader addresses;
    int64_t interval;
    HS_ARRAY(struct stack) stacks;
    uint32_t callsite; /* Of a stack whose totals are still to come, or HS_NONE. */
    bool has_totals, has_allocated;
};

bool hs_looks_like_jemalloc(struct hs_bytes start)
{
    struct hs_sniffed_text room;
    struct hs_lines lines = hs_sniff_lines(start, &room);
    struct hs_bytes line;
    return hs_next_content(&lines, &line) && hs_starts_with(line, HS_JEMALLOC_START);
}

static hs_status read_header(struct profile *profile)
{
    struct hs_bytes line = HS_ABSENT;
    hs_read_text_content(&profile->lines, &line);
    if (hs_starts_symbol_section(line))
        HS_TRY(hs_read_symbol_section(profile->pool, &profile->lines, &profile->addresses.symbols, &line));
    if (hs_take_literal(&line, HS_JEMALLOC_START) && hs_take_decimal(&line, &profile->interval) &&
        profile->interval >= 0 && !line.size)
        return HS_OK;
    return hs_fail(profile->pool->env, HS_FORMAT,
                   "the jemalloc profile does not start with a whole line such as `heap_v2/524288`");
}

/* A block is sampled with probability 1 - exp(-size / interval). This is jeprof's step, for which jemalloc
 * prepares its figures. */
static bool take_estimates(struct hs_bytes *line, int64_t interval, double *count, double *bytes)
{
    struct hs_amount seen;
    if (!hs_take_decimal(line, &seen.count) || !hs_take_literal(line, ":") ||
        !hs_take_decimal(line, &seen.bytes) || seen.count < 0 || seen.bytes < 0)
        return false;
    double scale = 1;
    if (seen.count && seen.bytes && interval)
        scale = 1 / (1 - exp(-(double)seen.bytes / (double)seen.count / (double)interval));
    *count = (double)seen.count * scale;
    *bytes = (double)seen.bytes * scale;
    return *count < 0x1p62 && *bytes < 0x1p62;
}

static hs_status read_totals(struct profile *profile, struct hs_bytes line)
{
    struct stack stack = {profile->callsite};
    double *estimates = stack.estimates;
    struct hs_bytes rest = hs_after(line, ":");
    bool is_expected = stack.callsite != HS_NONE || !profile->has_totals;
    profile->callsite = HS_NONE;
    profile->has_totals = true;
    if (!take_estimates(&rest, profile->interval, &estimates[LIVE_COUNT], &estimates[LIVE_BYTES]) ||
        !hs_take_literal(&rest, "[") ||
        !take_estimates(&rest, profile->interval, &estimates[ALLOCATED_COUNT], &estimates[ALLOCATED_BYTES]) ||
        !hs_take_literal(&rest, "]") || rest.size)
        return hs_skip_line(profile->store, &profile->lines,
                            "totals like `t*: 1: 64 [0: 0]` were expected, not", line);
    if (!is_expected)
        return hs_skip_line(profile->store, &profile->lines, "no stack comes before", line);
    profile->has_allocated |= estimates[ALLOCATED_BYTES] > 0;
    return stack.callsite == HS_NONE ? HS_OK : HS_PUSH(profile->pool, &profile->stacks, stack);
}

static bool is_of_one_thread(struct hs_bytes line)
{
    int64_t thread;
    return hs_take_literal(&line, "t") && hs_take_decimal(&line, &thread) && hs_take_literal(&line, ":");
}

static hs_status read_stacks(struct profile *profile)
{
    for (struct hs_bytes line; hs_read_text_content(&profile->lines, &line);) {
        HS_TRY(hs_check_cancelled(profile->pool->env));
        if (hs_starts_with(line, "t*:")) {
            HS_TRY(read_totals(profile, line));
            continue;
        }
        if (profile->callsite != HS_NONE)
            HS_TRY(hs_skip_line(profile->store, &profile->lines, "the stack above lacks its totals before",
                                line));
        profile->callsite = HS_NONE;
        if (hs_starts_memory_map(line))
            break;
        if (hs_starts_with(line, "@") && hs_is_address_list(hs_skip(line, 1))) {
            HS_TRY(hs_push_return_addresses(&profile->addresses, hs_skip(line, 1)));
            HS_TRY(hs_end_stack(&profile->addresses, &profile->callsite));
        } else if (!is_of_one_thread(line)) {
            HS_TRY(hs_skip_line(profile->store, &profile->lines,
                                "a stack like `@ 0x4a2f31` was expected, not", line));
        }
    }
    return HS_OK;
}

/* Nothing marks the file's end, but a map from Linux, which has devices such as 00:00, lists the stack after
 * all libraries. */
static hs_status check_end(struct profile *profile)
{
    bool has_map = false;
    bool is_from_linux = false;
    for (struct hs_bytes line; hs_read_text_content(&profile->lines, &line);) {
        if (hs_ends_with(line, "[stack]"))
            return HS_OK;
        has_map = true;
        is_from_linux |= hs_contains(hs_after(line, " "), ":");
    }
    return has_map && !is_from_linux ? HS_OK
                                     : hs_note_cut(profile->store, profile->lines.end,
                                                   "the jemalloc profile ends before its memory map does");
}

/* jeprof rounds only the sum. For the same sum, the stacks with the largest fractions are rounded up. */
static hs_status round_estimates(struct profile *profile, size_t value)
{
    struct stack *stacks = profile->stacks.at;
    uint32_t count = profile->stacks.count;
    uint64_t *shortfalls = hs_alloc(profile->pool, count, sizeof *shortfalls);
    uint32_t *order = hs_alloc(profile->pool, count, sizeof *order);
    if (!shortfalls || !order)
        return HS_NOMEM;
    double fractions = 0;
    for (uint32_t i = 0; i < count; i++) {
        stacks[i].values[value] = (int64_t)stacks[i].estimates[value];
        double fraction = stacks[i].estimates[value] - (double)stacks[i].values[value];
        fractions += fraction;
        shortfalls[i] = (uint64_t)((1 - fraction) * 0x1p32);
        order[i] = i;
    }
    HS_TRY(hs_sort_by_key(profile->pool->env, shortfalls, order, count));
    for (uint32_t i = 0; i < count && i + 1 <= fractions; i++)
        stacks[order[i]].values[value]++;
    hs_free(profile->pool, shortfalls);
    hs_free(profile->pool, order);
    return HS_OK;
}

static hs_status write_samples(struct profile *profile)
{
    static const char *const types[] = {"inuse_objects", "inuse_space", "alloc_objects", "alloc_space"};
    struct hs_sample_writer *writer = &profile->writer;
    uint32_t count = profile->has_allocated ? VALUE_COUNT : ALLOCATED_COUNT;
    for (uint32_t value = 0; value < count; value++) {
        HS_TRY(round_estimates(profile, value));
        HS_TRY(hs_add_sample_type(writer, hs_text(types[value]), hs_text(value % 2 ? "bytes" : "count")));
    }
    HS_TRY(hs_begin_samples(writer, HS_ABSENT));
    writer->heaps.at[0].name = "jemalloc";
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.at[i];
        HS_TRY(hs_write_sample(writer, &(struct hs_profile_sample){stack->callsite, stack->values, count}));
    }
    struct hs_cell interval = hs_integer_if(profile->interval > 0, profile->interval);
    return hs_end_samples(writer,
                          (struct hs_profile_dump){.interval = interval, .requested_interval = interval});
}

/* The program is the first of the mapped files that is no library. */
static void name_process(struct profile *profile)
{
    struct hs_process *process = &profile->store->system.processes.at[profile->writer.upid];
    const hs_u32_array *rows = &profile->addresses.map.rows;
    for (uint32_t i = 0; i < rows->count && !process->name; i++) {
        hs_string name = profile->store->stacks.mappings.at[rows->at[i]].name;
        struct hs_bytes path = hs_string_bytes(profile->store, name);
        if (hs_starts_with(path, "/") && !hs_contains(hs_after_last(path, '/'), ".so") &&
            !hs_starts_with(path, "/memfd:"))
            process->name = name;
    }
}

static hs_status import(struct profile *profile, struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    HS_TRY(hs_open_ended_text_file(file, &profile->lines));
    HS_TRY(read_header(profile));
    HS_TRY(hs_read_memory_map(&trackers->stacks, profile->pool, profile->lines, &profile->addresses.map));
    HS_TRY(read_stacks(profile));
    HS_TRY(check_end(profile));
    if (!profile->stacks.count && *hs_stat(profile->store, HS_STAT_TRUNCATED_INPUT))
        return hs_fail(profile->pool->env, HS_FORMAT,
                       "the jemalloc profile is cut off before its first stack");
    HS_TRY(write_samples(profile));
    name_process(profile);
    file->origin.has_rough_totals = profile->interval > 0;
    struct stat status;
    bool has_time = file->source.input_fd >= 0 && fstat(file->source.input_fd, &status) == 0;
    return hs_note_mapped_binaries(trackers, &profile->addresses.map.rows, has_time ? &status.st_mtim : NULL,
                                   file->trace_id);
}

hs_status hs_import_jemalloc(struct hs_file *file)
{
    struct profile profile = {.store = file->importers->trackers->store,
                              .pool = &file->pool,
                              .writer = hs_sample_writer_new(file->importers->trackers, &file->pool),
                              .addresses = {&profile.writer, .unknown_mapping = HS_NONE},
                              .callsite = HS_NONE};
    return import(&profile, file);
}
