/* What a record adds to the list of objects and to the roots. This may depend on any record before it. */
#include "importers/hprof/objects.h"

static hs_status add_object(struct hs_listing *listing, const struct hs_heap_record *record, uint32_t type,
                            int64_t size, bool has_data)
{
    listing->object =
        (struct hs_listed_object){record->offset, size, listing->dump->first_class + type, has_data};
    return HS_OK;
}

/* G1 gives an array of half a region or more its own, and fills the rest with what is dumped as an int[]. */
static bool is_filler(const struct hs_listing *listing, const struct hs_object_header *array, int64_t size)
{
    return array->id == listing->humongous_end && array->element_type == HS_JAVA_INT &&
           array->id % HS_SMALLEST_G1_REGION && (array->id + (uint64_t)size) % HS_SMALLEST_G1_REGION == 0 &&
           listing->dump->filler_type;
}

static void note_large_array(struct hs_listing *listing, const struct hs_heap_record *record, int64_t size)
{
    if (HS_LIKELY(size < HS_SMALLEST_G1_REGION / 2))
        return;
    const struct hs_object_header *array = &record->header;
    if (array->id % HS_SMALLEST_G1_REGION == 0)
        listing->humongous_end = array->id + (uint64_t)size;
    /* HotSpot keeps as many elements as a record's length can count. */
    uint64_t width = array->tag == HS_HPROF_OBJECT_ARRAY ? listing->dump->id_size
                                                         : hs_primitive_width(array->element_type);
    listing->dump->cut_arrays += record->size <= UINT32_MAX && record->size + width > UINT32_MAX;
}

static hs_status list_primitive_array(struct hs_listing *listing, const struct hs_heap_record *record)
{
    struct hs_hprof_dump *dump = listing->dump;
    const struct hs_object_header *array = &record->header;
    uint32_t type;
    HS_TRY(hs_type_of_array(dump, array->element_type, &type));
    const int64_t size = hs_array_size(dump, type, array);
    if (is_filler(listing, array, size))
        return add_object(listing, record, dump->filler_type - 1, size, false);
    note_large_array(listing, record, size);
    const bool has_data = record->size > array->size;
    if (!has_data && array->length)
        dump->stripped_arrays++;
    return add_object(listing, record, type, size, has_data);
}

/* Of a longer one, the rest is skipped: its class lacks a superclass, or does not describe it. */
static void count_misfit(const struct hs_hprof_dump *dump, uint32_t type, const struct hs_heap_record *record)
{
    const struct hs_range layout = hs_class_of_type(dump, type)->layout;
    hs_count(dump->store, HS_STAT_HPROF_FIELD_VALUE_ERRORS);
    if (layout.end > layout.begin &&
        dump->slots.at[layout.end - 1 - dump->first_slot].offset + dump->id_size > record->size)
        hs_count(dump->store, HS_STAT_HPROF_REFERENCE_ERRORS);
}

static hs_status report_dropped(const struct hs_hprof_dump *dump, uint64_t offset)
{
    hs_count(dump->store, HS_STAT_HPROF_CLASS_ERRORS);
    return hs_warn(dump->store, HS_STAT_HPROF_CLASS_ERRORS,
                   hs_integer((int64_t)(offset - dump->section->input_start)),
                   "this object is of an unknown class, and was skipped");
}

/* An instance or an array of references. */
static hs_status list_holder(struct hs_listing *listing, const struct hs_heap_record *record)
{
    struct hs_hprof_dump *dump = listing->dump;
    const struct hs_object_header *object = &record->header;
    const bool is_array = object->tag == HS_HPROF_OBJECT_ARRAY;
    uint32_t place;
    HS_TRY(hs_type_of_id(dump, object->class_id, &place));
    const struct hs_hprof_type *type = place == HS_NONE ? NULL : &dump->types.at[place];
    if (!type ||
        (type->has_layout && is_array != !!(hs_class_of_type(dump, place)->traits & HS_CLASS_OBJECT_ARRAY)))
        return report_dropped(dump, record->offset);
    if (!type->has_layout || (!is_array && type->laid_out_size < HS_MIN(object->length, type->data_size)))
        HS_TRY(hs_lay_out(dump, place, object));
    if (is_array) {
        const int64_t size = hs_array_size(dump, place, object);
        note_large_array(listing, record, size);
        return add_object(listing, record, place, size, false);
    }
    if (!type->record) /* Its fields are unknown, so its references are lost. */
        hs_count(dump->store, HS_STAT_HPROF_CLASS_ERRORS);
    else if (object->length != type->data_size)
        count_misfit(dump, place, record);
    return add_object(listing, record, place, hs_instance_size(dump, place, object),
                      type->record && type->has_data);
}

