#include "trackers/deobfuscation.h"

#include <stdlib.h>

#include "trackers/java_names.h"

#define ANY_PACKAGE HS_NONE

struct hs_java_frame {
    bool is_java;
    hs_string package;   /* 0 if unknown. */
    struct hs_cell line; /* In the obfuscated code. */
};

struct hs_matched_method {
    hs_string frame_name, full_name;
    const struct hs_member_mapping *mapping;
};

hs_status hs_deobfuscator_open(struct hs_deobfuscator *deobfuscator, struct hs_store *store,
                               struct hs_pool *pool)
{
    *deobfuscator = (struct hs_deobfuscator){.store = store, .pool = pool, .text = hs_buffer_new(pool)};
    const struct hs_stacks *stacks = &store->stacks;
    deobfuscator->java_frames = hs_alloc(pool, stacks->frames.count, sizeof *deobfuscator->java_frames);
    if (!deobfuscator->java_frames)
        return HS_NOMEM;
    for (uint32_t row = 0; row < stacks->frames.count; row++) {
        struct hs_java_frame *java = &deobfuscator->java_frames[row];
        java->is_java = hs_contains(hs_string_bytes(store, stacks->frames.at[row].name), ".");
        if (!java->is_java)
            continue;
        hs_string location = stacks->mappings.at[stacks->frames.at[row].mapping].name;
        HS_TRY(hs_package_of_location(store, location, &java->package));
        if (!java->package && hs_starts_with(hs_string_bytes(store, location), "/memfd:"))
            java->package = ANY_PACKAGE; /* Code from the JIT compiler. */
    }
    return HS_OK;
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
        struct hs_java_frame *java = &guess->deobfuscator->java_frames[callsites[callsite].frame];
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

static struct hs_cell first_line(const struct hs_stacks *stacks, const struct hs_frame *frame)
{
    struct hs_range set = hs_symbols_of(stacks, frame);
    for (uint32_t row = set.begin; row < set.end; row++)
        if (stacks->symbols.at[row].line.present)
            return stacks->symbols.at[row].line;
    return HS_NULL;
}

hs_status hs_deobfuscator_prepare(struct hs_deobfuscator *deobfuscator,
                                  const struct hs_process_tracker *processes)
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
    for (uint32_t row = 0; row < store->stacks.frames.count; row++) {
        if (!deobfuscator->java_frames[row].is_java)
            continue;
        deobfuscator->java_frames[row].line = first_line(&store->stacks, &store->stacks.frames.at[row]);
        HS_TRY(hs_multimap_add(pool, &deobfuscator->frames, store->stacks.frames.at[row].name, row));
    }
    return guess_packages(deobfuscator, processes);
}

static bool is_for_package(const struct hs_store *store, const struct hs_class_mapping *mapping,
                           hs_string package)
{
    return !mapping->package.size || package == ANY_PACKAGE ||
           hs_equal(hs_string_bytes(store, package), mapping->package);
}

