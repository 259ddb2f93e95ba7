/* Storage of call stacks, and of the heap profiles and CPU samples that point into them. */
#ifndef HS_TABLES_PROFILE_H
#define HS_TABLES_PROFILE_H

#include "base/ints.h"
#include "tables/table.h"

struct hs_mapping {
    hs_string name, build_id;
    int64_t exact_offset, start_offset, start, end, load_bias;
};

struct hs_frame {
    int64_t rel_pc;
    uint32_t mapping;
    uint32_t symbol_set;
    hs_string name, deobfuscated_name, type;
};

/* A parent is added before its children, so one backward sweep sums any subtree. */
struct hs_callsite {
    uint32_t parent, frame, depth;
};

/* A set is consecutive rows, innermost function first, and is known by its first row. */
struct hs_symbol {
    uint32_t set;
    hs_string name, source_file;
    struct hs_cell line, inlined;
};

struct hs_stacks {
    HS_ARRAY(struct hs_mapping) mappings;
    HS_ARRAY(struct hs_frame) frames;
    HS_ARRAY(struct hs_callsite) callsites;
    HS_ARRAY(struct hs_symbol) symbols;
};

static inline struct hs_range hs_symbols_of(const struct hs_stacks *stacks, const struct hs_frame *frame)
{
    struct hs_range set = {frame->symbol_set, frame->symbol_set};
    while (set.end < stacks->symbols.count && stacks->symbols.at[set.end].set == set.begin)
        set.end++;
    return set;
}

static inline hs_string hs_frame_display_name(const struct hs_frame *frame)
{
    return frame->deobfuscated_name ? frame->deobfuscated_name : frame->name;
}

/* A symbol that only repeats its frame's name, as those of profiles do, is renamed with the frame. */
static inline hs_string hs_symbol_display_name(const struct hs_frame *frame, const struct hs_symbol *symbol)
{
    return symbol->name == frame->name ? hs_frame_display_name(frame) : symbol->name;
}

/* One heap of one process at one time. */
struct hs_profile_dump {
    int64_t start_ts, ts;
    uint32_t upid;
    hs_string heap_name; /* As recorded; 0 if there was none. */
    hs_string heap;      /* Never 0. */
    struct hs_cell requested_interval, interval;
    bool from_startup, at_max;
    bool is_peak; /* The recorder added it, at the heap's highest point so far. */
    bool lacks_frees, lacks_counts;
};

struct hs_allocation_run {
    uint32_t first_allocation;
    uint32_t dump;
};

struct hs_heap_error {
    int64_t ts, address;
    struct hs_cell size, offset;
    uint32_t upid;
    hs_string kind;
    uint32_t allocated_at, freed_at, found_at; /* Callsites. */
};

struct hs_heap_profiles {
    HS_ARRAY(struct hs_heap_error) errors;
    HS_ARRAY(struct hs_profile_dump) dumps;
    /* By allocation. */
    HS_ARRAY(struct hs_allocation_run) runs;
    hs_u32_array callsites;
    struct hs_ints counts, sizes;
};

static inline struct hs_range hs_run_allocations(const struct hs_heap_profiles *profiles, uint32_t run)
{
    bool is_last = run + 1 == profiles->runs.count;
    uint32_t end = is_last ? profiles->callsites.count : profiles->runs.at[run + 1].first_allocation;
    return (struct hs_range){profiles->runs.at[run].first_allocation, end};
}

struct hs_perf_sample {
    int64_t ts;
    uint32_t id; /* Shared with the stack samples. */
    uint32_t utid, cpu, callsite, session;
    hs_string cpu_mode, unwind_error;
};

struct hs_stack_sample {
    int64_t ts, process_priority;
    uint32_t id, utid, callsite;
};

struct hs_cpu_profiles {
    HS_ARRAY(struct hs_perf_sample) perf_samples;
    HS_ARRAY(struct hs_stack_sample) stack_samples;
    hs_u32_array session_sequences; /* The trace sequence that each perf session came on. */
};

#endif
