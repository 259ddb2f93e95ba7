/* The tables of heap profiles, CPU samples and their call stacks. */
#include "tables/schema.h"

static const struct hs_heap_profiles *profiles_of(const void *store)
{
    return &((const struct hs_store *)store)->heap_profiles;
}

static struct hs_cell dump_duration(const void *store, uint32_t row)
{
    const struct hs_profile_dump *dump = &profiles_of(store)->dumps.at[row];
    return hs_integer(hs_wrapping_subtract(dump->ts, dump->start_ts));
}

static struct hs_cell dump_has_frees(const void *store, uint32_t row)
{
    return hs_integer(!profiles_of(store)->dumps.at[row].lacks_frees);
}

static struct hs_cell dump_has_counts(const void *store, uint32_t row)
{
    return hs_integer(!profiles_of(store)->dumps.at[row].lacks_counts);
}

static const struct hs_column heap_profile_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the dump."},
    {"ts", HS_INTEGER(struct hs_profile_dump, start_ts),
     .doc = "The start of the time that it covers; ts_end if that is unknown."},
    {"ts_end", HS_INTEGER(struct hs_profile_dump, ts),
     .doc = "When it was taken; the ts of its allocations."},
    {"dur", HS_DERIVED(HS_TYPE_INTEGER, dump_duration), .doc = "ts_end minus ts."},
    {"upid", HS_INTEGER(struct hs_profile_dump, upid), .doc = "The process."},
    {"heap_name", HS_TEXT(struct hs_profile_dump, heap_name), .doc = "The heap, if the recorder named it."},
};

const struct hs_table hs_heap_profile_table = {
    "heap_profile",
    "Heap profile dumps: one row for each process, heap and time.",
    HS_STORE_ROWS(heap_profiles.dumps),
    HS_COLUMNS(heap_profile_columns),
};

static const struct hs_column sampling_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "The dump's id in heap_profile."},
    {"ts", HS_INTEGER(struct hs_profile_dump, ts),
     .doc = "When it was taken, as in heap_profile_allocation."},
    {"upid", HS_INTEGER(struct hs_profile_dump, upid), .doc = "The process."},
    {"heap_name", HS_TEXT(struct hs_profile_dump, heap), .doc = "The heap, as in heap_profile_allocation."},
    {"requested_interval_bytes", HS_INTEGER(struct hs_profile_dump, requested_interval),
     .doc = "The sampling interval that was asked for; NULL if the trace does not say."},
    {"interval_bytes", HS_INTEGER(struct hs_profile_dump, interval),
     .doc = "The mean bytes between samples, which rises if the profiler falls behind; NULL if unknown."},
    {"from_startup", HS_INTEGER(struct hs_profile_dump, from_startup),
     .doc = "1 if profiling began with the process. Otherwise its earlier allocations are not seen."},
    {"dump_at_max", HS_INTEGER(struct hs_profile_dump, at_max),
     .doc = "1 if the dump holds what was live when the heap peaked."},
    {"is_peak", HS_INTEGER(struct hs_profile_dump, is_peak),
     .doc = "1 for a dump that `heapsql record` added at the heap's highest point so far."},
    {"has_frees", HS_DERIVED(HS_TYPE_INTEGER, dump_has_frees),
     .doc = "0 if the profile says only what was allocated, and not what is still live."},
    {"has_counts", HS_DERIVED(HS_TYPE_INTEGER, dump_has_counts),
     .doc = "0 if the profile has only bytes, so that its counts are NULL."},
};

const struct hs_table hs_sampling_table = {
    "heap_profile_sampling",
    "How each heap profile dump was sampled. Joins to its allocations on upid, ts and heap_name.",
    HS_STORE_ROWS(heap_profiles.dumps),
    HS_COLUMNS(sampling_columns),
};

static const struct hs_column heap_error_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the error."},
    {"ts", HS_INTEGER(struct hs_heap_error, ts),
     .doc = "When it was found, which may be long after it happened."},
    {"upid", HS_INTEGER(struct hs_heap_error, upid), .doc = "The process."},
    {"kind", HS_TEXT(struct hs_heap_error, kind),
     .doc = "overrun, underrun, write_after_free, double_free or invalid_free."},
    {"address", HS_INTEGER(struct hs_heap_error, address), .doc = "The block's address."},
    {"size", HS_INTEGER(struct hs_heap_error, size), .doc = "The block's size, if it is known."},
    {"offset", HS_INTEGER(struct hs_heap_error, offset),
     .doc = "The first overwritten byte, from the block's start, if there is one."},
    {"allocation_callsite_id", HS_ROW_OR_NULL(struct hs_heap_error, allocated_at),
     .doc = "The stack that allocated the block."},
    {"free_callsite_id", HS_ROW_OR_NULL(struct hs_heap_error, freed_at),
     .doc = "The stack that first freed it."},
    {"found_callsite_id", HS_ROW_OR_NULL(struct hs_heap_error, found_at),
     .doc = "The stack that was running when the error was found."},
};

