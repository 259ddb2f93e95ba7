#include "trackers/deobfuscation.h"

#include "trackers/java_names.h"
#include "trackers/merged_classes.h"
#include "trackers/retraced_profiles.h"
#include "trackers/retraced_threads.h"

struct hs_deobfuscator {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_multimap classes, fields; /* By obfuscated name. */
    hs_java_frames java_frames;
    hs_u32_array thread_frames;
    struct hs_retracer retracer;
    struct hs_merges merges;
    struct hs_buffer text;
    uint64_t matches; /* Rows that the current mapping knows. */
    bool is_prepared;
};

hs_status hs_open_deobfuscator(struct hs_trackers *trackers)
{
    if (trackers->deobfuscator)
        return HS_OK;
    struct hs_store *store = trackers->store;
    struct hs_pool *pool = &trackers->pool;
    struct hs_deobfuscator *deobfuscator = trackers->deobfuscator = hs_alloc(pool, 1, sizeof *deobfuscator);
    if (!deobfuscator)
        return HS_NOMEM;
    *deobfuscator = (struct hs_deobfuscator){.store = store, .pool = pool, .text = hs_buffer_new(pool)};
    deobfuscator->retracer = hs_retracer_new(store, pool);
    deobfuscator->merges = hs_merges_new(store, pool);
    const struct hs_stacks *stacks = &store->stacks;
    HS_TRY(HS_EXTEND(pool, &deobfuscator->java_frames, stacks->frames.count));
    for (uint32_t row = 0; row < stacks->frames.count; row++) {
        struct hs_java_frame *java = &deobfuscator->java_frames.at[row];
        java->is_java = hs_contains(hs_string_bytes(store, stacks->frames.at[row].name), ".");
        if (!java->is_java)
            continue;
        hs_string location = stacks->mappings.at[stacks->frames.at[row].mapping].name;
        HS_TRY(hs_package_of_location(store, location, &java->package));
        if (!java->package && hs_starts_with(hs_string_bytes(store, location), "/memfd:"))
            java->package = HS_ANY_PACKAGE; /* Code from the JIT compiler. */
    }
    return HS_OK;
}

hs_status hs_reopen_deobfuscator(struct hs_trackers *trackers)
{
    HS_TRY(hs_recall_packages(&trackers->processes));
    trackers->store->stats.scope = 0;
    int64_t *bad_locations = hs_stat(trackers->store, HS_STAT_DEOBFUSCATE_LOCATION_PARSE_ERROR);
    int64_t counted_by_load = *bad_locations;
    hs_status status = hs_open_deobfuscator(trackers);
    *bad_locations = counted_by_load;
    return status;
}

struct package_guess {
    struct hs_deobfuscator *deobfuscator;
    const struct hs_process_tracker *processes;
    struct hs_bits done; /* By callsite. */
};

/* Frames whose file names no package take that of the first process that ran them. */
static void guess_from_stack(struct package_guess *guess, uint32_t upid, uint32_t callsite)
{
    if (callsite == HS_NONE || hs_bits_has(&guess->done, callsite))
        return;
    hs_string package = hs_package_of_process(guess->processes, upid);
    const struct hs_callsite *callsites = guess->deobfuscator->store->stacks.callsites.at;
    while (package && callsite != HS_NONE && !hs_bits_has(&guess->done, callsite)) {
        hs_bits_set(&guess->done, callsite);
        struct hs_java_frame *java = &guess->deobfuscator->java_frames.at[callsites[callsite].frame];
        if (!java->package)
            java->package = package;
        callsite = callsites[callsite].parent;
    }
}

static void guess_from_thread(struct package_guess *guess, uint32_t utid, uint32_t callsite)
{
    guess_from_stack(guess, guess->deobfuscator->store->system.threads.at[utid].upid, callsite);
}

static hs_status guess_packages(struct hs_deobfuscator *deobfuscator,
                                const struct hs_process_tracker *processes)
{
    const struct hs_store *store = deobfuscator->store;
    struct package_guess guess = {.deobfuscator = deobfuscator, .processes = processes};
    HS_TRY(hs_bits_cover(deobfuscator->pool, &guess.done, store->stacks.callsites.count));
    const struct hs_heap_profiles *heaps = &store->heap_profiles;
    for (uint32_t row = 0; row < heaps->callsites.count; row++)
        guess_from_stack(&guess, heaps->dumps.at[HS_RUN_OF(&heaps->runs, row)->dump].upid,
                         heaps->callsites.at[row]);
    const struct hs_cpu_profiles *cpu = &store->cpu_profiles;
    for (uint32_t row = 0; row < cpu->perf_samples.count; row++)
        guess_from_thread(&guess, cpu->perf_samples.at[row].utid, cpu->perf_samples.at[row].callsite);
    for (uint32_t row = 0; row < cpu->stack_samples.count; row++)
        guess_from_thread(&guess, cpu->stack_samples.at[row].utid, cpu->stack_samples.at[row].callsite);
    const struct hs_graph *graph = &store->graph;
    for (uint32_t row = 0; row < graph->thread_callsites.count; row++)
        guess_from_thread(&guess, graph->thread_callsites.at[row].utid,
                          graph->thread_callsites.at[row].callsite);
    return HS_OK;
}

