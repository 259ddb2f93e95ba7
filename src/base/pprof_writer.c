/* Functions and locations are kept encoded, without their ids, in string sets. That merges equal ones and
 * numbers them from 1, as the format wants. */
#include "base/pprof_writer.h"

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

static hs_status intern(struct hs_strings *set, const struct hs_buffer *encoded, uint32_t *id)
{
    HS_TRY(encoded->status);
    return hs_strings_add(encoded->pool, set, hs_buffer_bytes(encoded), id);
}

/* Text is written as its place in the string table, where "" comes first and is the default. */
static hs_status add_string_field(struct hs_pprof_writer *pprof, struct hs_buffer *out, uint32_t number,
                                  struct hs_bytes text)
{
    if (!text.size)
        return HS_OK;
    hs_string id;
    HS_TRY(hs_strings_add(out->pool, &pprof->strings, text, &id));
    hs_wire_add_integer(out, number, id);
    return out->status;
}

struct hs_pprof_writer hs_pprof_new(struct hs_pool *pool, struct hs_buffer *out)
{
    struct hs_buffer empty = hs_buffer_new(pool);
    return (struct hs_pprof_writer){.out = out, .location = empty, .message = empty, .part = empty};
}

hs_status hs_pprof_add_sample_type(struct hs_pprof_writer *pprof, struct hs_bytes type, struct hs_bytes unit)
{
    struct hs_buffer *message = hs_buffer_reset(&pprof->message);
    HS_TRY(add_string_field(pprof, message, VALUE_TYPE_TYPE, type));
    HS_TRY(add_string_field(pprof, message, VALUE_TYPE_UNIT, unit));
    hs_wire_add_nested(pprof->out, PROFILE_SAMPLE_TYPE, message);
    return pprof->out->status;
}

void hs_pprof_begin_location(struct hs_pprof_writer *pprof, uint32_t mapping, uint64_t address)
{
    hs_buffer_reset(&pprof->location);
    if (!mapping)
        return;
    hs_wire_add_integer(&pprof->location, LOCATION_MAPPING_ID, mapping);
    hs_wire_add_integer(&pprof->location, LOCATION_ADDRESS, address);
}

hs_status hs_pprof_add_line(struct hs_pprof_writer *pprof, struct hs_pprof_line line)
{
    struct hs_buffer *part = hs_buffer_reset(&pprof->part);
    HS_TRY(add_string_field(pprof, part, FUNCTION_NAME, line.name));
    HS_TRY(add_string_field(pprof, part, FUNCTION_SYSTEM_NAME, line.system_name));
    HS_TRY(add_string_field(pprof, part, FUNCTION_FILENAME, line.file));
    uint32_t function;
    HS_TRY(intern(&pprof->functions, part, &function));

    hs_wire_add_integer(hs_buffer_reset(part), LINE_FUNCTION_ID, function);
    if (line.number)
        hs_wire_add_integer(part, LINE_NUMBER, (uint64_t)line.number);
    hs_wire_add_nested(&pprof->location, LOCATION_LINE, part);
    return pprof->location.status;
}

hs_status hs_pprof_end_location(struct hs_pprof_writer *pprof, uint32_t *id)
{
    return intern(&pprof->locations, &pprof->location, id);
}

hs_status hs_pprof_add_sample(struct hs_pprof_writer *pprof, struct hs_bytes stack, const int64_t *values,
                              size_t count)
{
    struct hs_buffer *packed = hs_buffer_reset(&pprof->part);
    for (size_t i = 0; i < count; i++)
        hs_wire_add_varint(packed, (uint64_t)values[i]);
    struct hs_buffer *message = hs_buffer_reset(&pprof->message);
    hs_wire_add_bytes(message, SAMPLE_LOCATION_IDS, stack);
    hs_wire_add_nested(message, SAMPLE_VALUES, packed);
    hs_wire_add_nested(pprof->out, PROFILE_SAMPLE, message);
    return pprof->out->status;
}

hs_status hs_pprof_add_mapping(struct hs_pprof_writer *pprof, uint32_t id,
                               const struct hs_pprof_mapping *mapping)
{
    struct hs_buffer *message = hs_buffer_reset(&pprof->message);
    hs_wire_add_integer(message, ID, id);
    hs_wire_add_integer(message, MAPPING_START, mapping->start);
    hs_wire_add_integer(message, MAPPING_LIMIT, mapping->limit);
    hs_wire_add_integer(message, MAPPING_FILE_OFFSET, mapping->file_offset);
    HS_TRY(add_string_field(pprof, message, MAPPING_FILENAME, mapping->filename));
    HS_TRY(add_string_field(pprof, message, MAPPING_BUILD_ID, mapping->build_id));
    hs_wire_add_integer(message, MAPPING_HAS_FUNCTIONS, mapping->has_functions);
    hs_wire_add_integer(message, MAPPING_HAS_FILENAMES, mapping->has_filenames);
    hs_wire_add_integer(message, MAPPING_HAS_LINE_NUMBERS, mapping->has_line_numbers);
    hs_wire_add_integer(message, MAPPING_HAS_INLINE_FRAMES, mapping->has_inline_frames);
    hs_wire_add_nested(pprof->out, PROFILE_MAPPING, message);
    return pprof->out->status;
}

static void add_with_ids(struct hs_pprof_writer *pprof, uint32_t number, const struct hs_strings *set)
{
    for (hs_string id = 1; id <= set->entries.count; id++) {
        hs_wire_add_integer(hs_buffer_reset(&pprof->message), ID, id);
        hs_buffer_add(&pprof->message, hs_strings_get(set, id));
        hs_wire_add_nested(pprof->out, number, &pprof->message);
    }
}

hs_status hs_pprof_finish(struct hs_pprof_writer *pprof)
{
    add_with_ids(pprof, PROFILE_LOCATION, &pprof->locations);
    add_with_ids(pprof, PROFILE_FUNCTION, &pprof->functions);
    for (hs_string id = 0; id <= pprof->strings.entries.count; id++)
        hs_wire_add_bytes(pprof->out, PROFILE_STRING_TABLE, hs_strings_get(&pprof->strings, id));
    return pprof->out->status;
}
