#include "analysis/stacks/stack_profile.h"

#include "analysis/stacks/annotations.h"
#include "analysis/stacks/demangle.h"
#include "base/pprof_writer.h"
#include "base/wire_writer.h"

struct annotated_frame {
    uint32_t frame;
    struct hs_annotation annotation;
};

struct hs_stack_profile {
    const struct hs_store *store;
    struct hs_pool *pool;
    struct hs_pprof_writer writer;
    struct hs_strings stacks; /* Encoded. */
    HS_ARRAY(struct hs_pprof_mapping) mappings;
    struct hs_map mapping_places; /* By the store's row. */
    struct hs_map location_ids;   /* By frame and annotation. */
    uint32_t type_count;
    hs_i64_array values; /* By sample, then type. */
    struct hs_buffer out, stack, name;
    HS_ARRAY(struct annotated_frame) path;
};

hs_status hs_stack_profile_new(const struct hs_store *store, struct hs_pool *pool,
                               struct hs_stack_profile **out)
{
    struct hs_stack_profile *profile = *out = hs_alloc(pool, 1, sizeof *profile);
    if (!profile)
        return HS_NOMEM;
    profile->store = store;
    profile->pool = pool;
    profile->out = profile->stack = profile->name = hs_buffer_new(pool);
    profile->writer = hs_pprof_new(pool, &profile->out);
    return HS_OK;
}

hs_status hs_stack_profile_add_type(struct hs_stack_profile *profile, struct hs_bytes type,
                                    struct hs_bytes unit)
{
    profile->type_count++;
    return hs_pprof_add_sample_type(&profile->writer, type, unit);
}

static hs_status add_line(struct hs_stack_profile *profile, struct hs_pprof_line line, const char *annotation)
{
    struct hs_buffer *name = hs_buffer_reset(&profile->name);
    bool demangled;
    HS_TRY(hs_readable_name(line.name, name, &demangled));
    if (!demangled)
        hs_buffer_add(name, line.name);
    if (annotation)
        hs_buffer_format(name, "%s[%s]", line.name.size ? " " : "", annotation);
    HS_TRY(name->status);
    line.name = hs_buffer_bytes(name);
    return hs_pprof_add_line(&profile->writer, line);
}

static hs_status add_frame_lines(struct hs_stack_profile *profile, const struct hs_frame *frame,
                                 const char *annotation, struct hs_pprof_mapping *mapping)
{
    const struct hs_store *store = profile->store;
    uint32_t row = frame->symbol_set;
    for (; row < store->stacks.symbols.count && store->stacks.symbols.at[row].set == frame->symbol_set;
         row++) {
        const struct hs_symbol *symbol = &store->stacks.symbols.at[row];
        struct hs_pprof_line line = {.name = hs_string_bytes(store, hs_symbol_display_name(frame, symbol)),
                                     .file = hs_string_bytes(store, symbol->source_file),
                                     .number = symbol->line.value};
        mapping->has_functions = mapping->has_inline_frames = true;
        mapping->has_filenames |= line.file.size > 0;
        mapping->has_line_numbers |= line.number != 0;
        HS_TRY(add_line(profile, line, annotation));
    }
    if (row != frame->symbol_set)
        return HS_OK;

    struct hs_pprof_line line = {.name = hs_string_bytes(store, hs_frame_display_name(frame)),
                                 .system_name = hs_string_bytes(store, frame->name)};
    if (!line.name.size && !annotation)
        return HS_OK; /* pprof shows the file and the address of a location without lines. */
    mapping->has_functions = true;
    return add_line(profile, line, annotation);
}

static hs_status add_location(struct hs_stack_profile *profile, struct annotated_frame wanted, uint32_t *id)
{
    const struct hs_stacks *stacks = &profile->store->stacks;
    const struct hs_frame *frame = &stacks->frames.at[wanted.frame];
    const struct hs_mapping *row = &stacks->mappings.at[frame->mapping];
    uint32_t place = hs_map_get(&profile->mapping_places, frame->mapping);
    if (place == HS_NONE) {
        place = profile->mappings.count;
        struct hs_pprof_mapping mapping = {
            .start = (uint64_t)row->start,
            .limit = (uint64_t)row->end,
            .file_offset = (uint64_t)row->exact_offset,
            .filename = hs_string_bytes(profile->store, row->name),
            .build_id = hs_string_bytes(profile->store, row->build_id),
        };
        HS_TRY(HS_PUSH(profile->pool, &profile->mappings, mapping));
        HS_TRY(hs_map_put(profile->pool, &profile->mapping_places, frame->mapping, place));
    }
    hs_pprof_begin_location(&profile->writer, place + 1,
                            (uint64_t)hs_wrapping_add(row->start, frame->rel_pc));
    HS_TRY(
        add_frame_lines(profile, frame, hs_annotation_text(wanted.annotation), &profile->mappings.at[place]));
    return hs_pprof_end_location(&profile->writer, id);
}

