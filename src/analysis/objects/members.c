#include "analysis/objects/members.h"

#include <inttypes.h>

#include "analysis/objects/class_families.h"

enum { ART_REFERENCE_SIZE = 4 };

hs_status hs_expect_object(const struct hs_store *store, int64_t id)
{
    return id >= 0 && id < hs_object_count(&store->graph)
               ? HS_OK
               : hs_fail(store->pool.env, HS_SQL, "the trace has no object %" PRId64, id);
}

hs_status hs_object_argument(const struct hs_store *store, const struct hs_argument *argument,
                             uint32_t *object)
{
    *object = HS_NONE;
    if (argument->type == HS_ARGUMENT_NULL)
        return HS_OK;
    if (!argument->integer.present)
        return hs_fail(store->pool.env, HS_SQL,
                       "an object's id is an integer; heap_graph_find() takes addresses and names");
    HS_TRY(hs_expect_object(store, argument->integer.value));
    *object = (uint32_t)argument->integer.value;
    return HS_OK;
}

struct hs_bytes hs_class_name_of(const struct hs_store *store, uint32_t object)
{
    hs_string name = hs_class_display_name(hs_class_of(&store->graph, object));
    return name ? hs_string_bytes(store, name) : hs_text("?");
}

struct hs_bytes hs_class_stood_for(struct hs_bytes class_name)
{
    return hs_starts_with(class_name, "java.lang.Class<") && hs_ends_with(class_name, ">")
               ? hs_after(hs_head(class_name, class_name.size - 1), "<")
               : HS_ABSENT;
}

struct hs_java_value hs_read_primitive(const struct hs_graph *graph, uint32_t object,
                                       const struct hs_value_field *field)
{
    struct hs_stored_object record = hs_read_object(&graph->values, object);
    struct hs_cell bits = hs_read_field(&graph->values, &record, field);
    bool is_known = bits.present && (bits.value || hs_has_primitives(graph, object));
    return (struct hs_java_value){is_known ? field->type : 0, bits.value};
}

struct wanted_field {
    const struct hs_store *store;
    struct hs_bytes name;
    uint32_t type, base;
};

static bool is_declared_below_base(const struct wanted_field *wanted, hs_string field)
{
    const struct hs_class *classes = wanted->store->graph.classes.at;
    for (uint32_t type = wanted->type, depth = 0;
         wanted->base != HS_NONE && type != wanted->base && type != HS_NONE && depth < HS_DEEPEST_HIERARCHY;
         type = classes[type].superclass, depth++) {
        struct hs_bytes name = hs_string_bytes(wanted->store, field);
        struct hs_bytes owner = hs_string_bytes(wanted->store, classes[type].name);
        if (name.size == owner.size + 1 + hs_after_last(name, '.').size &&
            hs_equal(hs_head(name, owner.size), owner))
            return true;
    }
    return false;
}

static bool is_wanted(const struct wanted_field *wanted, struct hs_field field)
{
    if (!field.name || hs_is_element_name(field.name))
        return false;
    struct hs_bytes name = hs_string_bytes(wanted->store, hs_field_display_name(field));
    if (name.size < wanted->name.size)
        return false;
    size_t start = name.size - wanted->name.size;
    return (!start || name.data[start - 1] == '.') && hs_equal(hs_skip(name, start), wanted->name) &&
           !is_declared_below_base(wanted, field.name);
}

static hs_string find_in_layout(const struct wanted_field *wanted)
{
    const struct hs_graph *graph = &wanted->store->graph;
    const struct hs_range layout = graph->classes.at[wanted->type].layout;
    for (uint32_t i = layout.begin; i < layout.end; i++) {
        uint32_t field = graph->layouts.at[i];
        if (field != HS_NONE && is_wanted(wanted, graph->fields.at[field]))
            return graph->fields.at[field].name;
    }
    return 0;
}

/* A Perfetto trace may name each reference instead of laying out the class. */
static bool find_named_reference(const struct wanted_field *wanted, uint32_t object, uint32_t *target)
{
    const struct hs_graph *graph = &wanted->store->graph;
    struct hs_range set = hs_references_of(graph, object);
    for (uint32_t reference = set.begin; reference < set.end; reference++) {
        *target = graph->targets.at[reference];
        if (is_wanted(wanted, hs_field_of(graph, object, reference)))
            return true;
    }
    return false;
}

