/* Functions, locations and stacks are kept encoded, without their ids, in string sets. That merges equal
 * ones and numbers them from 1, as the format wants. */
#include "analysis/pprof.h"

#include "analysis/stacks/annotations.h"
#include "analysis/stacks/demangle.h"
#include "base/wire_writer.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING_TABLE
};
enum { ID = 1 }; /* Of a mapping, a location or a function. */
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATION_IDS = 1, SAMPLE_VALUES };
enum {
    MAPPING_START = 2,
    MAPPING_LIMIT,
    MAPPING_FILE_OFFSET,
    MAPPING_FILENAME,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_FILENAMES,
    MAPPING_HAS_LINE_NUMBERS,
    MAPPING_HAS_INLINE_FRAMES
};
enum { LOCATION_MAPPING_ID = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION_ID = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME, FUNCTION_FILENAME };

struct mapping {
    uint32_t row;
    bool has_functions, has_filenames, has_line_numbers, has_inline_frames;
};

struct annotated_frame {
    uint32_t frame;
    struct hs_annotation annotation;
};

struct hs_pprof {
    const struct hs_store *store;
    struct hs_pool *pool;
    struct hs_strings strings, functions, locations, stacks;
    HS_ARRAY(struct mapping) mappings;
    struct hs_map mapping_places; /* By the store's row. */
    struct hs_map location_ids;   /* By frame and annotation. */
    struct hs_buffer sample_types;
    uint32_t type_count;
    hs_i64_array values; /* By sample, then type. */
    struct hs_buffer stack, message, part, name;
    HS_ARRAY(struct annotated_frame) path;
};

static hs_status intern(struct hs_strings *set, const struct hs_buffer *encoded, uint32_t *id)
{
    HS_TRY(encoded->status);
    return hs_strings_add(encoded->pool, set, hs_buffer_bytes(encoded), id);
}

/* Text is written as its place in the string table, where "" comes first and is the default. */
static hs_status add_string_field(struct hs_pprof *pprof, struct hs_buffer *out, uint32_t number,
                                  struct hs_bytes text)
{
    if (!text.size)
        return HS_OK;
    hs_string id;
    HS_TRY(hs_strings_add(pprof->pool, &pprof->strings, text, &id));
    hs_wire_add_integer(out, number, id);
    return out->status;
}

hs_status hs_pprof_new(const struct hs_store *store, struct hs_pool *pool, struct hs_pprof **out)
{
    struct hs_pprof *pprof = *out = hs_alloc(pool, 1, sizeof *pprof);
    if (!pprof)
        return HS_NOMEM;
    pprof->store = store;
    pprof->pool = pool;
    pprof->sample_types = pprof->stack = pprof->message = pprof->part = pprof->name = hs_buffer_new(pool);
    return HS_OK;
}

hs_status hs_pprof_add_sample_type(struct hs_pprof *pprof, struct hs_bytes type, struct hs_bytes unit)
{
    struct hs_buffer *message = hs_buffer_reset(&pprof->message);
    HS_TRY(add_string_field(pprof, message, VALUE_TYPE_TYPE, type));
    HS_TRY(add_string_field(pprof, message, VALUE_TYPE_UNIT, unit));
    hs_wire_add_nested(&pprof->sample_types, PROFILE_SAMPLE_TYPE, message);
    pprof->type_count++;
    return pprof->sample_types.status;
}

struct line {
    struct hs_bytes name, system_name, file;
    const char *annotation;
    int64_t number;
};

/* Adds to the location in pprof->message. */
static hs_status add_line(struct hs_pprof *pprof, struct line line)
{
    struct hs_buffer *name = hs_buffer_reset(&pprof->name);
    bool demangled;
    HS_TRY(hs_readable_name(line.name, name, &demangled));
    if (!demangled)
        hs_buffer_add(name, line.name);
    if (line.annotation)
        hs_buffer_format(name, "%s[%s]", line.name.size ? " " : "", line.annotation);
    HS_TRY(name->status);

    struct hs_buffer *part = hs_buffer_reset(&pprof->part);
    HS_TRY(add_string_field(pprof, part, FUNCTION_NAME, hs_buffer_bytes(name)));
    HS_TRY(add_string_field(pprof, part, FUNCTION_SYSTEM_NAME, line.system_name));
    HS_TRY(add_string_field(pprof, part, FUNCTION_FILENAME, line.file));
    uint32_t function;
    HS_TRY(intern(&pprof->functions, part, &function));

    hs_wire_add_integer(hs_buffer_reset(part), LINE_FUNCTION_ID, function);
    if (line.number)
        hs_wire_add_integer(part, LINE_NUMBER, (uint64_t)line.number);
    hs_wire_add_nested(&pprof->message, LOCATION_LINE, part);
    return HS_OK;
}

