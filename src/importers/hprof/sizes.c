/* The sizes of a dump's types, from what the dump gives away about its JVM. Android states most of its own.
 */
#include "importers/hprof/hidden_fields.h"
#include "importers/hprof/state.h"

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
                            : hs_equal(name, hs_text("ADDRESS_SIZE"))             ? &evidence->word_size
                                                                                  : NULL;
        if (constant && !*constant) /* A class that was never initialised has zeros. */
            *constant =
                hs_load_primitive(hs_window_at(dump->window, unsafe->record + field->offset), field->type);
    }
}

static hs_string find_name(const struct hs_hprof_dump *dump, const char *name)
{
    return hs_strings_find(&dump->store->strings, hs_text(name));
}

static bool declares(const struct hs_hprof_dump *dump, const char *field_name)
{
    hs_string name = field_name ? find_name(dump, field_name) : 0;
    for (uint32_t i = 0; name && i < dump->fields.count; i++)
        if (dump->fields.at[i].name == name)
            return true;
    return false;
}

static void gather_evidence(struct hs_hprof_dump *dump)
{
    const hs_string unsafe = find_name(dump, "jdk.internal.misc.Unsafe");
    const hs_string old_unsafe = find_name(dump, "sun.misc.Unsafe");
    for (uint32_t type = 0; type < dump->types.count; type++) {
        hs_string name = hs_class_of_type(dump, type)->name;
        if (dump->types.at[type].record && (name == unsafe || name == old_unsafe))
            gather_constants(dump, type, &dump->evidence);
    }
    /* This field came with the same release. */
    dump->evidence.packs_fields = declares(dump, "java.lang.Class.classData");
}

struct rule {
    hs_string class_name;
    const struct hs_hidden_fields *hidden;
};

typedef HS_ARRAY(struct rule) rule_list;

static hs_status choose_rules(const struct hs_hprof_dump *dump, rule_list *rules)
{
    for (const struct hs_hidden_fields *hidden = hs_hidden_fields; hidden->class_name; hidden++) {
        struct rule rule = {find_name(dump, hidden->class_name), hidden};
        if (rule.class_name && declares(dump, hidden->if_declared) &&
            !declares(dump, hidden->unless_declared))
            HS_TRY(HS_PUSH(dump->pool, rules, rule));
    }
    return HS_OK;
}

/* Its superclass, if it has one, is done. */
static void size_instance(struct hs_hprof_dump *dump, uint32_t place, const rule_list *rules)
{
    struct hs_hprof_type *type = &dump->types.at[place];
    struct hs_jvm_fields fields = {0};
    for (uint32_t i = type->own_fields.begin; i < type->own_fields.end; i++)
        fields.plain[dump->fields.at[i].type]++;
    for (uint32_t i = 0; i < rules->count && type->record; i++)
        if (rules->at[i].class_name == hs_class_of_type(dump, place)->name)
            hs_add_hidden_fields(rules->at[i].hidden, &dump->jvm, &fields);
    type->extent = type->superclass == HS_NONE ? (struct hs_jvm_extent){dump->jvm.header_size}
                                               : dump->types.at[type->superclass].extent;
    type->size = (int64_t)hs_jvm_add_fields(&dump->jvm, &type->extent, &fields);
}

/* A class object is a java.lang.Class followed by the static fields. Its links are no fields, and neither are
 * the likes of <resolved_references>. */