bool hs_read_member(const struct hs_store *store, uint32_t object, uint32_t base, struct hs_bytes name,
                    struct hs_java_value *value)
{
    const struct hs_graph *graph = &store->graph;
    const struct hs_class *class = hs_class_of(graph, object);
    const struct wanted_field wanted = {store, name, graph->object_classes.at[object], base};
    *value = (struct hs_java_value){0};
    if (!class)
        return false;
    const hs_string reference = find_in_layout(&wanted);
    if (reference) {
        *value = hs_reference_to(hs_follow(graph, object, reference));
        return true;
    }
    for (uint32_t i = class->value_layout.begin; i < class->value_layout.end; i++) {
        const struct hs_value_field *field = &graph->values.fields.at[i];
        if (is_wanted(&wanted, (struct hs_field){.name = field->name})) {
            *value = hs_read_primitive(graph, object, field);
            return true;
        }
    }
    uint32_t target;
    if (hs_record_run_of(&graph->values, object) || !find_named_reference(&wanted, object, &target))
        return false;
    *value = hs_reference_to(target);
    return true;
}

/* Takes off what precedes `separator`, and that. *text is absent after its last piece. */
static struct hs_bytes take_piece(struct hs_bytes *text, char separator)
{
    const uint8_t *end = memchr(text->data, separator, text->size);
    struct hs_bytes piece = end ? hs_head(*text, (size_t)(end - text->data)) : *text;
    *text = end ? hs_skip(*text, piece.size + 1) : HS_ABSENT;
    return piece;
}

static bool read_chain(const struct hs_store *store, uint32_t object, uint32_t base, struct hs_bytes path,
                       struct hs_java_value *value)
{
    for (*value = hs_reference_to(path.size ? object : HS_NONE); path.data; base = HS_NONE) {
        if (hs_object_in(*value) == HS_NONE)
            return value->type == HS_JAVA_OBJECT;
        if (!hs_read_member(store, hs_object_in(*value), base, take_piece(&path, '.'), value))
            return false;
    }
    return true;
}

bool hs_read_members(const struct hs_store *store, uint32_t object, uint32_t base, const char *paths,
                     struct hs_java_value *value)
{
    for (struct hs_bytes rest = hs_text(paths); rest.data;)
        if (read_chain(store, object, base, take_piece(&rest, '|'), value))
            return true;
    return false;
}

hs_string hs_find_reference_field(const struct hs_store *store, uint32_t type, uint32_t base,
                                  const char *names)
{
    hs_string field = 0;
    for (struct hs_bytes rest = hs_text(names); rest.size && !field;)
        field = find_in_layout(&(struct wanted_field){store, take_piece(&rest, '|'), type, base});
    return field;
}

static struct hs_range element_references(const struct hs_store *store, uint32_t array)
{
    struct hs_range set = hs_references_of(&store->graph, array);
    hs_string first = set.begin < set.end ? hs_declared_field_name(&store->graph, array, set.begin) : 0;
    struct hs_bytes name = hs_string_bytes(store, first);
    set.begin += hs_equal(name, hs_text("<class>")) || hs_ends_with(name, "shadow$_klass_");
    return set;
}

static bool open_unrecorded_array(const struct hs_store *store, struct hs_java_array *array)
{
    struct hs_bytes name = hs_class_name_of(store, array->object);
    if (!hs_ends_with(name, "[]"))
        return false;
    for (enum hs_java_type type = HS_JAVA_BOOLEAN; type < HS_JAVA_TYPE_END; type++) {
        if (hs_equal(hs_head(name, name.size - 2), hs_text(hs_primitive_name(type)))) {
            array->type = type;
            array->lacks_length = array->lacks_data = true;
            return true;
        }
    }
    array->type = HS_JAVA_OBJECT;
    array->width = ART_REFERENCE_SIZE;
    array->references = element_references(store, array->object);
    array->length = array->references.end - array->references.begin;
    array->has_nulls = true;
    return true;
}

