/* The third pass: the references of each object, now that all their targets have rows. */
#include "importers/hprof/state.h"

struct linking {
    struct hs_hprof_dump *dump;
    /* The rows of the records to come, if each record got one. They follow file order. */
    struct hs_range next_objects;
    uint32_t count;
    uint64_t ids[HS_HPROF_BATCH];
    struct hs_link links[HS_HPROF_BATCH];
};

static hs_status flush(struct linking *linking)
{
    uint32_t count = linking->count;
    linking->count = 0;
    return hs_dump_link(linking->dump->tracked, linking->ids, linking->links, count);
}

/* Null references come at random, so they are dropped without a branch. */
static inline hs_status add_link(struct linking *linking, uint64_t offset, struct hs_link link)
{
    uint64_t id = linking->ids[linking->count] = hs_read_id(linking->dump, offset);
    linking->links[linking->count] = link;
    linking->count += id != 0;
    return linking->count == HS_HPROF_BATCH ? flush(linking) : HS_OK;
}

/* HS_NONE if the record was refused, or a later one replaced it. */
static inline uint32_t object_of_record(struct linking *linking, const struct hs_heap_record *record)
{
    if (HS_LIKELY(linking->next_objects.begin < linking->next_objects.end))
        return linking->next_objects.begin++;
    const struct hs_values *values = &linking->dump->store->graph.values;
    uint32_t object = hs_number_of(&linking->dump->tracked->objects, record->header.id);
    return object != HS_NONE &&
                   hs_record_offset(values, HS_RUN_OF(&values->runs, object), object) == record->offset
               ? object
               : HS_NONE;
}

static void note_loader(const struct hs_hprof_dump *dump, const struct hs_heap_record *record)
{
    uint32_t type = hs_map_get(&dump->type_places, record->header.id);
    uint64_t id = hs_read_id(dump, record->offset + hs_class_link_offset(HS_LOADER, dump->id_size));
    if (type != HS_NONE && id)
        hs_class_of_type(dump, type)->loader = hs_number_of(&dump->tracked->objects, id);
}

/* Only a field of java.lang.Class holds the values of a ClassValue, and a dump leaves those fields out. */
static hs_status root_class_values(const struct hs_hprof_dump *dump, uint64_t id)
{
    uint8_t label;
    HS_TRY(hs_root_label(&dump->trackers->graphs, "VM_INTERNAL", HS_ROOT_OTHER, &label));
    return hs_dump_add_roots(dump->tracked, label, &id, 1);
}

static hs_status apply_role(const struct hs_hprof_dump *dump, const struct hs_hprof_type *type,
                            uint32_t object, uint64_t id, struct hs_span record)
{
    if (type->role == HS_ROLE_CLASS_VALUES)
        return root_class_values(dump, id);
    const enum hs_java_type size_type = type->role == HS_ROLE_STACK_CHUNK ? HS_JAVA_INT : HS_JAVA_LONG;
    if (type->size_offset + hs_primitive_width(size_type) > record.end - record.begin)
        return HS_OK;
    int64_t size = hs_load_primitive(hs_window_at(dump->window, record.begin + type->size_offset), size_type);
    if (type->role == HS_ROLE_NATIVE_REGISTRY)
        return hs_dump_set_registry_size(dump->tracked, object, size);
    if (size < 0 || dump->section->is_android)
        return HS_OK;
    if (type->role == HS_ROLE_DEALLOCATOR)
        return hs_dump_set_freed_size(dump->tracked, object, size);
    uint64_t whole = (uint64_t)type->size + hs_jvm_stack_size(&dump->jvm, (uint32_t)size);
    return hs_ints_set(&dump->store->pool, &dump->store->graph.self_sizes, object,
                       (int64_t)hs_round_up(whole, dump->jvm.alignment));
}

static HS_ALWAYS_INLINE hs_status visit(void *context, const struct hs_heap_record *record)
{
    struct linking *linking = context;
    struct hs_hprof_dump *dump = linking->dump;
    const uint8_t tag = record->header.tag;
    if (tag < HS_HPROF_CLASS || tag > HS_HPROF_OBJECT_ARRAY) {
        linking->next_objects.begin += hs_is_object_tag(tag);
        return HS_OK;
    }
    uint32_t owner = object_of_record(linking, record);
    if (owner == HS_NONE)
        return HS_OK;
    const uint32_t type = dump->store->graph.object_classes.at[owner] - dump->first_class;
    const struct hs_range layout = hs_class_of_type(dump, type)->layout;
    uint32_t place = 0;
    for (; place < layout.end - layout.begin; place++) {
        const struct hs_slot *slot = &dump->slots.at[layout.begin - dump->first_slot + place];
        if (slot->offset + dump->id_size > record->size)
            break;
        HS_TRY(add_link(linking, record->offset + slot->offset,
                        (struct hs_link){owner, place, slot->is_instance_field}));
    }
    if (tag == HS_HPROF_OBJECT_ARRAY) {
        for (uint64_t offset = record->header.size; offset < record->size; offset += dump->id_size)
            HS_TRY(add_link(linking, record->offset + offset, (struct hs_link){owner, place++, false}));
    } else if (tag == HS_HPROF_CLASS) {
        note_loader(dump, record);
    }
    if (HS_LIKELY(!dump->types.at[type].role))
        return HS_OK;
    return apply_role(dump, &dump->types.at[type], owner, record->header.id,
                      (struct hs_span){record->offset, record->offset + record->size});
}

hs_status hs_link_objects(struct hs_hprof_dump *dump)
{
    const hs_u32_array *targets = &dump->store->graph.targets;
    uint32_t first_reference = targets->count;
    struct linking linking = {.dump = dump};
    if (hs_has_row_for_each_record(dump))
        linking.next_objects = (struct hs_range){dump->first_object, hs_object_count(&dump->store->graph)};
    /* The array of archived objects came a release after packed fields. */
    dump->tracked->may_have_archive = dump->jvm.packs_fields;
    HS_TRY(hs_visit_records(dump, visit, &linking));
    HS_TRY(flush(&linking));
    *hs_stat(dump->store, HS_STAT_HPROF_REFERENCE_COUNTER) += targets->count - first_reference;
    return HS_OK;
}
