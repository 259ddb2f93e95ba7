#include "analysis/objects/display.h"

#include <inttypes.h>

#include "analysis/objects/javascript.h"
#include "analysis/objects/looks.h"
#include "analysis/objects/number_text.h"

enum { DEEPEST_VALUE = 4 };

static hs_status match_looks(struct hs_derivation derivation, void *families)
{
    return hs_find_families(derivation, hs_looks, hs_look_count, sizeof *hs_looks, families);
}

static const struct hs_derived_kind looks_kind = {sizeof(struct hs_family *), match_looks, "class_looks",
                                                  HS_SHARED};

/* Only a size that takes no counting is shown. */
static void add_collection(const struct hs_subject *subject)
{
    struct hs_pool pool = hs_pool_new(subject->out->pool->env);
    struct hs_collection_reader reader;
    struct hs_walk *walk;
    struct hs_entry first = {.exists = true};
    struct hs_cell size = HS_NULL;
    hs_status status = hs_open_collection_reader(subject->store, &pool, &reader);
    if (status == HS_OK && (status = hs_start_walk(&reader, subject->object, &walk)) == HS_OK) {
        size = hs_facts_of(walk).size;
        status = size.present ? HS_OK : hs_next_entry(walk, &first);
    }
    hs_pool_clear(&pool);
    if (status != HS_OK && !reader.flaw)
        subject->out->status = status;
    if (status == HS_OK && (size.present || !first.exists))
        hs_buffer_format(subject->out, " of %" PRId64, size.value);
}

static void add_plain_object(const struct hs_subject *subject)
{
    struct hs_bytes name = hs_class_name_of(subject->store, subject->object);
    struct hs_java_array array;
    const struct hs_collection_classes *classes;
    if (hs_class_stood_for(name).data) {
        hs_buffer_add_text(subject->out, "class ");
        hs_buffer_add(subject->out, hs_class_stood_for(name));
        return;
    }
    if (hs_open_array(subject->store, subject->object, &array) && !array.lacks_length) {
        hs_buffer_add(subject->out, hs_before(name, "[]"));
        hs_buffer_format(subject->out, "[%u]", array.length);
        hs_buffer_add(subject->out, hs_after(name, "[]"));
        return;
    }
    hs_buffer_add(subject->out, name);
    hs_status status = hs_derive(subject->store, &hs_collection_classes_kind, &classes);
    if (status != HS_OK)
        subject->out->status = status;
    else if (hs_collection_kind_of(classes, subject->store->graph.object_classes.at[subject->object]))
        add_collection(subject);
}

static void add_javascript_object(const struct hs_subject *subject)
{
    struct hs_javascript_walk walk;
    if (hs_add_javascript_text(&subject->store->graph, subject->object, subject->most, subject->out))
        return;
    hs_buffer_add(subject->out, hs_class_name_of(subject->store, subject->object));
    if (!hs_start_javascript_walk(subject->store, subject->object, &walk) ||
        hs_has_trait(&subject->store->graph, subject->object, HS_CLASS_JS_GLOBAL))
        return;
    if (walk.may_lack_entries)
        hs_buffer_format(subject->out, " of %" PRIu32 " to %" PRIu32, hs_fewest_entries(&walk),
                         walk.capacity);
    else if (walk.count)
        hs_buffer_format(subject->out, " of %" PRIu32, walk.count);
}

static const struct hs_look *look_of(const struct hs_graph *graph, const struct hs_family *families,
                                     uint32_t object)
{
    const uint32_t type = object == HS_NONE ? HS_NONE : graph->object_classes.at[object];
    return type == HS_NONE || families[type].row == HS_NONE ? NULL : &hs_looks[families[type].row];
}

void hs_add_inner_value(const struct hs_subject *outer, struct hs_java_value value)
{
    const struct hs_graph *graph = &outer->store->graph;
    struct hs_subject subject = *outer;
    subject.object = hs_object_in(value);
    subject.depth++;
    if (!value.type) {
        hs_buffer_add_char(subject.out, '?');
        return;
    }
    if (value.type != HS_JAVA_OBJECT) {
        hs_add_primitive(subject.out, value);
        return;
    }
    if (subject.object == HS_NONE) {
        hs_buffer_add_text(subject.out, "null");
        return;
    }
    if (hs_has_trait(graph, subject.object, HS_CLASS_JAVASCRIPT)) {
        add_javascript_object(&subject);
        return;
    }
    const struct hs_look *look = look_of(graph, subject.families, subject.object);
    const uint32_t start = subject.out->bytes.count;
    if (look && subject.depth <= DEEPEST_VALUE && hs_has_primitives(graph, subject.object)) {
        subject.base = subject.families[graph->object_classes.at[subject.object]].base;
        if (hs_add_look(&subject, look))
            return;
    }
    subject.out->bytes.count = start;
    add_plain_object(&subject);
}

hs_status hs_display(struct hs_store *store, struct hs_java_value value, uint32_t most, struct hs_buffer *out)
{
    struct hs_family *const *families;
    HS_TRY(hs_derive(store, &looks_kind, (void *)&families));
    hs_add_inner_value(&(struct hs_subject){store, *families, out, most}, value);
    HS_TRY(hs_take_read_failure(store->graph.values.files));
    return out->status;
}

hs_status hs_unbox(struct hs_store *store, struct hs_java_value *value)
{
    struct hs_family *const *families;
    HS_TRY(hs_derive(store, &looks_kind, (void *)&families));
    const struct hs_look *look = look_of(&store->graph, *families, hs_object_in(*value));
    struct hs_java_value inside;
    if (look && look->is_box && hs_read_members(store, hs_object_in(*value), HS_NONE, "value", &inside))
        *value = inside;
    return hs_take_read_failure(store->graph.values.files);
}