bool hs_open_array(const struct hs_store *store, uint32_t object, struct hs_java_array *array)
{
    const struct hs_values *values = &store->graph.values;
    const struct hs_record_run *run = hs_record_run_of(values, object);
    const struct hs_class *class = hs_class_of(&store->graph, object);
    *array = (struct hs_java_array){object};
    if (!run)
        return open_unrecorded_array(store, array);
    if (!class || !(class->traits & (HS_CLASS_OBJECT_ARRAY | HS_CLASS_PRIMITIVE_ARRAY)))
        return false;
    struct hs_stored_object record = hs_read_object(values, object);
    if (record.header.tag == HS_HPROF_OBJECT_ARRAY) {
        array->type = HS_JAVA_OBJECT;
        array->width = run->reference_size;
        array->references = element_references(store, object);
    } else if (hs_primitive_width(record.header.element_type)) {
        array->type = record.header.element_type;
        array->width = hs_primitive_width(array->type);
        array->lacks_data = record.header.tag != HS_HPROF_PRIMITIVE_ARRAY;
        array->place = hs_place_after(record.place, record.header.size);
    }
    array->length = array->type ? record.header.length : 0;
    return array->type;
}

bool hs_open_references_roughly(const struct hs_store *store, uint32_t object, struct hs_java_array *array)
{
    const struct hs_record_run *run = hs_record_run_of(&store->graph.values, object);
    const struct hs_class *class = hs_class_of(&store->graph, object);
    if (!run)
        return hs_open_array(store, object, array) && array->type == HS_JAVA_OBJECT;
    if (!class || !(class->traits & HS_CLASS_OBJECT_ARRAY))
        return false;
    const int64_t bytes = hs_ints_get(&store->graph.self_sizes, object) - run->array_header;
    *array =
        (struct hs_java_array){object, (uint32_t)(HS_MAX(bytes, 0) / run->reference_size), HS_JAVA_OBJECT,
                               run->reference_size, .references = element_references(store, object)};
    return true;
}

static uint32_t index_of(const struct hs_graph *graph, const struct hs_java_array *array, uint32_t reference)
{
    return array->has_nulls ? reference - array->references.begin
                            : hs_element_index(hs_field_of(graph, array->object, reference).name);
}

/* The first reference whose index is not below `index`. */
static uint32_t find_reference(const struct hs_graph *graph, struct hs_java_array *array, uint32_t index)
{
    struct hs_range left = array->references;
    if (array->has_nulls)
        return left.begin + HS_MIN(index, left.end - left.begin);
    for (uint32_t tries = 0; left.begin < left.end; tries++) {
        uint32_t near = array->latest + tries - 1;
        uint32_t middle = tries < 3 && near >= left.begin && near < left.end
                              ? near
                              : left.begin + (left.end - left.begin) / 2;
        if (index_of(graph, array, middle) < index)
            left.begin = middle + 1;
        else
            left.end = middle;
    }
    return array->latest = left.begin;
}

struct hs_java_value hs_read_element(const struct hs_graph *graph, struct hs_java_array *array,
                                     uint32_t index)
{
    if (array->type == HS_JAVA_OBJECT) {
        uint32_t reference = find_reference(graph, array, index);
        bool is_there = reference < array->references.end && index_of(graph, array, reference) == index;
        return hs_reference_to(is_there ? graph->targets.at[reference] : HS_NONE);
    }
    if (array->lacks_data)
        return (struct hs_java_value){0};
    uint8_t bytes[sizeof(int64_t)] = {0};
    hs_read_dump(graph->values.files, hs_place_after(array->place, (uint64_t)index * array->width), bytes,
                 array->width);
    return (struct hs_java_value){array->type, hs_load_primitive(bytes, array->type)};
}

uint32_t hs_next_filled(const struct hs_graph *graph, struct hs_java_array *array, uint32_t index)
{
    uint32_t reference = find_reference(graph, array, index);
    while (reference < array->references.end && graph->targets.at[reference] == HS_NONE)
        reference++;
    return reference < array->references.end ? HS_MIN(index_of(graph, array, reference), array->length)
                                             : array->length;
}

struct hs_filling hs_filling_of(const struct hs_graph *graph, const struct hs_java_array *array)
{
    const struct hs_range set = array->references;
    if (!array->has_nulls)
        return (struct hs_filling){
            set.end - set.begin,
            set.begin < set.end ? HS_MIN(index_of(graph, array, set.end - 1) + 1, array->length) : 0};
    struct hs_filling filling = {0};
    for (uint32_t reference = set.begin; reference < set.end; reference++)
        if (graph->targets.at[reference] != HS_NONE)
            filling = (struct hs_filling){filling.count + 1, reference - set.begin + 1};
    return filling;
}