static void size_class_object(struct hs_hprof_dump *dump, uint32_t type, int64_t empty_size)
{
    const struct hs_graph *graph = &dump->store->graph;
    const struct hs_class *class = hs_class_of_type(dump, type);
    uint64_t size = (uint64_t)empty_size;
    for (uint32_t i = class->layout.begin; i < class->layout.end; i++)
        if (!hs_ends_with(hs_string_bytes(dump->store, graph->fields.at[graph->layouts.at[i]].name), ">"))
            size += dump->jvm.reference_size;
    uint64_t primitives = 0;
    unsigned widest = 1;
    for (uint32_t i = class->value_layout.begin; i < class->value_layout.end; i++) {
        unsigned width = hs_primitive_width(graph->values.fields.at[i].type);
        primitives += width;
        widest = HS_MAX(widest, width);
    }
    /* HotSpot puts the references first, and does not fill the gap after them. */
    size = hs_round_up(size, HS_MIN(widest, dump->jvm.alignment)) + primitives;
    dump->types.at[type].size = (int64_t)hs_round_up(size, dump->jvm.alignment);
}

hs_status hs_size_types(struct hs_hprof_dump *dump)
{
    if (dump->section->is_android) {
        dump->jvm = (struct hs_jvm){.reference_size = dump->id_size, .alignment = 1};
    } else {
        gather_evidence(dump);
        dump->jvm =
            hs_infer_jvm(dump->evidence, &dump->surveyed->tally.spacing, dump->id_size, dump->references);
        rule_list rules = {0};
        HS_TRY(choose_rules(dump, &rules));
        for (uint32_t i = 0; i < dump->bases_first.count; i++)
            size_instance(dump, dump->bases_first.at[i], &rules);
    }
    int64_t empty_size = dump->class_type ? dump->types.at[dump->class_type - 1].size : 0;
    for (uint32_t type = 0; type < dump->types.count; type++)
        if (dump->types.at[type].record)
            size_class_object(dump, dump->types.at[type].class_object_type, empty_size);
    return dump->window->failure;
}

static bool has_text(const struct hs_graph *graph, uint32_t string, const char *text)
{
    if (string == HS_NONE)
        return false;
    struct hs_java_text found = hs_string_text(graph, string);
    return found.elements.count == strlen(text) &&
           hs_equal(hs_read_text(&graph->values, found), hs_text(text));
}

/* A 32-bit JVM may hold the properties of another as well, so all must agree. */
static bool properties_say_64_bits(const struct hs_hprof_dump *dump)
{
    const struct hs_graph *graph = &dump->store->graph;
    const hs_string entry = find_name(dump, "java.util.Hashtable$Entry");
    const hs_string key = find_name(dump, "java.util.Hashtable$Entry.key");
    const hs_string value = find_name(dump, "java.util.Hashtable$Entry.value");
    bool is_said = false;
    for (uint32_t object = dump->first_object; key && object < hs_object_count(graph); object++) {
        if (hs_class_of(graph, object)->name != entry ||
            !has_text(graph, hs_follow(graph, object, key), "sun.arch.data.model"))
            continue;
        is_said = has_text(graph, hs_follow(graph, object, value), "64");
        if (!is_said)
            break;
    }
    return is_said;
}

static int64_t size_of_object(const struct hs_hprof_dump *dump, uint32_t object)
{
    const struct hs_graph *graph = &dump->store->graph;
    const uint32_t type = graph->object_classes.at[object] - dump->first_class;
    const struct hs_object_header header = hs_read_object(&graph->values, object).header;
    return header.tag == HS_HPROF_CLASS      ? dump->types.at[type].size
           : header.tag == HS_HPROF_INSTANCE ? hs_instance_size(dump, type, &header)
                                             : hs_array_size(dump, type, &header);
}

hs_status hs_resize_by_properties(struct hs_hprof_dump *dump)
{
    struct hs_graph *graph = &dump->store->graph;
    if (dump->section->is_android || dump->jvm.word_size == 8 || dump->evidence.word_size ||
        !properties_say_64_bits(dump))
        return hs_take_read_failure(graph->values.files);
    dump->evidence.word_size = 8;
    HS_TRY(hs_size_types(dump));
    for (uint32_t object = dump->first_object; object < hs_object_count(graph); object++)
        HS_TRY(hs_ints_set(&dump->store->pool, &graph->self_sizes, object, size_of_object(dump, object)));
    return hs_take_read_failure(graph->values.files);
}