const struct hs_table hs_heap_error_table = {
    "heap_error",
    "Misuses of the heap that `heapsql record --guard` found.",
    HS_STORE_ROWS(heap_profiles.errors),
    HS_COLUMNS(heap_error_columns),
};

static const struct hs_profile_dump *dump_of(const void *store, uint32_t allocation)
{
    const struct hs_heap_profiles *profiles = profiles_of(store);
    return &profiles->dumps.at[HS_RUN_OF(&profiles->runs, allocation)->dump];
}

static struct hs_cell allocation_ts(const void *store, uint32_t allocation)
{
    return hs_integer(dump_of(store, allocation)->ts);
}

static struct hs_cell allocation_upid(const void *store, uint32_t allocation)
{
    return hs_integer(dump_of(store, allocation)->upid);
}

static struct hs_cell allocation_heap(const void *store, uint32_t allocation)
{
    return hs_string_cell(dump_of(store, allocation)->heap);
}

static struct hs_cell allocation_callsite(const void *store, uint32_t allocation)
{
    return hs_integer(profiles_of(store)->callsites.at[allocation]);
}

static struct hs_cell allocation_count(const void *store, uint32_t allocation)
{
    return hs_integer_if(!dump_of(store, allocation)->lacks_counts,
                         hs_ints_get(&profiles_of(store)->counts, allocation));
}

static struct hs_cell allocation_size(const void *store, uint32_t allocation)
{
    return hs_integer(hs_ints_get(&profiles_of(store)->sizes, allocation));
}

static const struct hs_column allocation_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"ts", HS_DERIVED(HS_TYPE_INTEGER, allocation_ts), .doc = "When the dump was taken."},
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, allocation_upid), .doc = "The process."},
    {"heap_name", HS_DERIVED(HS_TYPE_TEXT, allocation_heap),
     .doc = "libc.malloc, com.android.art (Java; it has no frees), a custom allocator, a sample type, or "
            "unknown."},
    {"callsite_id", HS_DERIVED(HS_TYPE_INTEGER, allocation_callsite), .refers_to = &hs_callsite_table,
     .doc = "The stack_profile_callsite that allocated."},
    {"count", HS_DERIVED(HS_TYPE_INTEGER, allocation_count),
     .doc = "Sampled allocations; negative for frees. NULL if the profile has no counts."},
    {"size", HS_DERIVED(HS_TYPE_INTEGER, allocation_size), .doc = "Estimated bytes; negative for frees."},
};

const struct hs_table hs_allocation_table = {
    "heap_profile_allocation",
    "What each stack allocated and freed since the dump before. The sum up to a time is what was unreleased.",
    HS_STORE_ROWS(heap_profiles.callsites),
    HS_COLUMNS(allocation_columns),
};

static const struct hs_column callsite_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies this path from the outermost frame."},
    {"depth", HS_INTEGER(struct hs_callsite, depth), .doc = "Number of callers; 0 for the outermost."},
    {"parent_id", HS_ROW_OR_NULL(struct hs_callsite, parent), .refers_to = &hs_callsite_table,
     .doc = "The caller; NULL for the outermost."},
    {"frame_id", HS_INTEGER(struct hs_callsite, frame), .refers_to = &hs_frame_table,
     .doc = "The stack_profile_frame running here."},
};

const struct hs_table hs_callsite_table = {
    "stack_profile_callsite",
    "Call stacks, merged into a tree where they begin alike.",
    HS_STORE_ROWS(stacks.callsites),
    HS_COLUMNS(callsite_columns),
};

static const struct hs_column frame_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the frame."},
    {"name", HS_TEXT(struct hs_frame, name), .doc = "The function as recorded: maybe mangled, maybe empty."},
    {"mapping", HS_INTEGER(struct hs_frame, mapping), .refers_to = &hs_mapping_table,
     .doc = "The stack_profile_mapping that holds the code."},
    {"rel_pc", HS_INTEGER(struct hs_frame, rel_pc), .doc = "The address within that binary."},
    {"symbol_set_id", HS_ROW_OR_NULL(struct hs_frame, symbol_set), .refers_to = &hs_symbol_table,
     .doc = "Its rows in stack_profile_symbol, if it has symbols."},
    {"deobfuscated_name", HS_TEXT(struct hs_frame, deobfuscated_name),
     .doc = "The method's name in the source, if a mapping gave one."},
    {"type", HS_TEXT(struct hs_frame, type), .doc = "native, kernel, interpreted, jit and so on, if known."},
};

const struct hs_table hs_frame_table = {
    "stack_profile_frame",
    "Places in code that appear in call stacks.",
    HS_STORE_ROWS(stacks.frames),
    HS_COLUMNS(frame_columns),
};