static hs_status add_frame_lines(struct hs_pprof *pprof, const struct hs_frame *frame, const char *annotation,
                                 struct mapping *mapping)
{
    const struct hs_store *store = pprof->store;
    uint32_t row = frame->symbol_set;
    for (; row < store->stacks.symbols.count && store->stacks.symbols.at[row].set == frame->symbol_set;
         row++) {
        const struct hs_symbol *symbol = &store->stacks.symbols.at[row];
        struct line line = {.name = hs_string_bytes(store, hs_symbol_display_name(frame, symbol)),
                            .file = hs_string_bytes(store, symbol->source_file),
                            .annotation = annotation,
                            .number = symbol->line.value};
        mapping->has_functions = mapping->has_inline_frames = true;
        mapping->has_filenames |= line.file.size > 0;
        mapping->has_line_numbers |= line.number != 0;
        HS_TRY(add_line(pprof, line));
    }
    if (row != frame->symbol_set)
        return HS_OK;

    struct line line = {.name = hs_string_bytes(store, hs_frame_display_name(frame)),
                        .system_name = hs_string_bytes(store, frame->name),
                        .annotation = annotation};
    if (!line.name.size && !annotation)
        return HS_OK; /* pprof shows the file and the address of a location without lines. */
    mapping->has_functions = true;
    return add_line(pprof, line);
}

static hs_status add_location(struct hs_pprof *pprof, struct annotated_frame wanted, uint32_t *id)
{
    const struct hs_stacks *stacks = &pprof->store->stacks;
    const struct hs_frame *frame = &stacks->frames.at[wanted.frame];
    uint32_t place = hs_map_get(&pprof->mapping_places, frame->mapping);
    if (place == HS_NONE) {
        place = pprof->mappings.count;
        HS_TRY(HS_PUSH(pprof->pool, &pprof->mappings, (struct mapping){.row = frame->mapping}));
        HS_TRY(hs_map_put(pprof->pool, &pprof->mapping_places, frame->mapping, place));
    }
    struct hs_buffer *message = hs_buffer_reset(&pprof->message);
    hs_wire_add_integer(message, LOCATION_MAPPING_ID, place + 1);
    hs_wire_add_integer(message, LOCATION_ADDRESS,
                        (uint64_t)hs_wrapping_add(stacks->mappings.at[frame->mapping].start, frame->rel_pc));
    HS_TRY(add_frame_lines(pprof, frame, hs_annotation_text(wanted.annotation), &pprof->mappings.at[place]));
    return intern(&pprof->locations, message, id);
}

static hs_status push_annotated_frame(struct hs_pprof *pprof, struct annotated_frame frame)
{
    uint64_t key = hs_pair(frame.frame, frame.annotation.kind);
    uint32_t location = hs_map_get(&pprof->location_ids, key);
    if (location == HS_NONE) {
        HS_TRY(add_location(pprof, frame, &location));
        HS_TRY(hs_map_put(pprof->pool, &pprof->location_ids, key, location));
    }
    hs_wire_add_varint(&pprof->stack, location);
    return pprof->stack.status;
}

hs_status hs_pprof_push_name(struct hs_pprof *pprof, struct hs_bytes name)
{
    hs_buffer_reset(&pprof->message);
    HS_TRY(add_line(pprof, (struct line){.name = name}));
    uint32_t location;
    HS_TRY(intern(&pprof->locations, &pprof->message, &location));
    hs_wire_add_varint(&pprof->stack, location);
    return pprof->stack.status;
}

hs_status hs_pprof_push_frame(struct hs_pprof *pprof, uint32_t frame)
{
    return push_annotated_frame(pprof, (struct annotated_frame){.frame = frame});
}

hs_status hs_pprof_push_callsite(struct hs_pprof *pprof, uint32_t callsite, bool annotated)
{
    HS_TRY(hs_check_cancelled(pprof->pool->env));
    const struct hs_callsite *callsites = pprof->store->stacks.callsites.at;
    pprof->path.count = 0;
    for (; callsite != HS_NONE; callsite = callsites[callsite].parent)
        HS_TRY(
            HS_PUSH(pprof->pool, &pprof->path, (struct annotated_frame){.frame = callsites[callsite].frame}));
    struct annotated_frame *path = pprof->path.at;
    struct hs_annotation caller = {0};
    for (uint32_t i = pprof->path.count; annotated && i-- > 0;)
        caller = path[i].annotation = hs_annotate_frame(pprof->store, caller, path[i].frame);
    for (uint32_t i = 0; i < pprof->path.count; i++)
        HS_TRY(push_annotated_frame(pprof, path[i]));
    return HS_OK;
}