static hs_status push_annotated_frame(struct hs_stack_profile *profile, struct annotated_frame frame)
{
    uint64_t key = hs_pair(frame.frame, frame.annotation.kind);
    uint32_t location = hs_map_get(&profile->location_ids, key);
    if (location == HS_NONE) {
        HS_TRY(add_location(profile, frame, &location));
        HS_TRY(hs_map_put(profile->pool, &profile->location_ids, key, location));
    }
    hs_wire_add_varint(&profile->stack, location);
    return profile->stack.status;
}

hs_status hs_stack_profile_push_name(struct hs_stack_profile *profile, struct hs_bytes name)
{
    hs_pprof_begin_location(&profile->writer, 0, 0);
    HS_TRY(add_line(profile, (struct hs_pprof_line){.name = name}, NULL));
    uint32_t location;
    HS_TRY(hs_pprof_end_location(&profile->writer, &location));
    hs_wire_add_varint(&profile->stack, location);
    return profile->stack.status;
}

hs_status hs_stack_profile_push_frame(struct hs_stack_profile *profile, uint32_t frame)
{
    return push_annotated_frame(profile, (struct annotated_frame){.frame = frame});
}

hs_status hs_stack_profile_push_callsite(struct hs_stack_profile *profile, uint32_t callsite, bool annotated)
{
    HS_TRY(hs_check_cancelled(profile->pool->env));
    const struct hs_callsite *callsites = profile->store->stacks.callsites.at;
    profile->path.count = 0;
    for (; callsite != HS_NONE; callsite = callsites[callsite].parent)
        HS_TRY(HS_PUSH(profile->pool, &profile->path,
                       (struct annotated_frame){.frame = callsites[callsite].frame}));
    struct annotated_frame *path = profile->path.at;
    struct hs_annotation caller = {0};
    for (uint32_t i = profile->path.count; annotated && i-- > 0;)
        caller = path[i].annotation = hs_annotate_frame(profile->store, caller, path[i].frame);
    for (uint32_t i = 0; i < profile->path.count; i++)
        HS_TRY(push_annotated_frame(profile, path[i]));
    return HS_OK;
}

hs_status hs_stack_profile_end_stack(struct hs_stack_profile *profile, uint32_t *sample)
{
    uint32_t id;
    HS_TRY(profile->stack.status);
    HS_TRY(hs_strings_add(profile->pool, &profile->stacks, hs_buffer_bytes(&profile->stack), &id));
    hs_buffer_reset(&profile->stack);
    *sample = id - 1;
    return HS_EXTEND(profile->pool, &profile->values, (uint64_t)id * profile->type_count);
}

void hs_stack_profile_add_value(struct hs_stack_profile *profile, uint32_t sample, uint32_t type,
                                int64_t value)
{
    int64_t *sum = &profile->values.at[sample * profile->type_count + type];
    *sum = hs_wrapping_add(*sum, value);
}

hs_status hs_stack_profile_finish(struct hs_stack_profile *profile, struct hs_buffer **out)
{
    HS_TRY(hs_check_cancelled(profile->pool->env));
    for (uint32_t sample = 0; sample < profile->stacks.entries.count; sample++)
        HS_TRY(hs_pprof_add_sample(&profile->writer, hs_strings_get(&profile->stacks, sample + 1),
                                   &profile->values.at[(size_t)sample * profile->type_count],
                                   profile->type_count));
    for (uint32_t place = 0; place < profile->mappings.count; place++)
        HS_TRY(hs_pprof_add_mapping(&profile->writer, place + 1, &profile->mappings.at[place]));
    *out = &profile->out;
    return hs_pprof_finish(&profile->writer);
}
