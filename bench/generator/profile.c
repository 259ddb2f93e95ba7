/* A continuous profile of a native heap, in which one call stack in fifty leaks, and of a Java heap, which
 * never frees. Strings, mappings, frames and stacks are numbered from 1. */
#include "generator.h"
#include "importers/perfetto/heap_sample.h"

enum { MAPPING_COUNT = 40, DUMP_COUNT = 20, DEEPEST_STACK = 64, SAMPLING_INTERVAL = 4096 };
enum { FEW_STACKS = 100, FEW_DUMPS = 3 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { ID = 1, FUNCTION_NAMES = 5, FRAMES = 6, STACKS = 7, BUILD_IDS = 16, PATH_PARTS = 17, MAPPINGS = 19 };

/* Makes MONOTONIC_COARSE, the clock of the dumps, equal to BOOTTIME. */
static void write_clock_snapshot(void)
{
    enum { CLOCKS = 1, CLOCK_ID = 1, CLOCK_TIME = 2, MONOTONIC_COARSE = 4, BOOTTIME = 6 };
    static const uint32_t ids[] = {MONOTONIC_COARSE, BOOTTIME};
    struct hs_buffer clock = new_buffer();
    struct hs_buffer snapshot = new_buffer();
    for (size_t i = 0; i < HS_COUNT(ids); i++) {
        put_number(&clock, CLOCK_ID, ids[i]);
        put_number(&clock, CLOCK_TIME, 1000);
        put_nested(&snapshot, CLOCKS, &clock);
    }
    write_packet(HS_PACKET_CLOCK_SNAPSHOT, &snapshot, 1000, 0);
}

struct interner {
    struct hs_buffer data, entry;
    bool has_written;
};

static void write_interned(struct interner *interner)
{
    write_packet(HS_PACKET_INTERNED_DATA, &interner->data, 1500,
                 interner->has_written ? NEEDS_STATE : STATE_CLEARED);
    interner->has_written = true;
}

static void end_entry(struct interner *interner, uint32_t field)
{
    put_nested(&interner->data, field, &interner->entry);
    if (interner->data.bytes.count >= PACKET_BYTES)
        write_interned(interner);
}

static void put_mappings(struct interner *interner)
{
    enum { BUILD_ID = 2, START = 4, END = 5, PATH = 7 };
    const uint32_t folder = MAPPING_COUNT + 1;
    put_interned(&interner->data, PATH_PARTS, folder, "system");
    for (uint32_t id = 1; id <= MAPPING_COUNT; id++) {
        put_interned(&interner->data, BUILD_IDS, id, "build-id-%011u", id);
        put_interned(&interner->data, PATH_PARTS, id, "libpart%u.so", id);
        put_number(&interner->entry, ID, id);
        put_number(&interner->entry, BUILD_ID, id);
        put_number(&interner->entry, START, (uint64_t)id << 28);
        put_number(&interner->entry, END, (uint64_t)(id + 1) << 28);
        put_number(&interner->entry, PATH, folder);
        put_number(&interner->entry, PATH, id);
        end_entry(interner, MAPPINGS);
    }
}

/* Each function has two frames. */
static void put_frames(struct interner *interner, uint32_t count)
{
    enum { NAME = 2, MAPPING = 3, REL_PC = 4 };
    for (uint32_t id = 1; id <= count; id++) {
        if (id % 2)
            put_interned(&interner->data, FUNCTION_NAMES, id, "_ZN6engine7Part%03u10step%06uEv", id % 211,
                         id % 1000000);
        put_number(&interner->entry, ID, id);
        put_number(&interner->entry, NAME, (id - 1) | 1);
        put_number(&interner->entry, MAPPING, 1 + (id - 1) / 2 % MAPPING_COUNT);
        put_number(&interner->entry, REL_PC, 16 * id);
        end_entry(interner, FRAMES);
    }
}

/* A profiler gives each distinct stack one id. `seen` is a bit set of hashes, `words` long. */
static bool is_new_stack(uint64_t *seen, uint32_t words, const uint32_t *frames, uint32_t depth)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < depth; i++) {
        hash = (hash + frames[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    uint64_t *word = &seen[hash / 64 % words];
    uint64_t before = *word;
    *word |= (uint64_t)1 << hash % 64;
    return *word != before;
}

/* Each stack begins like the one before. */
static void put_stacks(struct interner *interner, uint32_t count, uint32_t frame_count)
{
    enum { STACK_FRAMES = 2 };
    uint64_t *seen = allocate(count, sizeof *seen);
    uint32_t frames[DEEPEST_STACK] = {0};
    for (uint32_t id = 1, depth = 0; id <= count;) {
        depth -= below(below(200) && depth > 10 ? 10 : depth + 1);
        for (uint32_t more = 1 + below(8); more && depth < DEEPEST_STACK; more--)
            frames[depth++] = 1 + skewed(frame_count);
        if (!is_new_stack(seen, count, frames, depth))
            continue;
        put_number(&interner->entry, ID, id++);
        for (uint32_t i = 0; i < depth; i++)
            put_number(&interner->entry, STACK_FRAMES, frames[i]);
        end_entry(interner, STACKS);
    }
}

struct blocks {
    uint32_t allocated, freed;
};

struct profiler {
    struct hs_buffer profile, dump, sample;
    uint64_t packets;
    uint32_t pid;
};

static void put_sample(struct profiler *profiler, uint32_t stack, struct blocks blocks)
{
    enum { SAMPLES = 2 };
    uint64_t block_size = SAMPLING_INTERVAL * (1 + stack % 7);
    put_number(&profiler->sample, HS_SAMPLE_CALLSTACK_ID, stack);
    put_number(&profiler->sample, HS_SAMPLE_ALLOCATED_BYTES, blocks.allocated * block_size);
    put_number(&profiler->sample, HS_SAMPLE_FREED_BYTES, blocks.freed * block_size);
    put_number(&profiler->sample, HS_SAMPLE_ALLOCATED_COUNT, blocks.allocated);
    put_number(&profiler->sample, HS_SAMPLE_FREED_COUNT, blocks.freed);
    put_nested(&profiler->dump, SAMPLES, &profiler->sample);
}

static void write_samples(struct profiler *profiler, const char *heap, uint64_t ts, bool is_continued)
{
    enum {
        DUMP_PID = 1,
        DUMP_TIME = 9,
        DUMP_HEAP = 11,
        DUMP_INTERVAL = 12,
        DUMPS = 5,
        CONTINUED = 6,
        INDEX = 7
    };
    put_number(&profiler->dump, DUMP_PID, profiler->pid);
    put_number(&profiler->dump, DUMP_TIME, ts);
    put_text(&profiler->dump, DUMP_HEAP, "%s", heap);
    put_number(&profiler->dump, DUMP_INTERVAL, SAMPLING_INTERVAL);
    put_nested(&profiler->profile, DUMPS, &profiler->dump);
    put_number(&profiler->profile, CONTINUED, is_continued);
    put_number(&profiler->profile, INDEX, profiler->packets++);
    write_packet(HS_PACKET_HEAP_PROFILE, &profiler->profile, ts, 0);
}

/* `totals` and the process's own stacks, which follow `earlier_stacks`, count from 1. */
static void write_dump(struct profiler *profiler, uint64_t ts, struct blocks *totals, uint32_t stack_count,
                       uint32_t earlier_stacks)
{
    const uint32_t last_native = stack_count / 4 * 3;
    for (uint32_t stack = 1; stack <= stack_count; stack++) {
        struct blocks *total = &totals[stack];
        if (below(3) == 0)
            total->allocated += 1 + skewed(50);
        if (stack <= last_native && stack % 50)
            total->freed += below(total->allocated - total->freed + 1);
        if (total->allocated)
            put_sample(profiler, earlier_stacks + stack, *total);
        if (profiler->dump.bytes.count >= PACKET_BYTES || stack == last_native || stack == stack_count)
            write_samples(profiler, stack <= last_native ? "libc.malloc" : "com.android.art", ts,
                          stack < stack_count);
    }
}

static void write_profiles(uint32_t process_count, uint32_t stacks_each, uint32_t dump_count)
{
    struct interner interner = {new_buffer(), new_buffer()};
    uint32_t stack_count = process_count * stacks_each;
    uint32_t frame_count = 20 + stack_count / 5;
    write_clock_snapshot();
    put_mappings(&interner);
    put_frames(&interner, frame_count);
    put_stacks(&interner, stack_count, frame_count);
    write_interned(&interner);
    struct profiler profiler = {new_buffer(), new_buffer(), new_buffer()};
    struct blocks *totals = allocate((size_t)stack_count + 1, sizeof *totals);
    for (uint64_t second = 1; second <= dump_count; second++) {
        for (uint32_t process = 0; process < process_count; process++) {
            uint32_t earlier_stacks = process * stacks_each;
            profiler.pid = PID + process;
            write_dump(&profiler, second * 1000000000, totals + earlier_stacks, stacks_each, earlier_stacks);
        }
    }
}

void write_profile(uint32_t count)
{
    write_profiles(1, count, DUMP_COUNT);
}

void write_long_profile(uint32_t count)
{
    write_profiles(1, FEW_STACKS, count);
}

void write_processes(uint32_t count)
{
    write_profiles(count, FEW_STACKS, FEW_DUMPS);
}