hs_status hs_pprof_end_stack(struct hs_pprof *pprof, uint32_t *sample)
{
    uint32_t id;
    HS_TRY(intern(&pprof->stacks, &pprof->stack, &id));
    hs_buffer_reset(&pprof->stack);
    *sample = id - 1;
    return HS_EXTEND(pprof->pool, &pprof->values, (uint64_t)id * pprof->type_count);
}

void hs_pprof_add_value(struct hs_pprof *pprof, uint32_t sample, uint32_t type, int64_t value)
{
    int64_t *sum = &pprof->values.at[sample * pprof->type_count + type];
    *sum = hs_wrapping_add(*sum, value);
}

static void write_samples(struct hs_pprof *pprof, struct hs_buffer *out)
{
    for (uint32_t sample = 0; sample < pprof->stacks.entries.count; sample++) {
        struct hs_buffer *values = hs_buffer_reset(&pprof->part);
        for (uint32_t type = 0; type < pprof->type_count; type++)
            hs_wire_add_varint(values, (uint64_t)pprof->values.at[sample * pprof->type_count + type]);
        struct hs_buffer *message = hs_buffer_reset(&pprof->message);
        hs_wire_add_bytes(message, SAMPLE_LOCATION_IDS, hs_strings_get(&pprof->stacks, sample + 1));
        hs_wire_add_nested(message, SAMPLE_VALUES, values);
        hs_wire_add_nested(out, PROFILE_SAMPLE, message);
    }
}

static hs_status write_mappings(struct hs_pprof *pprof, struct hs_buffer *out)
{
    const struct hs_store *store = pprof->store;
    for (uint32_t place = 0; place < pprof->mappings.count; place++) {
        const struct mapping *mapping = &pprof->mappings.at[place];
        const struct hs_mapping *row = &store->stacks.mappings.at[mapping->row];
        struct hs_buffer *message = hs_buffer_reset(&pprof->message);
        hs_wire_add_integer(message, ID, place + 1);
        hs_wire_add_integer(message, MAPPING_START, (uint64_t)row->start);
        hs_wire_add_integer(message, MAPPING_LIMIT, (uint64_t)row->end);
        hs_wire_add_integer(message, MAPPING_FILE_OFFSET, (uint64_t)row->exact_offset);
        HS_TRY(add_string_field(pprof, message, MAPPING_FILENAME, hs_string_bytes(store, row->name)));
        HS_TRY(add_string_field(pprof, message, MAPPING_BUILD_ID, hs_string_bytes(store, row->build_id)));
        hs_wire_add_integer(message, MAPPING_HAS_FUNCTIONS, mapping->has_functions);
        hs_wire_add_integer(message, MAPPING_HAS_FILENAMES, mapping->has_filenames);
        hs_wire_add_integer(message, MAPPING_HAS_LINE_NUMBERS, mapping->has_line_numbers);
        hs_wire_add_integer(message, MAPPING_HAS_INLINE_FRAMES, mapping->has_inline_frames);
        hs_wire_add_nested(out, PROFILE_MAPPING, message);
    }
    return HS_OK;
}

static void write_with_ids(struct hs_pprof *pprof, struct hs_buffer *out, uint32_t number,
                           const struct hs_strings *set)
{
    for (hs_string id = 1; id <= set->entries.count; id++) {
        hs_wire_add_integer(hs_buffer_reset(&pprof->message), ID, id);
        hs_buffer_add(&pprof->message, hs_strings_get(set, id));
        hs_wire_add_nested(out, number, &pprof->message);
    }
}

hs_status hs_pprof_write(struct hs_pprof *pprof, struct hs_buffer *out)
{
    HS_TRY(hs_check_cancelled(pprof->pool->env));
    hs_buffer_add(out, hs_buffer_bytes(&pprof->sample_types));
    write_samples(pprof, out);
    HS_TRY(write_mappings(pprof, out));
    write_with_ids(pprof, out, PROFILE_LOCATION, &pprof->locations);
    write_with_ids(pprof, out, PROFILE_FUNCTION, &pprof->functions);
    for (hs_string id = 0; id <= pprof->strings.entries.count; id++)
        hs_wire_add_bytes(out, PROFILE_STRING_TABLE, hs_strings_get(&pprof->strings, id));
    return out->status;
}
