/* Where the records of each class hold their references and values, and what those are called. */
#include "importers/hprof/state.h"

static hs_status add_field_row(struct hs_hprof_dump *dump, hs_string name, uint32_t *row)
{
    *row = dump->store->graph.fields.count;
    return HS_PUSH(&dump->store->pool, &dump->store->graph.fields, (struct hs_field){.name = name});
}

hs_status hs_add_jvm_fields(struct hs_hprof_dump *dump)
{
    static const char *const links[] = {"<superclass>", "<classloader>", "<signers>", "<protection domain>"};
    hs_string name;
    for (size_t link = 0; link < HS_COUNT(links); link++) {
        HS_TRY(hs_intern_text(dump->store, links[link], &name));
        HS_TRY(add_field_row(dump, name, &dump->link_fields[link]));
    }
    HS_TRY(hs_intern_text(dump->store, "<class>", &name));
    return add_field_row(dump, name, &dump->class_field);
}

/* Reads the name and type at `offset`. As in Perfetto, only a static primitive goes without its class's name.
 */
static hs_status read_field(struct hs_hprof_dump *dump, uint32_t type, uint64_t offset, bool is_static,
                            struct hs_declared_field *field)
{
    const uint8_t *at = hs_window_at(dump->window, offset);
    HS_TRY(dump->window->failure);
    *field = (struct hs_declared_field){.type = at[dump->id_size], .row = HS_NONE};
    if (!hs_value_width(field->type, dump->id_size))
        return hs_file_has_changed(dump->pool->env);
    hs_buffer_reset(&dump->name);
    if (!is_static || field->type == HS_JAVA_OBJECT) {
        hs_buffer_add(&dump->name, hs_string_bytes(dump->store, hs_class_of_type(dump, type)->name));
        hs_buffer_add_text(&dump->name, ".");
    }
    hs_add_hprof_name(dump, at);
    HS_TRY(hs_intern_buffer(dump->store, &dump->name, &field->name));
    return field->type == HS_JAVA_OBJECT ? add_field_row(dump, field->name, &field->row) : HS_OK;
}

hs_status hs_declare_fields(struct hs_hprof_dump *dump, uint32_t type, struct hs_field_list fields)
{
    dump->types.at[type].own_fields =
        (struct hs_range){dump->fields.count, dump->fields.count + fields.count};
    for (uint64_t i = 0; i < fields.count; i++) {
        struct hs_declared_field field;
        HS_TRY(read_field(dump, type, fields.offset + i * (dump->id_size + 1), false, &field));
        HS_TRY(HS_PUSH(dump->pool, &dump->fields, field));
    }
    return HS_OK;
}

static void start_layout(struct hs_hprof_dump *dump, uint32_t type)
{
    const struct hs_graph *graph = &dump->store->graph;
    struct hs_class *class = hs_class_of_type(dump, type);
    class->layout = (struct hs_range){graph->layouts.count, graph->layouts.count};
    class->value_layout = (struct hs_range){graph->values.fields.count, graph->values.fields.count};
    dump->types.at[type].has_layout = true;
    dump->types.at[type].has_data = class->traits & HS_CLASS_STRING;
}

static hs_status add_slot(struct hs_hprof_dump *dump, uint32_t type, uint32_t field_row, struct hs_slot slot)
{
    HS_TRY(HS_PUSH(&dump->store->pool, &dump->store->graph.layouts, field_row));
    hs_class_of_type(dump, type)->layout.end++;
    return HS_PUSH(dump->pool, &dump->slots, slot);
}

static const struct {
    const char *name;
    enum hs_java_type type;
    enum hs_instance_role role;
} size_fields[] = {
    {"libcore.util.NativeAllocationRegistry.size", HS_JAVA_LONG, HS_ROLE_NATIVE_REGISTRY},
    {"java.nio.DirectByteBuffer$Deallocator.size", HS_JAVA_LONG, HS_ROLE_DEALLOCATOR},
    {"jdk.internal.vm.StackChunk.size", HS_JAVA_INT, HS_ROLE_STACK_CHUNK},
};

static hs_status place_field(struct hs_hprof_dump *dump, uint32_t type, const struct hs_declared_field *field,
                             struct hs_slot slot)
{
    if (field->type == HS_JAVA_OBJECT)
        return add_slot(dump, type, field->row, slot);
    HS_TRY(HS_PUSH(&dump->store->pool, &dump->store->graph.values.fields,
                   (struct hs_value_field){field->name, field->type, slot.offset}));
    hs_class_of_type(dump, type)->value_layout.end++;
    dump->types.at[type].has_data = true;
    for (size_t i = 0; i < HS_COUNT(size_fields) && slot.is_instance_field; i++) {
        if (field->type == size_fields[i].type &&
            hs_equal(hs_string_bytes(dump->store, field->name), hs_text(size_fields[i].name))) {
            dump->types.at[type].role = size_fields[i].role;
            dump->types.at[type].size_offset = (uint32_t)slot.offset;
        }
    }
    return HS_OK;
}

hs_status hs_lay_out_class_object(struct hs_hprof_dump *dump, uint32_t type, struct hs_field_list statics)
{
    const uint32_t own_type = dump->types.at[type].class_object_type;
    start_layout(dump, own_type);
    for (unsigned link = 0; link < HS_CLASS_LINK_COUNT && !dump->section->is_android; link++)
        HS_TRY(add_slot(dump, own_type, dump->link_fields[link],
                        (struct hs_slot){hs_class_link_offset(link, dump->id_size)}));
    for (uint64_t i = 0, offset = statics.offset; i < statics.count; i++) {
        struct hs_declared_field field;
        HS_TRY(read_field(dump, type, offset, true, &field));
        offset += dump->id_size + 1;
        HS_TRY(place_field(dump, own_type, &field, (struct hs_slot){offset - dump->types.at[type].record}));
        offset += hs_value_width(field.type, dump->id_size);
    }
    return HS_OK;
}

/* A layout is made for the first instance and covers little more than that has, which keeps its cost within
 * the size of the input. */
hs_status hs_lay_out(struct hs_hprof_dump *dump, uint32_t type, const struct hs_object_header *object)
{
    struct hs_hprof_type *types = dump->types.at;
    bool is_array = object->tag == HS_HPROF_OBJECT_ARRAY;
    start_layout(dump, type);
    if (is_array)
        hs_class_of_type(dump, type)->traits |= HS_CLASS_OBJECT_ARRAY;
    if (!dump->section->is_android)
        HS_TRY(add_slot(dump, type, dump->class_field,
                        (struct hs_slot){object->size - dump->id_size - (is_array ? 0 : 4)}));
    const uint64_t wanted = is_array ? 0 : HS_MAX(object->length, 2 * types[type].laid_out_size);
    uint64_t size = 0;
    for (uint32_t owner = type; owner != HS_NONE && size < wanted; owner = types[owner].next_declaring) {
        for (uint32_t i = types[owner].own_fields.begin; i < types[owner].own_fields.end && size < wanted;
             i++) {
            HS_TRY(place_field(dump, type, &dump->fields.at[i], (struct hs_slot){object->size + size, true}));
            size += hs_value_width(dump->fields.at[i].type, dump->id_size);
        }
    }
    types[type].laid_out_size = size;
    return HS_OK;
}
