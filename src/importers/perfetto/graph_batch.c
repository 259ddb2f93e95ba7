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

/* These take a packed chunk or a single element. */
static hs_status append_numbers(struct hs_pool *pool, hs_u64_array *list, struct hs_wire packed,
                                struct hs_batch_object *object)
{
    for (uint64_t value; hs_wire_varint(&packed, &value);)
        HS_TRY(HS_PUSH(pool, list, value));
    object->is_malformed |= packed.damaged;
    return HS_OK;
}

/* Null references come at random, so a branch on them would often be mispredicted. */
static HS_ALWAYS_INLINE hs_status append_targets(struct hs_pool *pool, struct hs_object_list *list,
                                                 struct hs_wire packed, uint64_t base,
                                                 struct hs_batch_object *object)
{
    HS_TRY(HS_RESERVE(pool, &list->targets, (size_t)(packed.end - packed.at)));
    HS_TRY(HS_RESERVE(pool, &list->mentions, (size_t)(packed.end - packed.at)));
    uint32_t *targets = list->targets.at;
    uint64_t *mentions = list->mentions.at;
    uint32_t target_count = list->targets.count;
    uint32_t mention_count = list->mentions.count;
    for (uint64_t value; hs_wire_varint(&packed, &value);) {
        uint32_t is_set = (value != 0) & (value + base != 0);
        mentions[mention_count] = value + base;
        mention_count += is_set;
        targets[target_count++] = mention_count & -is_set;
    }
    list->targets.count = target_count;
    list->mentions.count = mention_count;
    object->is_malformed |= packed.damaged;
    return HS_OK;
}

static hs_status decode_rare_field(struct hs_pool *pool, struct hs_wire_field field,
                                   struct hs_graph_batch *batch, struct hs_batch_object *object)
{
    uint32_t number = field.tag >> 3;
    if (field.tag != HS_VARINT(number) && field.tag != HS_BYTES(number))
        return HS_OK;
    if (number == OBJECT_FIELD_IDS || number == OBJECT_INTERNAL)
        return append_numbers(pool, number == OBJECT_INTERNAL ? &batch->internal : &batch->list.field_ids,
                              hs_wire_open(field.bytes), object);
    if (field.tag != HS_VARINT(number) || number < OBJECT_REGISTRY_SIZE || number > OBJECT_BITMAP_HEIGHT)
        return HS_OK;

    if (!object->has_extras)
        HS_TRY(HS_PUSH(pool, &batch->extras, (struct hs_object_extras){.record = batch->list.records.count}));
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

/* For targets that are not one packed list. */
static hs_status decode_split_targets(struct hs_pool *pool, struct hs_wire wire, uint64_t base,
                                      struct hs_graph_batch *batch)
{
    struct hs_batch_object *object = &HS_LAST(&batch->objects);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);)
        if (field.tag == HS_BYTES(OBJECT_TARGETS) || field.tag == HS_VARINT(OBJECT_TARGETS))
            HS_TRY(append_targets(pool, &batch->list, hs_wire_open(field.bytes), base, object));
    return HS_OK;
}

/* Where the lists of an object start. */
struct list_starts {
    uint32_t targets, field_ids;
};

static inline hs_status add_record(struct hs_pool *pool, struct hs_graph_batch *batch,
                                   struct hs_object_record record, struct list_starts starts)
{
    struct hs_object_list *list = &batch->list;
    struct hs_batch_object *object = &HS_LAST(&batch->objects);
    record.has_field_ids = list->field_ids.count > starts.field_ids;
    object->is_malformed |= record.has_field_ids & (list->field_ids.count - starts.field_ids !=
                                                    list->targets.count - starts.targets);
    if (object->is_malformed) {
        if (object->has_extras)
            HS_LAST(&batch->extras).record = HS_NONE;
        list->mentions.count = record.mention;
        list->targets.count = starts.targets;
        list->field_ids.count = starts.field_ids;
        return HS_OK;
    }
    for (; record.internal_count < batch->internal.count; record.internal_count++) {
        HS_TRY(HS_PUSH(pool, &list->mentions, batch->internal.at[record.internal_count]));
        HS_TRY(HS_PUSH(pool, &list->targets, list->mentions.count));
    }
    record.target_count = list->targets.count - starts.targets;
    return HS_PUSH(pool, &list->records, record);
}

