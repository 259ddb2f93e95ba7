#include "importers/profiles/samples.h"

struct hs_sample_writer hs_sample_writer_new(struct hs_trackers *trackers, struct hs_pool *pool)
{
    return (struct hs_sample_writer){
        .trackers = trackers,
        .pool = pool,
        .upid = HS_NONE,
        .unknown_stack = HS_NONE,
        .first_profile = trackers->store->aggregates.profiles.count,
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
    writer->type_count++;
    return hs_add_aggregate_profile(store, "pprof", type, unit);
}

hs_status hs_begin_samples(struct hs_sample_writer *writer, struct hs_bytes default_type)
{
    struct hs_trackers *trackers = writer->trackers;
    struct hs_range types = {writer->first_profile, writer->first_profile + writer->type_count};
    HS_TRY(hs_find_measured_heaps(trackers->store, writer->pool, types, default_type, &writer->heaps));
    if (writer->heaps.count && writer->upid == HS_NONE)
        HS_TRY(hs_add_unknown_process(&trackers->processes, &writer->upid));
    return hs_add_unnamed_idle_task(&trackers->processes);
}

static hs_status find_series(struct hs_sample_writer *writer, const char *name,
                             struct hs_heap_series **series)
{
    uint32_t place = 0;
    while (place < writer->series.count && strcmp(writer->series.at[place].name, name) != 0)
        place++;
    if (place == writer->series.count)
        HS_TRY(HS_PUSH(writer->pool, &writer->series, (struct hs_heap_series){.name = name}));
    *series = &writer->series.at[place];
    return HS_OK;
}

hs_status hs_end_samples(struct hs_sample_writer *writer, struct hs_profile_dump dump)
{
    for (uint32_t i = 0; i < writer->heaps.count; i++) {
        const struct hs_measured_heap *heap = &writer->heaps.at[i];
        struct hs_heap_series *series;
        dump.upid = writer->upid;
        dump.lacks_frees = heap->live.bytes == HS_NONE;
        dump.lacks_counts = heap->lacks_counts;
        HS_TRY(find_series(writer, heap->name, &series));
        HS_TRY(hs_end_series_dump(writer->trackers, writer->pool, series, dump));
    }
    writer->first_profile += writer->type_count;
    writer->type_count = 0;
    return HS_OK;
}

static hs_status add_frame(struct hs_store *store, uint32_t mapping, uint64_t address,
                           const hs_location_lines *lines)
{
    struct hs_stacks *stacks = &store->stacks;
    if (mapping == HS_NONE)
        HS_TRY(hs_add_synthetic_mapping(store, HS_UNKNOWN_NAME, &mapping));
    uint64_t start = (uint64_t)stacks->mappings.at[mapping].start;
    struct hs_frame frame = {.rel_pc = (int64_t)(address >= start ? address - start : address),
                             .mapping = mapping,
                             .symbol_set = lines->count ? stacks->symbols.count : HS_NONE};
    if (lines->count)
        frame.name = lines->at[0].name;
    else
        HS_TRY(hs_intern_text(store, HS_UNKNOWN_NAME, &frame.name));
    for (uint32_t i = 0; i < lines->count; i++) {
        const struct hs_location_line *line = &lines->at[i];
        struct hs_symbol symbol = {frame.symbol_set, line->name, line->place.file, line->place.line,
                                   hs_integer(i + 1 < lines->count)};
        HS_TRY(HS_PUSH(&store->pool, &stacks->symbols, symbol));
    }
    return HS_PUSH(&store->pool, &stacks->frames, frame);
}

hs_status hs_track_location(struct hs_sample_writer *writer, uint32_t mapping, uint64_t address,
                            const hs_location_lines *lines, uint32_t *frame)
{
    struct hs_store *store = writer->trackers->store;
    hs_u64_array *key = &writer->key;
    key->count = 0;
    HS_TRY(HS_PUSH(writer->pool, key, mapping));
    HS_TRY(HS_PUSH(writer->pool, key, address));
    for (uint32_t i = 0; i < lines->count; i++) {
        HS_TRY(HS_PUSH(writer->pool, key, hs_pair(lines->at[i].name, lines->at[i].place.file)));
        HS_TRY(HS_PUSH(writer->pool, key, (uint64_t)lines->at[i].place.line.value));
    }
    uint32_t *known;
    HS_TRY(hs_dict_slot(writer->pool, &writer->frames, hs_bytes_at(key->at, key->count * sizeof *key->at),
                        &known));
    if (*known == HS_NONE) {
        *known = store->stacks.frames.count;
        HS_TRY(add_frame(store, mapping, address, lines));
    }
    *frame = *known;
    return HS_OK;
}

hs_status hs_track_described_frame(struct hs_sample_writer *writer, hs_string module, uint64_t address,
                                   hs_location_lines *lines, uint32_t *frame)
{
    struct hs_location_line unnamed = {0};
    hs_location_lines one_line = {&unnamed, 1, 1};
    lines = lines->count ? lines : &one_line;
    for (uint32_t i = 0; i < lines->count; i++)
        if (!lines->at[i].name)
            HS_TRY(hs_intern_text(writer->trackers->store, HS_UNKNOWN_NAME, &lines->at[i].name));
    uint32_t mapping;
    HS_TRY(hs_share_named_mapping(&writer->trackers->stacks, module, &mapping));
    return hs_track_location(writer, mapping, address, lines, frame);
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

static struct hs_amount amount_at(const struct hs_profile_sample *sample, struct hs_amount_places places)
{
    return (struct hs_amount){places.count < sample->value_count ? sample->values[places.count] : 0,
                              places.bytes < sample->value_count ? sample->values[places.bytes] : 0};
}

static hs_status add_to_heap(struct hs_sample_writer *writer, const struct hs_measured_heap *heap,
                             const struct hs_profile_sample *sample)
{
    struct hs_stack_amounts amounts = {sample->callsite, amount_at(sample, heap->allocated),
                                       amount_at(sample, heap->live)};
    if (amounts.callsite == HS_NONE)
        HS_TRY(hs_unknown_stack(writer, &amounts.callsite));
    struct hs_heap_series *series;
    HS_TRY(find_series(writer, heap->name, &series));
    return HS_PUSH(writer->pool, &series->next, amounts);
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
    for (uint32_t i = 0; i < writer->heaps.count; i++)
        HS_TRY(add_to_heap(writer, &writer->heaps.at[i], sample));
    return HS_OK;
}

hs_status hs_track_stack(struct hs_stack_tracker *tracker, const hs_u32_array *frames, uint32_t *callsite)
{
    *callsite = HS_NONE;
    for (uint32_t i = frames->count; i-- > 0;)
        HS_TRY(hs_track_call(tracker, frames->at[i], callsite));
    return HS_OK;
}