static const struct hs_column mapping_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the mapping."},
    {"build_id", HS_TEXT(struct hs_mapping, build_id),
     .doc = "The binary's build id in hex; empty if unknown."},
    {"exact_offset", HS_INTEGER(struct hs_mapping, exact_offset), .doc = "The file offset mapped at start."},
    {"start_offset", HS_INTEGER(struct hs_mapping, start_offset),
     .doc = "Where the binary begins in its file; not 0 inside an APK."},
    {"start", HS_INTEGER(struct hs_mapping, start), .doc = "The first address."},
    {"end", HS_INTEGER(struct hs_mapping, end),
     .doc = "The address after the last; -1 for a stand-in mapping."},
    {"load_bias", HS_INTEGER(struct hs_mapping, load_bias), .doc = "The ELF load bias."},
    {"name", HS_TEXT(struct hs_mapping, name), .doc = "The file's path."},
};

const struct hs_table hs_mapping_table = {
    "stack_profile_mapping",
    "Binaries and libraries mapped into the profiled processes.",
    HS_STORE_ROWS(stacks.mappings),
    HS_COLUMNS(mapping_columns),
};

static const struct hs_column symbol_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the symbol. Within a set, the innermost function is first."},
    {"symbol_set_id", HS_INTEGER(struct hs_symbol, set), .sorted = true, .refers_to = &hs_symbol_table,
     .doc = "Shared by the symbols of one frame: the id of the first."},
    {"name", HS_TEXT(struct hs_symbol, name), .doc = "The function."},
    {"source_file", HS_TEXT(struct hs_symbol, source_file), .doc = "Its source file, if known."},
    {"line_number", HS_INTEGER(struct hs_symbol, line), .doc = "The line, if known."},
    {"inlined", HS_INTEGER(struct hs_symbol, inlined),
     .doc = "1 if inlined into the next; NULL if not stated."},
};

const struct hs_table hs_symbol_table = {
    "stack_profile_symbol",
    "Source-level functions of frames. A frame has several when calls were inlined.",
    HS_STORE_ROWS(stacks.symbols),
    HS_COLUMNS(symbol_columns),
};

static const struct hs_column perf_sample_columns[] = {
    {"id", HS_INTEGER(struct hs_perf_sample, id), .sorted = true,
     .doc = "Identifies the sample, also among those of cpu_profile_stack_sample."},
    {"ts", HS_INTEGER(struct hs_perf_sample, ts), .doc = "When it was taken."},
    {"utid", HS_INTEGER(struct hs_perf_sample, utid), .refers_to = &hs_thread_table, .doc = "The thread."},
    {"cpu", HS_ROW_OR_NULL(struct hs_perf_sample, cpu), .doc = "The CPU, if known."},
    {"cpu_mode", HS_TEXT(struct hs_perf_sample, cpu_mode), .doc = "user, kernel, unknown and so on."},
    {"callsite_id", HS_ROW_OR_NULL(struct hs_perf_sample, callsite), .refers_to = &hs_callsite_table,
     .doc = "Its stack_profile_callsite, if it has a stack."},
    {"unwind_error", HS_TEXT(struct hs_perf_sample, unwind_error), .doc = "Why the stack may be incomplete."},
    {"perf_session_id", HS_INTEGER(struct hs_perf_sample, session), .doc = "The perf_session."},
};

const struct hs_table hs_perf_sample_table = {
    "perf_sample",
    "CPU samples from Linux perf events.",
    HS_STORE_ROWS(cpu_profiles.perf_samples),
    HS_COLUMNS(perf_sample_columns),
};

static const struct hs_column perf_session_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the session."},
    {"perf_session_id", HS_ROW_NUMBER, .doc = "The same as id."},
    {"cmdline", HS_ALWAYS_NULL(HS_TYPE_TEXT), .doc = "Always NULL."},
};

const struct hs_table hs_perf_session_table = {
    "perf_session",
    "Runs of the CPU profiler.",
    HS_STORE_ROWS(cpu_profiles.session_sequences),
    HS_COLUMNS(perf_session_columns),
};

static const struct hs_column stack_sample_columns[] = {
    {"id", HS_INTEGER(struct hs_stack_sample, id), .sorted = true,
     .doc = "Identifies the sample, also among those of perf_sample."},
    {"ts", HS_INTEGER(struct hs_stack_sample, ts), .doc = "When it was taken."},
    {"callsite_id", HS_INTEGER(struct hs_stack_sample, callsite), .refers_to = &hs_callsite_table,
     .doc = "Its stack_profile_callsite."},
    {"utid", HS_INTEGER(struct hs_stack_sample, utid), .refers_to = &hs_thread_table, .doc = "The thread."},
    {"process_priority", HS_INTEGER(struct hs_stack_sample, process_priority),
     .doc = "The process's priority."},
};

const struct hs_table hs_stack_sample_table = {
    "cpu_profile_stack_sample",
    "CPU samples that a program took of itself, as Chrome does.",
    HS_STORE_ROWS(cpu_profiles.stack_samples),
    HS_COLUMNS(stack_sample_columns),
};