static hs_status rename_classes(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping)
{
    struct hs_store *store = deobfuscator->store;
    hs_string base = hs_strings_find(&store->strings, mapping->obfuscated);
    for (uint32_t row = hs_multimap_first(&deobfuscator->classes, base); row != HS_NONE;
         row = hs_multimap_next(&deobfuscator->classes, row)) {
        struct hs_class *class = &store->graph.classes.at[row];
        if (class->package && !is_for_package(store, mapping, class->package))
            continue;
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

static const struct hs_buffer *qualify(struct hs_deobfuscator *deobfuscator, struct hs_bytes class,
                                       struct hs_bytes member)
{
    struct hs_buffer *name = hs_buffer_reset(&deobfuscator->text);
    hs_buffer_add(name, class);
    hs_buffer_add_text(name, ".");
    hs_buffer_add(name, member);
    return name;
}

/* If any of `rows` has the member's obfuscated name, gives that name and the member's full name in the
 * source. Otherwise *name is 0. */
static hs_status match_member(struct hs_deobfuscator *deobfuscator, const struct hs_multimap *rows,
                              const struct hs_class_mapping *class, const struct hs_member_mapping *member,
                              hs_string *name, hs_string *full_name)
{
    struct hs_store *store = deobfuscator->store;
    const struct hs_buffer *obfuscated = qualify(deobfuscator, class->obfuscated, member->obfuscated);
    HS_TRY(obfuscated->status);
    *name = hs_strings_find(&store->strings, hs_buffer_bytes(obfuscated));
    if (hs_multimap_first(rows, *name) == HS_NONE) {
        *name = 0;
        return HS_OK;
    }
    if (hs_contains(member->deobfuscated, ".")) /* It was moved or inlined from another class. */
        return hs_intern(store, member->deobfuscated, full_name);
    return hs_intern_buffer(store, qualify(deobfuscator, class->deobfuscated, member->deobfuscated),
                            full_name);
}

static hs_status rename_fields(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping)
{
    for (uint32_t i = 0; i < mapping->field_count; i++) {
        hs_string name;
        hs_string full_name = 0;
        HS_TRY(match_member(deobfuscator, &deobfuscator->fields, mapping, &mapping->fields[i], &name,
                            &full_name));
        for (uint32_t row = hs_multimap_first(&deobfuscator->fields, name); row != HS_NONE;
             row = hs_multimap_next(&deobfuscator->fields, row)) {
            deobfuscator->store->graph.fields.at[row].deobfuscated_name = full_name;
            deobfuscator->matches++;
        }
    }
    return HS_OK;
}

static bool holds_line(const struct hs_member_mapping *method, struct hs_cell line)
{
    return line.present && (!method->first_line.present || method->first_line.value <= line.value) &&
           (!method->last_line.present || line.value <= method->last_line.value);
}

/* The methods that cover the frame's line are one inlined into the next. They become its symbols. */
static hs_status expand_inlining(struct hs_deobfuscator *deobfuscator, uint32_t row, struct hs_range methods,
                                 bool *expanded)
{
    struct hs_store *store = deobfuscator->store;
    uint32_t set = store->stacks.symbols.count;
    for (uint32_t i = methods.begin; i < methods.end; i++) {
        const struct hs_matched_method *method = &deobfuscator->methods.at[i];
        struct hs_symbol symbol = {set, method->full_name, 0, method->mapping->source_line, hs_integer(1)};
        if (holds_line(method->mapping, deobfuscator->java_frames[row].line))
            HS_TRY(HS_PUSH(&store->pool, &store->stacks.symbols, symbol));
    }
    *expanded = store->stacks.symbols.count > set;
    if (*expanded) {
        struct hs_symbol *outermost = &HS_LAST(&store->stacks.symbols);
        outermost->inlined = hs_integer(0);
        store->stacks.frames.at[row].symbol_set = set;
        store->stacks.frames.at[row].deobfuscated_name = outermost->name;
    }
    return HS_OK;
}

/* Without a line, any of the methods may be the one. */
static hs_status join_names(struct hs_deobfuscator *deobfuscator, struct hs_range methods, hs_string *joined)
{
    hs_u32_array *names = &deobfuscator->names;
    names->count = 0;
    for (uint32_t i = methods.begin; i < methods.end; i++)
        HS_TRY(HS_PUSH(deobfuscator->pool, names, deobfuscator->methods.at[i].full_name));
    hs_strings_sort(&deobfuscator->store->strings, names->at, names->count);
    struct hs_buffer *text = hs_buffer_reset(&deobfuscator->text);
    for (uint32_t i = 0; i < names->count; i++) {
        if (i > 0 && names->at[i] == names->at[i - 1])
            continue;
        hs_buffer_add_text(text, i > 0 ? " | " : "");
        hs_buffer_add(text, hs_string_bytes(deobfuscator->store, names->at[i]));
    }
    return hs_intern_buffer(deobfuscator->store, text, joined);
}

static hs_status rename_frames(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping,
                               struct hs_range methods)
{
    hs_string joined = 0;
    hs_string name = deobfuscator->methods.at[methods.begin].frame_name;
    for (uint32_t row = hs_multimap_first(&deobfuscator->frames, name); row != HS_NONE;
         row = hs_multimap_next(&deobfuscator->frames, row)) {
        if (!is_for_package(deobfuscator->store, mapping, deobfuscator->java_frames[row].package))
            continue;
        deobfuscator->matches++;
        bool expanded;
        HS_TRY(expand_inlining(deobfuscator, row, methods, &expanded));
        if (expanded)
            continue;
        if (!joined)
            HS_TRY(join_names(deobfuscator, methods, &joined));
        deobfuscator->store->stacks.frames.at[row].deobfuscated_name = joined;
    }
    return HS_OK;
}

/* Groups by obfuscated name and keeps the order of the mapping within a group. */
static int compare_methods(const void *left, const void *right)
{
    const struct hs_matched_method *a = left;
    const struct hs_matched_method *b = right;
    if (a->frame_name != b->frame_name)
        return a->frame_name < b->frame_name ? -1 : 1;
    return (a->mapping > b->mapping) - (a->mapping < b->mapping);
}

static hs_status rename_methods(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping)
{
    deobfuscator->methods.count = 0;
    for (uint32_t i = 0; i < mapping->method_count; i++) {
        struct hs_matched_method method = {.mapping = &mapping->methods[i]};
        HS_TRY(match_member(deobfuscator, &deobfuscator->frames, mapping, method.mapping, &method.frame_name,
                            &method.full_name));
        if (method.frame_name)
            HS_TRY(HS_PUSH(deobfuscator->pool, &deobfuscator->methods, method));
    }
    struct hs_matched_method *methods = deobfuscator->methods.at;
    uint32_t count = deobfuscator->methods.count;
    if (count)
        qsort(methods, count, sizeof *methods, compare_methods);
    for (struct hs_range group = {0, 0}; group.begin < count; group.begin = group.end) {
        while (group.end < count && methods[group.end].frame_name == methods[group.begin].frame_name)
            group.end++;
        HS_TRY(rename_frames(deobfuscator, mapping, group));
    }
    return HS_OK;
}

hs_status hs_deobfuscate(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping)
{
    HS_TRY(hs_check_cancelled(deobfuscator->pool->env));
    HS_TRY(rename_classes(deobfuscator, mapping));
    HS_TRY(rename_fields(deobfuscator, mapping));
    return rename_methods(deobfuscator, mapping);
}