static hs_status prepare(struct hs_deobfuscator *deobfuscator, const struct hs_process_tracker *processes)
{
    struct hs_store *store = deobfuscator->store;
    struct hs_pool *pool = deobfuscator->pool;
    for (uint32_t row = 0; row < store->graph.classes.count; row++) {
        hs_string base;
        HS_TRY(hs_intern(store,
                         hs_split_class_name(hs_string_bytes(store, store->graph.classes.at[row].name)).base,
                         &base));
        if (base)
            HS_TRY(hs_multimap_add(pool, &deobfuscator->classes, base, row));
    }
    for (uint32_t row = 0; row < store->graph.fields.count; row++)
        if (store->graph.fields.at[row].name)
            HS_TRY(hs_multimap_add(pool, &deobfuscator->fields, store->graph.fields.at[row].name, row));
    HS_TRY(hs_note_profile_frames(&deobfuscator->retracer, &deobfuscator->java_frames));
    HS_TRY(
        hs_note_thread_frames(&deobfuscator->retracer, &deobfuscator->classes, &deobfuscator->thread_frames));
    return guess_packages(deobfuscator, processes);
}

hs_status hs_begin_mapping(struct hs_trackers *trackers)
{
    HS_TRY(hs_open_deobfuscator(trackers));
    struct hs_deobfuscator *deobfuscator = trackers->deobfuscator;
    if (!deobfuscator->is_prepared)
        HS_TRY(prepare(deobfuscator, &trackers->processes));
    deobfuscator->is_prepared = true;
    deobfuscator->matches = 0;
    return HS_OK;
}

static hs_status rename_classes(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping)
{
    struct hs_store *store = deobfuscator->store;
    hs_string base = hs_strings_find(&store->strings, mapping->obfuscated);
    for (uint32_t row = hs_multimap_first(&deobfuscator->classes, base); row != HS_NONE;
         row = hs_multimap_next(&deobfuscator->classes, row)) {
        struct hs_class *class = &store->graph.classes.at[row];
        if (class->package && !hs_is_for_package(store, mapping->package, class->package))
            continue;
        if (mapping->is_merged) {
            if (class->name == base)
                HS_TRY(hs_add_merged_class(&deobfuscator->merges, row, mapping));
            continue;
        }
        struct hs_class_name parts = hs_split_class_name(hs_string_bytes(store, class->name));
        struct hs_buffer *name = hs_buffer_reset(&deobfuscator->text);
        hs_buffer_add(name, parts.prefix);
        hs_buffer_add(name, mapping->deobfuscated);
        hs_buffer_add(name, parts.suffix);
        HS_TRY(hs_intern_buffer(store, name, &class->deobfuscated_name));
        deobfuscator->matches++;
    }
    return HS_OK;
}

static hs_status rename_fields(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping)
{
    struct hs_store *store = deobfuscator->store;
    for (uint32_t i = 0; i < mapping->field_count; i++) {
        const struct hs_member_mapping *field = &mapping->fields[i];
        hs_string name;
        HS_TRY(hs_find_member(store, &deobfuscator->text, mapping->obfuscated, field->obfuscated, &name));
        for (uint32_t row = hs_multimap_first(&deobfuscator->fields, name); row != HS_NONE;
             row = hs_multimap_next(&deobfuscator->fields, row)) {
            HS_TRY(hs_intern_source_name(store, &deobfuscator->text, mapping, field,
                                         &store->graph.fields.at[row].deobfuscated_name));
            deobfuscator->matches++;
        }
    }
    return HS_OK;
}

hs_status hs_deobfuscate(struct hs_trackers *trackers, const struct hs_class_mapping *mapping)
{
    struct hs_deobfuscator *deobfuscator = trackers->deobfuscator;
    HS_TRY(hs_check_cancelled(deobfuscator->pool->env));
    HS_TRY(rename_classes(deobfuscator, mapping));
    if (!mapping->is_merged)
        HS_TRY(rename_fields(deobfuscator, mapping));
    return hs_retracer_add_class(&deobfuscator->retracer, mapping);
}

hs_status hs_end_mapping(struct hs_trackers *trackers, struct hs_bytes package, struct hs_cell offset)
{
    struct hs_deobfuscator *deobfuscator = trackers->deobfuscator;
    struct hs_retracer *retracer = &deobfuscator->retracer;
    HS_TRY(hs_split_merged_classes(&deobfuscator->merges));
    HS_TRY(hs_retracer_index(retracer));
    HS_TRY(hs_retrace_profiles(retracer, &deobfuscator->java_frames, package, &deobfuscator->matches));
    HS_TRY(hs_retrace_threads(retracer, &deobfuscator->thread_frames, &deobfuscator->matches));
    hs_retracer_forget_mapping(retracer);
    if (deobfuscator->matches)
        return HS_OK;
    hs_count(trackers->store, HS_STAT_DEOBFUSCATION_MAPPING_UNUSED);
    return hs_warn(trackers->store, HS_STAT_DEOBFUSCATION_MAPPING_UNUSED, offset,
                   "the deobfuscation mapping%s%.*s matches nothing in the trace",
                   package.size ? " for " : "", (int)HS_MIN(package.size, 128), (const char *)package.data);
}
