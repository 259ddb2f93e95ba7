/* Names as Java's source spells them. */
#include <inttypes.h>

#include "importers/hprof/state.h"

void hs_add_hprof_name(struct hs_hprof_dump *dump, const uint8_t *id)
{
    struct hs_bytes text = hs_string_at(dump->section, id);
    if (text.data)
        hs_buffer_add(&dump->name, text);
    else
        hs_buffer_format(&dump->name, "[unknown string ID: %" PRIu64 "]",
                         hs_load_big_endian(id, dump->id_size));
}

/* Of an array's elements. Absent if the descriptor is bad. */
static struct hs_bytes element_name(struct hs_bytes descriptor)
{
    if (descriptor.size > 2 && descriptor.data[0] == 'L' && hs_ends_with(descriptor, ";"))
        return hs_bytes_at(descriptor.data + 1, descriptor.size - 2);
    enum hs_java_type type = descriptor.size == 1 ? hs_primitive_of_letter((char)descriptor.data[0]) : 0;
    return type ? hs_text(hs_primitive_name(type)) : HS_ABSENT;
}

void hs_add_hprof_class_name(struct hs_hprof_dump *dump, const uint8_t *id)
{
    struct hs_buffer *name = &dump->name;
    uint32_t start = name->bytes.count;
    struct hs_bytes text = hs_string_at(dump->section, id);
    size_t dimensions = 0;
    while (dimensions < text.size && text.data[dimensions] == '[')
        dimensions++;
    struct hs_bytes element = dimensions ? element_name(hs_skip(text, dimensions)) : text;
    if (element.data) {
        hs_buffer_add(name, element);
        while (dimensions--)
            hs_buffer_add_text(name, "[]");
    } else {
        hs_count(dump->store, HS_STAT_HPROF_CLASS_ERRORS);
        hs_add_hprof_name(dump, id);
    }
    for (uint32_t i = start; i < name->bytes.count; i++)
        if (name->bytes.at[i] == '/')
            name->bytes.at[i] = '.';
}