static hs_status list_class_object(struct hs_listing *listing, const struct hs_heap_record *record)
{
    const struct hs_hprof_dump *dump = listing->dump;
    uint32_t described = hs_map_get(&dump->type_places, record->header.id);
    if (described == HS_NONE || dump->types.at[described].record != record->offset)
        return HS_OK;
    uint32_t type = dump->types.at[described].class_object_type;
    return add_object(listing, record, type, dump->types.at[type].size, dump->types.at[type].has_data);
}

static hs_status enter_heap(struct hs_listing *listing, const uint8_t *start)
{
    struct hs_hprof_dump *dump = listing->dump;
    hs_buffer_reset(&dump->name);
    hs_add_hprof_name(dump, start + 5);
    hs_string name;
    HS_TRY(hs_intern_buffer(dump->store, &dump->name, &name));
    return hs_heap_label(&dump->trackers->graphs, (const char *)hs_string_bytes(dump->store, name).data, 0,
                         &listing->heap_type);
}

static enum hs_root_rank rank_of(uint8_t tag)
{
    return tag == HS_HPROF_STICKY_CLASS ? HS_ROOT_STICKY_CLASS
           : tag == HS_HPROF_JNI_GLOBAL ? HS_ROOT_JNI_GLOBAL
           : tag == HS_HPROF_JNI_LOCAL  ? HS_ROOT_JNI_LOCAL
                                        : HS_ROOT_OTHER;
}

static hs_status add_root(struct hs_listing *listing, const struct hs_heap_record *record,
                          const uint8_t *start)
{
    struct hs_hprof_dump *dump = listing->dump;
    const uint8_t tag = record->header.tag;
    const struct hs_plain_record *shape = &hs_plain_records[tag];
    if (!listing->root_labels[tag])
        HS_TRY(hs_root_label(&dump->trackers->graphs, shape->root_type, rank_of(tag),
                             &listing->root_labels[tag]));
    hs_count(dump->store, HS_STAT_HPROF_ROOT_COUNTER);
    HS_TRY(hs_dump_add_roots(dump->tracked, listing->root_labels[tag], &record->header.id, 1));
    if (!shape->names_thread)
        return HS_OK;
    const uint8_t *numbers = start + 1 + dump->id_size;
    struct hs_thread_root root = {record->header.id, hs_load_u4(numbers),
                                  shape->numbers > 1 ? hs_load_u4(numbers + 4) : HS_NONE,
                                  tag == HS_HPROF_THREAD_OBJECT};
    return HS_PUSH(dump->pool, &dump->thread_roots, root);
}

hs_status hs_list_record(struct hs_listing *listing, const struct hs_heap_record *record,
                         const uint8_t *start)
{
    listing->object.class = HS_NONE;
    switch (record->header.tag) {
    case HS_HPROF_INSTANCE:
    case HS_HPROF_OBJECT_ARRAY:
        return list_holder(listing, record);
    case HS_HPROF_PRIMITIVE_ARRAY:
    case HS_HPROF_ARRAY_WITHOUT_DATA:
        return list_primitive_array(listing, record);
    case HS_HPROF_CLASS:
        return list_class_object(listing, record);
    case HS_HPROF_HEAP:
        return enter_heap(listing, start);
    default:
        return hs_plain_records[record->header.tag].root_type ? add_root(listing, record, start) : HS_OK;
    }
}
