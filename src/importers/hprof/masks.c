#include "importers/hprof/masks.h"

#include "importers/hprof/kept_values.h"

struct hs_masked_class {
    uint64_t superclass_id;
    struct hs_range own, whole; /* In `bytes`. The second is made for the first instance. */
    bool has_whole;
};

struct hs_bytes hs_name_of_class_record(const struct hs_section *section, uint64_t offset)
{
    uint64_t id = hs_load_big_endian(hs_window_at(section->window, offset + 1), section->id_size);
    return hs_string_at(section, hs_definition_of(&section->definitions[HS_CLASSES], id).data);
}

/* Of two records for one class, the first counts. */
static hs_status read_class(struct hs_masks *masks, const struct hs_section *section, uint64_t offset)
{
    const unsigned id_size = section->id_size;
    const uint8_t *at = hs_window_at(section->window, offset);
    const uint64_t id = hs_load_big_endian(at + 1, id_size);
    if (hs_map_get(&masks->places, id) != HS_NONE)
        return HS_OK;
    struct hs_masked_class class = {
        hs_load_big_endian(at + hs_class_link_offset(HS_SUPERCLASS, id_size), id_size),
        .own.begin = masks->bytes.count,
    };
    const struct hs_bytes name = hs_name_of_class_record(section, offset);
    const struct hs_field_list fields = hs_read_class_record(section->window, offset, id_size).fields;
    for (uint64_t i = 0; i < fields.count; i++) {
        at = hs_window_at(section->window, fields.offset + i * (id_size + 1));
        const unsigned width = hs_value_width(at[id_size], id_size);
        const bool is_kept =
            at[id_size] == HS_JAVA_OBJECT || hs_is_kept_field(name, hs_string_at(section, at), false);
        HS_TRY(HS_APPEND(&masks->pool, &masks->bytes, &(uint64_t){is_kept ? UINT64_MAX : 0}, width));
    }
    class.own.end = masks->bytes.count;
    HS_TRY(hs_map_put(&masks->pool, &masks->places, id, masks->classes.count));
    return HS_PUSH(&masks->pool, &masks->classes, class);
}

hs_status hs_read_masks(struct hs_masks *masks, const struct hs_section *section,
                        const struct hs_surveyed_dump *dump)
{
    hs_pool_clear(&masks->pool);
    *masks = (struct hs_masks){masks->pool};
    for (uint32_t i = dump->class_offsets.begin; i < dump->class_offsets.end; i++)
        HS_TRY(read_class(masks, section, section->class_offsets.at[i]));
    return section->window->failure;
}

static hs_status repeat(struct hs_masks *masks, struct hs_range range)
{
    const uint32_t size = range.end - range.begin;
    HS_TRY(HS_RESERVE(&masks->pool, &masks->bytes, size));
    return size ? HS_APPEND(&masks->pool, &masks->bytes, masks->bytes.at + range.begin, size) : HS_OK;
}

/* Leaves has_whole false if a superclass is missing, or they form a circle. */
static hs_status join(struct hs_masks *masks, struct hs_masked_class *class, uint32_t size)
{
    const uint32_t begin = masks->bytes.count;
    const struct hs_masked_class *part = class;
    for (uint32_t steps = 0; steps < masks->classes.count && masks->bytes.count - begin <= size; steps++) {
        HS_TRY(repeat(masks, part->has_whole ? part->whole : part->own));
        if (part->has_whole || !part->superclass_id) {
            class->whole = (struct hs_range){begin, masks->bytes.count};
            class->has_whole = true;
            break;
        }
        const uint32_t place = hs_map_get(&masks->places, part->superclass_id);
        if (place == HS_NONE)
            break;
        part = &masks->classes.at[place];
    }
    return hs_check_cancelled(masks->pool.env);
}

hs_status hs_mask_of(struct hs_masks *masks, const struct hs_object_header *instance, struct hs_bytes *mask)
{
    *mask = HS_ABSENT;
    const uint32_t place = hs_map_get(&masks->places, instance->class_id);
    if (place == HS_NONE)
        return HS_OK;
    struct hs_masked_class *class = &masks->classes.at[place];
    if (!class->has_whole)
        HS_TRY(join(masks, class, instance->length));
    if (class->has_whole && class->whole.end - class->whole.begin == instance->length)
        *mask = instance->length ? hs_bytes_at(masks->bytes.at + class->whole.begin, instance->length)
                                 : hs_text("");
    return HS_OK;
}
