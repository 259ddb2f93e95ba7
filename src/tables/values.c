#include "tables/values.h"

#include "tables/graph.h"

enum { HASH_PIECE = 8192, CODER_UTF_16 = 1 };

hs_status hs_name_java_types(struct hs_pool *pool, struct hs_strings *strings, struct hs_values *values)
{
    for (unsigned type = HS_JAVA_BOOLEAN; type < HS_JAVA_TYPE_END; type++)
        if (!values->type_names[type])
            HS_TRY(
                hs_strings_add(pool, strings, hs_text(hs_primitive_name(type)), &values->type_names[type]));
    return HS_OK;
}

const struct hs_record_run *hs_record_run_of(const struct hs_values *values, uint32_t object)
{
    if (!values->runs.count)
        return NULL;
    const struct hs_record_run *run = HS_RUN_OF(&values->runs, object);
    uint32_t end = run == &HS_LAST(&values->runs) ? values->offsets.count : run[1].first_offset;
    return object >= run->first_object && object - run->first_object < end - run->first_offset ? run : NULL;
}

struct hs_stored_object hs_read_object(const struct hs_values *values, uint32_t object)
{
    const struct hs_record_run *run = hs_record_run_of(values, object);
    if (!run)
        return (struct hs_stored_object){0};
    struct hs_file_place place = {run->file, hs_record_offset(values, run, object)};
    uint8_t header[HS_LONGEST_OBJECT_HEADER];
    hs_read_dump(values->files, place, header, sizeof header);
    if (run->lacks_array_data && header[0] == HS_HPROF_PRIMITIVE_ARRAY)
        header[0] = HS_HPROF_ARRAY_WITHOUT_DATA;
    return (struct hs_stored_object){hs_load_object_header(header, run->id_size), place};
}

struct hs_cell hs_read_field(const struct hs_values *values, const struct hs_stored_object *object,
                             const struct hs_value_field *field)
{
    unsigned width = hs_primitive_width(field->type);
    bool is_in_instance = object->header.tag == HS_HPROF_INSTANCE &&
                          field->offset + width <= (uint64_t)object->header.size + object->header.length;
    if (!is_in_instance && object->header.tag != HS_HPROF_CLASS)
        return HS_NULL;
    uint8_t bytes[sizeof(int64_t)] = {0};
    hs_read_dump(values->files, hs_place_after(object->place, field->offset), bytes, width);
    return hs_integer(hs_load_primitive(bytes, field->type));
}

struct hs_elements hs_array_elements(const struct hs_values *values, uint32_t object)
{
    struct hs_stored_object array = hs_read_object(values, object);
    if (array.header.tag != HS_HPROF_PRIMITIVE_ARRAY || !hs_primitive_width(array.header.element_type))
        return (struct hs_elements){0};
    return (struct hs_elements){hs_place_after(array.place, array.header.size), array.header.element_type,
                                array.header.length};
}

void hs_read_elements(const struct hs_values *values, struct hs_elements elements, uint64_t start,
                      uint8_t *out, size_t size)
{
    hs_read_dump(values->files, hs_place_after(elements.place, start), out, size);
    unsigned width = hs_primitive_width(elements.type);
    for (size_t at = 0; elements.type != HS_JAVA_BYTE && at < size; at += width) {
        uint64_t value = htole64((uint64_t)hs_load_primitive(out + at, elements.type));
        memcpy(out + at, &value, width);
    }
}

uint64_t hs_hash_elements(const struct hs_values *values, struct hs_elements elements)
{
    const uint64_t factor = 0xc6a4a7935bd1e995U;
    const uint64_t size = hs_elements_size(elements);
    uint64_t hash = 0xe17a1465U ^ size * factor;
    for (uint64_t done = 0; done < size && values->files->failure == HS_OK; done += HASH_PIECE) {
        uint64_t words[HASH_PIECE / sizeof(uint64_t) + 1];
        size_t piece = (size_t)HS_MIN(size - done, HASH_PIECE);
        size_t whole = piece / sizeof *words;
        words[whole] = 0;
        hs_read_elements(values, elements, done, (uint8_t *)words, piece);
        for (size_t i = 0; i < whole; i++) {
            uint64_t word = le64toh(words[i]) * factor;
            hash = (hash ^ (word ^ word >> 47) * factor) * factor;
        }
        if (piece % sizeof *words)
            hash = (hash ^ le64toh(words[whole])) * factor;
    }
    hash = (hash ^ hash >> 47) * factor;
    return hash ^ hash >> 47;
}

struct hs_java_text hs_string_text(const struct hs_graph *graph, uint32_t object)
{
    const struct hs_values *values = &graph->values;
    const struct hs_class *class = hs_class_of(graph, object);
    uint32_t array =
        class && class->traits & HS_CLASS_STRING ? hs_follow(graph, object, values->string_value) : HS_NONE;
    struct hs_elements elements = hs_array_elements(values, array);
    if (!class || (elements.type != HS_JAVA_BYTE && elements.type != HS_JAVA_CHAR))
        return (struct hs_java_text){0};

    struct hs_stored_object string = hs_read_object(values, object);
    struct hs_cell offset = HS_NULL;
    struct hs_cell count = HS_NULL;
    struct hs_cell coder = HS_NULL;
    for (uint32_t i = class->value_layout.begin; i < class->value_layout.end; i++) {
        const struct hs_value_field *field = &values->fields.at[i];
        if (field->name == values->string_offset)
            offset = hs_read_field(values, &string, field);
        else if (field->name == values->string_count)
            count = hs_read_field(values, &string, field);
        else if (field->name == values->string_coder)
            coder = hs_read_field(values, &string, field);
    }
    if (offset.value < 0 || offset.value > elements.count || count.value < 0 ||
        count.value > elements.count - offset.value)
        return (struct hs_java_text){0};
    elements.place.offset += (uint64_t)offset.value * hs_primitive_width(elements.type);
    elements.count = (uint32_t)(count.present ? count.value : elements.count - offset.value);
    if (elements.type == HS_JAVA_CHAR)
        return (struct hs_java_text){elements, HS_UTF_16_BIG, array};
    return (struct hs_java_text){elements, coder.value == CODER_UTF_16 ? HS_UTF_16_LITTLE : HS_LATIN_1,
                                 array};
}

struct hs_bytes hs_read_text(const struct hs_values *values, struct hs_java_text text)
{
    return text.elements.type ? hs_read_dump_text(values->files, text.elements.place,
                                                  hs_elements_size(text.elements), text.charset)
                              : HS_ABSENT;
}

struct hs_bytes hs_text_of_string(const struct hs_graph *graph, uint32_t object)
{
    if (hs_has_trait(graph, object, HS_CLASS_JS_STRING))
        return hs_text_of_node(graph, object);
    return hs_has_trait(graph, object, HS_CLASS_STRING)
               ? hs_read_text(&graph->values, hs_string_text(graph, object))
               : HS_ABSENT;
}
