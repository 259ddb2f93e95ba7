/* The class rows of a dump, and what each class takes from its superclasses: its kind and its fields. */
#include <inttypes.h>

#include "importers/hprof/state.h"

#define NO_KIND "[unknown class kind]"

static const struct {
    const char *name, *kind;
    uint32_t traits;
} special_classes[] = {
    {"java.lang.ref.WeakReference", "KIND_WEAK_REFERENCE", HS_CLASS_WEAK},
    {"java.lang.ref.SoftReference", "KIND_SOFT_REFERENCE", 0},
    {"java.lang.ref.PhantomReference", "KIND_PHANTOM_REFERENCE", HS_CLASS_WEAK},
    {"java.lang.ref.FinalizerReference", "KIND_FINALIZER_REFERENCE", HS_CLASS_WEAK},
    {"java.lang.ref.Finalizer", "KIND_FINALIZER_REFERENCE", HS_CLASS_WEAK | HS_CLASS_JVM_FINALIZER},
    {"sun.misc.Cleaner", NO_KIND, HS_CLASS_CLEANER},
    {"jdk.internal.ref.Cleaner", NO_KIND, HS_CLASS_CLEANER},
    {"java.lang.String", NO_KIND, HS_CLASS_STRING},
};

static hs_status recognise(struct hs_hprof_dump *dump, uint32_t type)
{
    struct hs_class *class = hs_class_of_type(dump, type);
    struct hs_bytes name = hs_string_bytes(dump->store, class->name);
    const char *kind = NO_KIND;
    class->traits = 0;
    for (size_t i = 0; i < HS_COUNT(special_classes); i++) {
        if (hs_equal(name, hs_text(special_classes[i].name))) {
            kind = special_classes[i].kind;
            class->traits = special_classes[i].traits;
        }
    }
    for (unsigned element = HS_JAVA_BOOLEAN; element < HS_JAVA_TYPE_END && hs_ends_with(name, "[]");
         element++) {
        if (hs_equal(hs_head(name, name.size - 2), hs_text(hs_primitive_name(element)))) {
            if (!dump->is_listing || !dump->array_types[element])
                dump->array_types[element] = type + 1;
            class->traits = HS_CLASS_PRIMITIVE_ARRAY;
        }
    }
    if (hs_equal(name, hs_text("jdk.internal.vm.FillerElement[]")) ||
        hs_equal(name, hs_text("Ljdk.internal.vm.FillerArray;"))) {
        dump->filler_type = type + 1;
        class->traits = HS_CLASS_PRIMITIVE_ARRAY;
    }
    if (hs_equal(name, hs_text("java.lang.Class")))
        dump->class_type = type + 1;
    if (hs_equal(name, hs_text("java.lang.ClassValue$ClassValueMap")) && !dump->section->is_android)
        dump->types.at[type].role = HS_ROLE_CLASS_VALUES;
    return hs_intern_text(dump->store, kind, &class->kind);
}

/* Adds the type that dump->name names. */
static hs_status add_type(struct hs_hprof_dump *dump, uint64_t id, uint32_t *type)
{
    uint32_t row;
    *type = dump->types.count;
    HS_TRY(hs_add_class(dump->store, &row));
    HS_TRY(HS_PUSH(dump->pool, &dump->types,
                   (struct hs_hprof_type){.id = id, .superclass = HS_NONE, .next_declaring = HS_NONE}));
    struct hs_class *class = hs_class_of_type(dump, *type);
    HS_TRY(hs_intern_buffer(dump->store, &dump->name, &class->name));
    class->name_as_target = class->name;
    return recognise(dump, *type);
}

hs_status hs_type_of_id(struct hs_hprof_dump *dump, uint64_t id, uint32_t *type)
{
    *type = hs_find_type(dump, id);
    if (HS_LIKELY(*type != HS_NONE))
        return HS_OK;
    struct hs_bytes name_id = hs_definition_of(&dump->section->definitions[HS_CLASSES], id);
    if (!name_id.data)
        return HS_OK;
    hs_buffer_reset(&dump->name);
    hs_add_hprof_class_name(dump, name_id.data);
    HS_TRY(add_type(dump, id, type));
    return hs_map_put(dump->pool, dump->is_listing ? &dump->late_type_places : &dump->type_places, id, *type);
}

hs_status hs_type_of_array(struct hs_hprof_dump *dump, enum hs_java_type element, uint32_t *type)
{
    *type = dump->array_types[element] - 1;
    if (HS_LIKELY(*type != HS_NONE))
        return HS_OK;
    hs_buffer_format(hs_buffer_reset(&dump->name), "%s[]", hs_primitive_name(element));
    return add_type(dump, 0, type);
}

