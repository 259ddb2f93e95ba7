#include "importers/perfetto/graph_batch.h"

enum {
    OBJECT_ID = 1,
    OBJECT_TYPE_ID = 2,
    OBJECT_SELF_SIZE = 3,
    OBJECT_FIELD_IDS = 4,
    OBJECT_TARGETS = 5,
    OBJECT_TARGET_BASE = 6,
    OBJECT_ID_DELTA = 7,
    OBJECT_REGISTRY_SIZE = 8,
    OBJECT_HEAP_TYPE = 9,
    OBJECT_INTERNAL = 10,
    OBJECT_BITMAP_ID = 11,
    OBJECT_BITMAP_SOURCE_ID = 12,
    OBJECT_BITMAP_WIDTH = 13,
    OBJECT_BITMAP_HEIGHT = 14,
};

/* Takes a packed chunk or a single element, and adds their number to *count. */
static inline hs_status append_list(struct hs_pool *pool, hs_u64_array *list, struct hs_bytes packed,
                                    struct hs_batch_object *object, uint32_t *count)
{
    HS_TRY(HS_RESERVE(pool, list, packed.size + 1));
    uint64_t *values = list->at + list->count;
    struct hs_wire wire = hs_wire_open(packed);
    uint32_t added = 0;
    while (hs_wire_varint(&wire, &values[added]))
        added++;
    list->count += added;
    *count += added;
    object->has_broken_list |= wire.damaged;
    return HS_OK;
}

static hs_status decode_rare_field(struct hs_pool *pool, struct hs_wire_field field,
                                   struct hs_graph_batch *batch, struct hs_batch_object *object)
{
    uint32_t number = field.tag >> 3;
    if (field.tag != HS_VARINT(number) && field.tag != HS_BYTES(number))
        return HS_OK;
    if (number == OBJECT_FIELD_IDS)
        return append_list(pool, &batch->field_ids, field.bytes, object, &object->field_count);
    if (number == OBJECT_INTERNAL)
        return append_list(pool, &batch->internal, field.bytes, object, &object->internal_count);
    if (field.tag != HS_VARINT(number) || number < OBJECT_REGISTRY_SIZE || number > OBJECT_BITMAP_HEIGHT)
        return HS_OK;

    if (!object->has_extras)
        HS_TRY(HS_PUSH(pool, &batch->extras, (struct hs_object_extras){0}));
    object->has_extras = true;
    struct hs_object_extras *extras = &HS_LAST(&batch->extras);
    struct hs_cell *const cells[] = {
        [OBJECT_REGISTRY_SIZE] = &extras->registry_size,
        [OBJECT_HEAP_TYPE] = &extras->heap_type,
        [OBJECT_BITMAP_ID] = &extras->bitmap_id,
        [OBJECT_BITMAP_SOURCE_ID] = &extras->bitmap_source_id,
        [OBJECT_BITMAP_WIDTH] = &extras->bitmap_width,
        [OBJECT_BITMAP_HEIGHT] = &extras->bitmap_height,
    };
    *cells[number] = hs_integer(number >= OBJECT_BITMAP_WIDTH ? (uint32_t)field.value : (int64_t)field.value);
    return HS_OK;
}

static inline hs_status decode_object(struct hs_pool *pool, struct hs_bytes message,
                                      struct hs_graph_batch *batch)
{
    HS_TRY(HS_PUSH(pool, &batch->objects, (struct hs_batch_object){0}));
    struct hs_batch_object *object = &HS_LAST(&batch->objects);
    uint64_t base = 0;
    uint64_t delta = 0;
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        if (field.tag == HS_VARINT(OBJECT_ID_DELTA))
            delta = field.value;
        else if (field.tag == HS_VARINT(OBJECT_TYPE_ID))
            object->type_id = field.value;
        else if (field.tag == HS_BYTES(OBJECT_TARGETS) || field.tag == HS_VARINT(OBJECT_TARGETS))
            HS_TRY(append_list(pool, &batch->targets, field.bytes, object, &object->target_count));
        else if (field.tag == HS_VARINT(OBJECT_TARGET_BASE))
            base = field.value;
        else if (field.tag == HS_VARINT(OBJECT_SELF_SIZE))
            object->self_size = field.value;
        else if (field.tag == HS_VARINT(OBJECT_ID))
            object->id = field.value;
        else
            HS_TRY(decode_rare_field(pool, field, batch, object));
    }
    batch->damaged |= wire.damaged;
    object->id_is_delta = delta != 0;
    object->id = delta ? delta : object->id;
    for (uint32_t i = batch->targets.count - object->target_count; i < batch->targets.count; i++)
        batch->targets.at[i] += batch->targets.at[i] ? base : 0;
    return HS_OK;
}

hs_status hs_decode_graph(struct hs_pool *pool, struct hs_bytes message, struct hs_graph_batch *batch)
{
    batch->pid = batch->index = 0;
    batch->continued = batch->damaged = false;
    batch->heap_size = HS_NULL;
    batch->objects.count = batch->extras.count = batch->others.count = 0;
    batch->targets.count = batch->field_ids.count = batch->internal.count = 0;

    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        if (field.tag == HS_BYTES(HS_GRAPH_OBJECTS))
            HS_TRY(decode_object(pool, field.bytes, batch));
        else if (field.tag == HS_VARINT(HS_GRAPH_PID))
            batch->pid = field.value;
        else if (field.tag == HS_VARINT(HS_GRAPH_INDEX))
            batch->index = field.value;
        else if (field.tag == HS_VARINT(HS_GRAPH_CONTINUED))
            batch->continued = field.value;
        else if (field.tag == HS_VARINT(HS_GRAPH_HEAP_SIZE))
            batch->heap_size = hs_integer((int64_t)field.value);
        else
            HS_TRY(HS_PUSH(pool, &batch->others, field));
    }
    batch->damaged |= wire.damaged;
    return HS_OK;
}