static __attribute__((noinline)) hs_status decode_any_object(struct hs_pool *pool, struct hs_wire message,
                                                             struct hs_graph_batch *batch)
{
    HS_TRY(HS_PUSH(pool, &batch->objects, (struct hs_batch_object){0}));
    struct hs_batch_object *object = &HS_LAST(&batch->objects);
    struct hs_object_list *list = &batch->list;
    struct hs_object_record record = {.mention = list->mentions.count};
    const struct list_starts starts = {list->targets.count, list->field_ids.count};
    HS_TRY(HS_PUSH(pool, &list->mentions, 0));
    batch->internal.count = 0;
    uint64_t base = 0;
    uint64_t delta = 0;
    struct hs_bytes targets = HS_ABSENT;
    unsigned pieces = 0;
    struct hs_wire wire = message;
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        if (field.tag == HS_VARINT(OBJECT_ID_DELTA)) {
            delta = field.value;
        } else if (field.tag == HS_VARINT(OBJECT_TYPE_ID)) {
            record.type_id = field.value;
        } else if (field.tag == HS_BYTES(OBJECT_TARGETS) || field.tag == HS_VARINT(OBJECT_TARGETS)) {
            targets = field.bytes;
            pieces++;
        } else if (field.tag == HS_VARINT(OBJECT_TARGET_BASE)) {
            base = field.value;
        } else if (field.tag == HS_VARINT(OBJECT_SELF_SIZE)) {
            record.self_size = (int64_t)field.value;
        } else if (field.tag == HS_VARINT(OBJECT_ID)) {
            object->id = field.value;
        } else {
            HS_TRY(decode_rare_field(pool, field, batch, object));
        }
    }
    batch->damaged |= wire.damaged;
    object->id_is_delta = delta != 0;
    object->id = delta ? delta : object->id;
    if (pieces == 1)
        HS_TRY(append_targets(pool, list, hs_wire_enter(&wire, targets), base, object));
    else if (pieces)
        HS_TRY(decode_split_targets(pool, message, base, batch));
    return add_record(pool, batch, record, starts);
}

/* ART writes nearly every object with no more than these fields, in this order. Its strings and primitive
 * arrays have an empty list of field ids. */
static inline hs_status decode_object(struct hs_pool *pool, struct hs_wire message,
                                      struct hs_graph_batch *batch)
{
    struct hs_wire wire = message;
    uint64_t delta = 0;
    uint64_t type_id = 0;
    uint64_t self_size = 0;
    uint64_t base = 0;
    struct hs_bytes field_ids = {wire.at, 0};
    struct hs_bytes targets = {wire.at, 0};
    hs_wire_take_varint(&wire, HS_VARINT(OBJECT_ID_DELTA), &delta);
    hs_wire_take_varint(&wire, HS_VARINT(OBJECT_TYPE_ID), &type_id);
    hs_wire_take_varint(&wire, HS_VARINT(OBJECT_SELF_SIZE), &self_size);
    hs_wire_take_bytes(&wire, HS_BYTES(OBJECT_FIELD_IDS), &field_ids);
    hs_wire_take_varint(&wire, HS_VARINT(OBJECT_TARGET_BASE), &base);
    hs_wire_take_bytes(&wire, HS_BYTES(OBJECT_TARGETS), &targets);
    if (!HS_LIKELY(wire.at == wire.end && !wire.damaged && delta && !field_ids.size))
        return decode_any_object(pool, message, batch);

    struct hs_object_list *list = &batch->list;
    const uint32_t mention = list->mentions.count;
    const uint32_t first_target = list->targets.count;
    struct hs_batch_object object = {.id = delta, .id_is_delta = true};
    HS_TRY(HS_PUSH(pool, &list->mentions, 0));
    if (targets.size)
        HS_TRY(append_targets(pool, list, hs_wire_enter(&wire, targets), base, &object));
    HS_TRY(HS_PUSH(pool, &batch->objects, object));
    if (object.is_malformed) {
        list->mentions.count = mention;
        list->targets.count = first_target;
        return HS_OK;
    }
    const struct hs_object_record record = {.type_id = type_id,
                                            .self_size = (int64_t)self_size,
                                            .mention = mention,
                                            .target_count = list->targets.count - first_target};
    return HS_PUSH(pool, &list->records, record);
}

hs_status hs_decode_graph(struct hs_pool *pool, struct hs_bytes message, struct hs_graph_batch *batch)
{
    batch->pid = batch->index = 0;
    batch->continued = batch->damaged = false;
    batch->heap_size = HS_NULL;
    batch->objects.count = batch->extras.count = batch->others.count = 0;
    struct hs_object_list *list = &batch->list;
    list->records.count = list->mentions.count = list->targets.count = list->field_ids.count = 0;

    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field;;) {
        for (struct hs_bytes object; hs_wire_take_bytes(&wire, HS_BYTES(HS_GRAPH_OBJECTS), &object);)
            HS_TRY(decode_object(pool, hs_wire_enter(&wire, object), batch));
        if (!hs_wire_next(&wire, &field))
            break;
        if (field.tag == HS_BYTES(HS_GRAPH_OBJECTS))
            HS_TRY(decode_any_object(pool, hs_wire_enter(&wire, field.bytes), batch));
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
