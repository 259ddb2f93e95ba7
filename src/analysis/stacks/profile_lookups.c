/* Two small tables that save a query much work: the functions of each frame, and the totals of each dump. */
#include "analysis/analysis_tables.h"
#include "analysis/stacks/call_trees.h"
#include "analysis/stacks/frame_functions.h"

struct function {
    struct hs_cell line;
    uint32_t frame, mapping;
    hs_string name, source_file;
};

struct functions {
    HS_ARRAY(struct function) rows; /* Numbered as in hs_frame_functions. */
};

static hs_status list_functions(struct hs_derivation derivation, void *result)
{
    const struct hs_stacks *stacks = &derivation.store->stacks;
    const struct hs_frame_functions *all;
    HS_TRY(hs_derive(derivation.store, &hs_frame_functions_kind, &all));
    for (uint32_t frame = 0; frame < stacks->frames.count; frame++) {
        for (uint32_t i = all->starts[frame]; i < all->starts[frame + 1]; i++) {
            struct hs_frame_function function = all->functions.at[i];
            struct hs_symbol symbol =
                function.symbol == HS_NONE ? (struct hs_symbol){0} : stacks->symbols.at[function.symbol];
            HS_TRY(HS_PUSH(derivation.kept, &((struct functions *)result)->rows,
                           (struct function){symbol.line, frame, stacks->frames.at[frame].mapping,
                                             function.name, symbol.source_file}));
        }
    }
    return HS_OK;
}

static const struct hs_derived_kind functions_kind = {sizeof(struct functions), list_functions,
                                                      "frame_function_rows"};

static const struct hs_column function_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row. Within a frame the innermost function is first."},
    {"frame_id", HS_INTEGER(struct function, frame), .sorted = true, .refers_to = &hs_frame_table,
     .doc = "The stack_profile_frame."},
    {"mapping_id", HS_INTEGER(struct function, mapping), .refers_to = &hs_mapping_table,
     .doc = "Its stack_profile_mapping."},
    {"name", HS_TEXT(struct function, name), .refers_to = &hs_frame_table,
     .doc = "Demangled and deobfuscated; empty or `unknown` without symbols."},
    {"source_file", HS_TEXT(struct function, source_file), .doc = "Where the code is, if that is known."},
    {"line_number", HS_INTEGER(struct function, line), .doc = "Its line in that file."},
};

const struct hs_table hs_frame_function_table = {
    "stack_profile_frame_function",
    "The functions of each frame, by the names to show a person. A frame has several if calls were inlined.",
    HS_ROWS(struct functions, rows),
    HS_COLUMNS(function_columns),
    .derived = &functions_kind,
    .sized_like = &hs_frame_table,
};

struct total {
    struct hs_heap_dump dump;
    struct hs_heap_values values;
};

struct totals {
    HS_ARRAY(struct total) rows;
};

static void add_allocations(const struct hs_heap_profiles *profiles, struct hs_range rows,
                            struct hs_heap_values *sum)
{
    for (uint32_t row = rows.begin; row < rows.end; row++) {
        int64_t size = hs_ints_get(&profiles->sizes, row);
        int64_t count = hs_ints_get(&profiles->counts, row);
        hs_add_heap_values(sum, &(struct hs_heap_values){size, count, HS_MAX(size, 0), HS_MAX(count, 0)});
    }
}

static hs_status list_totals(struct hs_derivation derivation, void *result)
{
    const struct hs_heap_dumps *all;
    HS_TRY(hs_derive(derivation.store, &hs_heap_dumps_kind, &all));
    struct total total = {.dump.is_last = true};
    for (uint32_t dump = 0; dump < all->dumps.count; dump++) {
        if (total.dump.is_last)
            total.values = (struct hs_heap_values){0};
        total.dump = all->dumps.at[dump];
        for (uint32_t range = total.dump.rows.begin; range < total.dump.rows.end; range++)
            add_allocations(&derivation.store->heap_profiles, all->allocation_ranges.at[range],
                            &total.values);
        HS_TRY(HS_PUSH(derivation.kept, &((struct totals *)result)->rows, total));
    }
    return HS_OK;
}

static const struct hs_derived_kind totals_kind = {sizeof(struct totals), list_totals, "profile_totals"};

static struct hs_cell unreleased_count(const void *source, uint32_t row)
{
    const struct total *total = &((const struct totals *)source)->rows.at[row];
    return hs_integer_if(!total->dump.lacks_counts, total->values.unreleased_count);
}

static struct hs_cell total_count(const void *source, uint32_t row)
{
    const struct total *total = &((const struct totals *)source)->rows.at[row];
    return hs_integer_if(!total->dump.lacks_counts, total->values.total_count);
}

static const struct hs_column total_columns[] = {
    {"upid", HS_INTEGER(struct total, dump.upid), .doc = "The process."},
    {"heap_name", HS_TEXT(struct total, dump.heap_name), .doc = "The heap, as in heap_profile_allocation."},
    {"ts", HS_INTEGER(struct total, dump.ts), .doc = "When the dump was taken."},
    {"unreleased_size", HS_INTEGER(struct total, values.unreleased_size), .doc = "The bytes live then."},
    {"unreleased_count", HS_DERIVED(HS_TYPE_INTEGER, unreleased_count),
     .doc = "The sampled allocations live then."},
    {"total_size", HS_INTEGER(struct total, values.total_size), .doc = "The bytes so far, freed or not."},
    {"total_count", HS_DERIVED(HS_TYPE_INTEGER, total_count),
     .doc = "The sampled allocations so far, freed or not."},
};

const struct hs_table hs_profile_total_table = {
    "heap_profile_total",         "The size of each profiled heap at each of its dumps.",
    HS_ROWS(struct totals, rows), HS_COLUMNS(total_columns),
    .derived = &totals_kind,      .sized_like = &hs_heap_profile_table,
};