/* Of two records for one class, the first counts. */
static hs_status note_class_record(struct hs_hprof_dump *dump, uint64_t offset)
{
    uint64_t id = hs_read_id(dump, offset + 1);
    uint32_t type;
    HS_TRY(hs_type_of_id(dump, id, &type));
    if (type == HS_NONE) {
        hs_count(dump->store, HS_STAT_HPROF_CLASS_ERRORS);
        hs_buffer_format(hs_buffer_reset(&dump->name), "[unknown class ID: %" PRIu64 "]", id);
        HS_TRY(add_type(dump, id, &type));
        HS_TRY(hs_map_put(dump->pool, &dump->type_places, id, type));
    }
    if (!dump->types.at[type].record)
        dump->types.at[type].record = offset;
    return HS_OK;
}

static hs_status read_class_record(struct hs_hprof_dump *dump, uint64_t offset)
{
    uint32_t type = hs_map_get(&dump->type_places, hs_read_id(dump, offset + 1));
    if (type == HS_NONE || dump->types.at[type].record != offset)
        return HS_OK;
    uint64_t superclass_id = hs_read_id(dump, offset + hs_class_link_offset(HS_SUPERCLASS, dump->id_size));
    struct hs_class_record record = hs_read_class_record(dump->window, offset, dump->id_size);
    uint32_t superclass = HS_NONE;
    if (superclass_id)
        HS_TRY(hs_type_of_id(dump, superclass_id, &superclass));

    hs_string name = hs_class_of_type(dump, type)->name;
    hs_buffer_add_text(hs_buffer_reset(&dump->name), "java.lang.Class<");
    hs_buffer_add(&dump->name, hs_string_bytes(dump->store, name));
    hs_buffer_add_text(&dump->name, ">");
    uint32_t class_object_type;
    HS_TRY(add_type(dump, 0, &class_object_type));
    hs_class_of_type(dump, class_object_type)->name_as_target = name;

    dump->types.at[type].superclass = superclass;
    dump->types.at[type].class_object_type = class_object_type;
    dump->types.at[type].size = record.instance_size;
    HS_TRY(hs_lay_out_class_object(dump, type, record.statics));
    return hs_declare_fields(dump, type, record.fields);
}

/* Its superclass, if it has one, is done. */
static void inherit(struct hs_hprof_dump *dump, uint32_t place)
{
    struct hs_hprof_type *type = &dump->types.at[place];
    type->state = HS_TYPE_INHERITED;
    if (type->superclass != HS_NONE) {
        const struct hs_hprof_type *base = &dump->types.at[type->superclass];
        const struct hs_class *base_class = hs_class_of_type(dump, type->superclass);
        struct hs_class *class = hs_class_of_type(dump, place);
        type->data_size = base->data_size;
        type->next_declaring =
            base->own_fields.begin < base->own_fields.end ? type->superclass : base->next_declaring;
        class->superclass = dump->first_class + type->superclass;
        class->traits |= base_class->traits & HS_CLASS_WEAK;
        if (hs_equal(hs_string_bytes(dump->store, class->kind), hs_text(NO_KIND)))
            class->kind = base_class->kind;
    }
    for (uint32_t i = type->own_fields.begin; i < type->own_fields.end; i++)
        type->data_size += hs_value_width(dump->fields.at[i].type, dump->id_size);
}

/* A circle of superclasses is counted, and cut where it closes. */
static hs_status inherit_all(struct hs_hprof_dump *dump)
{
    struct hs_hprof_type *types = dump->types.at;
    hs_u32_array waiting = {0};
    for (uint32_t first = 0; first < dump->types.count; first++) {
        uint32_t type = first;
        for (; type != HS_NONE && types[type].state == HS_TYPE_UNSEEN; type = types[type].superclass) {
            types[type].state = HS_TYPE_WAITING;
            HS_TRY(HS_PUSH(dump->pool, &waiting, type));
        }
        if (waiting.count && type != HS_NONE && types[type].state == HS_TYPE_WAITING) {
            hs_count(dump->store, HS_STAT_HPROF_CLASS_ERRORS);
            types[HS_LAST(&waiting)].superclass = HS_NONE;
        }
        for (; waiting.count; waiting.count--) {
            inherit(dump, HS_LAST(&waiting));
            HS_TRY(HS_PUSH(dump->pool, &dump->bases_first, HS_LAST(&waiting)));
        }
    }
    return HS_OK;
}

hs_status hs_import_classes(struct hs_hprof_dump *dump)
{
    const struct hs_section *section = dump->section;
    const struct hs_range records = dump->surveyed->class_offsets;
    dump->first_class = dump->store->graph.classes.count;
    dump->first_slot = dump->store->graph.layouts.count;
    if (!section->is_android)
        HS_TRY(hs_add_jvm_fields(dump));
    for (uint32_t i = dump->new_classes.begin, type; i < dump->new_classes.end; i++)
        HS_TRY(hs_type_of_id(dump, section->definitions[HS_CLASSES].list.at[i].id, &type));
    for (uint32_t i = records.begin; i < records.end; i++)
        HS_TRY(note_class_record(dump, section->class_offsets.at[i]));
    for (uint32_t i = records.begin; i < records.end; i++)
        HS_TRY(read_class_record(dump, section->class_offsets.at[i]));
    HS_TRY(inherit_all(dump));
    return hs_size_types(dump);
}
