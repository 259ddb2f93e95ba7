#include "importers/profiles/samples.h"

static const struct {
    const char *type, *unit;
    enum hs_heap_measure measure;
} heap_types[] = {
    {"alloc_objects", "count", HS_ALLOCATED_COUNT},
    {"alloc_space", "bytes", HS_ALLOCATED_BYTES},
    {"inuse_objects", "count", HS_IN_USE_COUNT},
    {"inuse_space", "bytes", HS_IN_USE_BYTES},
    /* TCMalloc's names, and pprof's for a text profile that it has converted. */
    {"objects", "count", HS_IN_USE_COUNT},
    {"space", "bytes", HS_IN_USE_BYTES},
};

struct hs_sample_writer hs_sample_writer_new(struct hs_trackers *trackers)
{
    return (struct hs_sample_writer){
        .trackers = trackers,
        .first_profile = trackers->store->aggregates.profiles.count,
        .heap_types = {HS_NONE, HS_NONE, HS_NONE, HS_NONE},
        .dump = HS_NONE,
        .unknown_stack = HS_NONE,
    };
}

hs_status hs_add_aggregate_profile(struct hs_store *store, const char *format, struct hs_bytes type,
                                   struct hs_bytes unit)
{
    struct hs_aggregate_profile profile;
    struct hs_buffer text = hs_buffer_new(&store->pool);
    hs_buffer_format(&text, "%s_file", format);
    HS_TRY(hs_intern_buffer(store, &text, &profile.scope));
    hs_buffer_format(hs_buffer_reset(&text), "%s ", format);
    hs_buffer_add(&text, type);
    HS_TRY(hs_intern_buffer(store, &text, &profile.name));
    hs_free(&store->pool, text.bytes.at);
    HS_TRY(hs_intern(store, type, &profile.type));
    HS_TRY(hs_intern(store, unit, &profile.unit));
    return HS_PUSH(&store->pool, &store->aggregates.profiles, profile);
}

hs_status hs_add_sample_type(struct hs_sample_writer *writer, struct hs_bytes type, struct hs_bytes unit)
{
    struct hs_store *store = writer->trackers->store;
    if (writer->type_count == HS_MAX_SAMPLE_TYPES)
        return hs_fail(store->pool.env, HS_LIMIT, "the profile has more than %d sample types",
                       HS_MAX_SAMPLE_TYPES);
    for (size_t i = 0; i < HS_COUNT(heap_types); i++) {
        uint32_t *place = &writer->heap_types[heap_types[i].measure];
        if (hs_equal(type, hs_text(heap_types[i].type)) && hs_equal(unit, hs_text(heap_types[i].unit)))
            *place = HS_MIN(*place, writer->type_count);
    }
    writer->type_count++;
    return hs_add_aggregate_profile(store, "pprof", type, unit);
}

/* Where a profile has only one of the two, the other is the same: no frees are known. */
static void pair_up(uint32_t *allocated, uint32_t *in_use)
{
    if (*allocated == HS_NONE)
        *allocated = *in_use;
    if (*in_use == HS_NONE)
        *in_use = *allocated;
}

hs_status hs_begin_samples(struct hs_sample_writer *writer, struct hs_profile_dump dump)
{
    struct hs_trackers *trackers = writer->trackers;
    uint32_t *places = writer->heap_types;
    pair_up(&places[HS_ALLOCATED_COUNT], &places[HS_IN_USE_COUNT]);
    pair_up(&places[HS_ALLOCATED_BYTES], &places[HS_IN_USE_BYTES]);
    if (places[HS_IN_USE_BYTES] == HS_NONE)
        return hs_add_unnamed_idle_task(&trackers->processes);
    HS_TRY(hs_add_unknown_process(&trackers->processes, &dump.upid));
    return hs_track_profile_dump(&trackers->heap_profiles, dump, &writer->dump);
}

hs_status hs_unknown_stack(struct hs_sample_writer *writer, uint32_t *callsite)
{
    struct hs_trackers *trackers = writer->trackers;
    if (writer->unknown_stack == HS_NONE) {
        uint32_t mapping;
        uint32_t frame;
        hs_string name;
        HS_TRY(hs_add_synthetic_mapping(trackers->store, HS_UNKNOWN_NAME, &mapping));
        HS_TRY(hs_intern_text(trackers->store, HS_UNKNOWN_NAME, &name));
        HS_TRY(hs_track_frame(&trackers->stacks, mapping, 0, name, (struct hs_source_place){0}, &frame));
        HS_TRY(hs_track_call(&trackers->stacks, frame, &writer->unknown_stack));
    }
    *callsite = writer->unknown_stack;
    return HS_OK;
}

static hs_status write_allocations(struct hs_sample_writer *writer, const struct hs_profile_sample *sample)
{
    struct hs_store *store = writer->trackers->store;
    int64_t totals[HS_HEAP_MEASURES];
    for (size_t i = 0; i < HS_HEAP_MEASURES; i++)
        totals[i] = writer->heap_types[i] < sample->value_count ? sample->values[writer->heap_types[i]] : 0;
    uint32_t callsite = sample->callsite;
    if (callsite == HS_NONE)
        HS_TRY(hs_unknown_stack(writer, &callsite));
    HS_TRY(hs_add_allocation(store, writer->dump, callsite, totals[HS_ALLOCATED_COUNT],
                             totals[HS_ALLOCATED_BYTES]));
    return hs_add_allocation(store, writer->dump, callsite,
                             hs_wrapping_subtract(totals[HS_IN_USE_COUNT], totals[HS_ALLOCATED_COUNT]),
                             hs_wrapping_subtract(totals[HS_IN_USE_BYTES], totals[HS_ALLOCATED_BYTES]));
}

hs_status hs_write_sample(struct hs_sample_writer *writer, const struct hs_profile_sample *sample)
{
    struct hs_store *store = writer->trackers->store;
    struct hs_aggregates *aggregates = &store->aggregates;
    for (uint32_t type = 0; sample->callsite != HS_NONE && type < sample->value_count; type++) {
        struct hs_aggregate_sample row = {writer->first_profile + type, sample->callsite,
                                          (double)sample->values[type]};
        HS_TRY(HS_PUSH(&store->pool, &aggregates->samples, row));
        for (uint32_t i = 0; i < sample->label_count; i++) {
            HS_TRY(HS_PUSH(&store->pool, &aggregates->labels, sample->labels[i]));
            HS_LAST(&aggregates->labels).sample = aggregates->samples.count - 1;
        }
    }
    return writer->dump == HS_NONE ? HS_OK : write_allocations(writer, sample);
}

hs_status hs_track_stack(struct hs_stack_tracker *tracker, const hs_u32_array *frames, uint32_t *callsite)
{
    *callsite = HS_NONE;
    for (uint32_t i = frames->count; i-- > 0;)
        HS_TRY(hs_track_call(tracker, frames->at[i], callsite));
    return HS_OK;
}
