/* The class rows of a dump, and what each class takes from its superclasses: its kind, its fields and its
 * size. */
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
    {"java.lang.ref.Finalizer", "KIND_FINALIZER_REFERENCE", HS_CLASS_WEAK},
    {"sun.misc.Cleaner", NO_KIND, HS_CLASS_CLEANER},
    {"java.lang.String", NO_KIND, HS_CLASS_STRING},
};

static bool is_named(const struct hs_hprof_dump *dump, uint32_t type, const char *name)
{
    return hs_equal(hs_string_bytes(dump->store, hs_class_of_type(dump, type)->name), hs_text(name));
}

static hs_status recognise(struct hs_hprof_dump *dump, uint32_t type)
{
    struct hs_class *class = hs_class_of_type(dump, type);
    struct hs_bytes name = hs_string_bytes(dump->store, class->name);
    const char *kind = NO_KIND;
    class->traits = 0;
    for (size_t i = 0; i < HS_COUNT(special_classes); i++) {
        if (is_named(dump, type, special_classes[i].name)) {
            kind = special_classes[i].kind;
            class->traits = special_classes[i].traits;
        }
    }
    for (unsigned element = HS_JAVA_BOOLEAN; element < HS_JAVA_TYPE_END; element++) {
        const char *primitive = hs_primitive_name(element);
        if (hs_starts_with(name, primitive) && hs_equal(hs_skip(name, strlen(primitive)), hs_text("[]"))) {
            dump->array_types[element] = type + 1;
            class->traits = HS_CLASS_PRIMITIVE_ARRAY;
        }
    }
    if (is_named(dump, type, "java.lang.Class"))
        dump->class_type = type + 1;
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
    *type = hs_map_get(&dump->type_places, id);
    if (HS_LIKELY(*type != HS_NONE))
        return HS_OK;
    struct hs_bytes name_id = hs_definition_of(&dump->section->definitions[HS_CLASSES], id);
    if (!name_id.data)
        return HS_OK;
    hs_buffer_reset(&dump->name);
    hs_add_hprof_class_name(dump, name_id.data);
    HS_TRY(add_type(dump, id, type));
    return hs_map_put(dump->pool, &dump->type_places, id, *type);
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

static void gather_constants(const struct hs_hprof_dump *dump, uint32_t type,
                             struct hs_jvm_evidence *evidence)
{
    const struct hs_hprof_type *unsafe = &dump->types.at[type];
    struct hs_range statics = hs_class_of_type(dump, unsafe->class_object_type)->value_layout;
    for (uint32_t i = statics.begin; i < statics.end; i++) {
        const struct hs_value_field *field = &dump->store->graph.values.fields.at[i];
        struct hs_bytes name = hs_string_bytes(dump->store, field->name);
        int64_t *constant = hs_equal(name, hs_text("ARRAY_BYTE_BASE_OFFSET"))     ? &evidence->array_start
                            : hs_equal(name, hs_text("ARRAY_OBJECT_INDEX_SCALE")) ? &evidence->reference_size
                                                                                  : NULL;
        if (constant && !*constant) /* A class that was never initialised has zeros. */
            *constant =
                hs_load_primitive(hs_window_at(dump->window, unsafe->record + field->offset), field->type);
    }
}

static struct hs_jvm_evidence gather_evidence(const struct hs_hprof_dump *dump)
{
    struct hs_jvm_evidence evidence = {0};
    for (uint32_t type = 0; type < dump->types.count; type++)
        if (dump->types.at[type].record &&
            (is_named(dump, type, "jdk.internal.misc.Unsafe") || is_named(dump, type, "sun.misc.Unsafe")))
            gather_constants(dump, type, &evidence);
    /* This field came with the same release. */
    hs_string class_data = hs_strings_find(&dump->store->strings, hs_text("java.lang.Class.classData"));
    for (uint32_t i = 0; i < dump->fields.count; i++)
        evidence.packs_fields |= dump->fields.at[i].name == class_data;
    return evidence;
}

/* Its superclass, if it has one, is done. */
static void inherit(struct hs_hprof_dump *dump, uint32_t place)
{
    struct hs_hprof_type *type = &dump->types.at[place];
    type->state = HS_TYPE_INHERITED;
    type->fields_end = dump->jvm.header_size;
    if (type->superclass != HS_NONE) {
        const struct hs_hprof_type *base = &dump->types.at[type->superclass];
        const struct hs_class *base_class = hs_class_of_type(dump, type->superclass);
        struct hs_class *class = hs_class_of_type(dump, place);
        type->data_size = base->data_size;
        type->fields_end = base->fields_end;
        type->next_declaring =
            base->own_fields.begin < base->own_fields.end ? type->superclass : base->next_declaring;
        class->superclass = dump->first_class + type->superclass;
        class->traits |= base_class->traits & HS_CLASS_WEAK;
        if (hs_equal(hs_string_bytes(dump->store, class->kind), hs_text(NO_KIND)))
            class->kind = base_class->kind;
    }
    uint32_t counts[HS_JAVA_TYPE_END] = {0};
    for (uint32_t i = type->own_fields.begin; i < type->own_fields.end; i++) {
        counts[dump->fields.at[i].type]++;
        type->data_size += hs_value_width(dump->fields.at[i].type, dump->id_size);
    }
    if (dump->section->is_android)
        return;
    type->fields_end = hs_jvm_fields_end(&dump->jvm, type->fields_end, counts);
    type->size = (int64_t)hs_round_up(type->fields_end, dump->jvm.alignment);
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
        while (waiting.count)
            inherit(dump, waiting.at[--waiting.count]);
    }
    return HS_OK;
}

/* A class object is a java.lang.Class followed by the static fields. */
static void size_class_object(struct hs_hprof_dump *dump, uint32_t type, int64_t empty_size)
{
    const struct hs_class *class = hs_class_of_type(dump, type);
    uint32_t references =
        class->layout.end - class->layout.begin - (dump->section->is_android ? 0 : HS_CLASS_LINK_COUNT);
    uint64_t size = (uint64_t)empty_size + (uint64_t)references * dump->jvm.reference_size;
    for (uint32_t i = class->value_layout.begin; i < class->value_layout.end; i++)
        size += hs_primitive_width(dump->store->graph.values.fields.at[i].type);
    dump->types.at[type].size = (int64_t)hs_round_up(size, dump->jvm.alignment);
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

    dump->jvm = section->is_android ? (struct hs_jvm){.reference_size = dump->id_size, .alignment = 1}
                                    : hs_infer_jvm(gather_evidence(dump), &dump->surveyed->spacing,
                                                   dump->id_size, dump->references);
    HS_TRY(inherit_all(dump));
    int64_t empty_size = dump->class_type ? dump->types.at[dump->class_type - 1].size : 0;
    for (uint32_t type = 0; type < dump->types.count; type++)
        if (dump->types.at[type].record)
            size_class_object(dump, dump->types.at[type].class_object_type, empty_size);
    return dump->window->failure;
}
