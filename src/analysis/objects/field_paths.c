#include "analysis/objects/field_paths.h"

#include "analysis/objects/javascript.h"

static hs_status read_entry(struct hs_collection_reader *reader, uint32_t object, uint32_t position,
                            struct hs_entry *entry)
{
    struct hs_walk *walk;
    HS_TRY(hs_start_page(reader, object, position, &walk));
    return hs_next_entry(walk, entry);
}

static hs_status take_entry(struct hs_store *store, uint32_t object, uint32_t position,
                            struct hs_java_value *value)
{
    struct hs_pool pool = hs_pool_new(store->pool.env);
    struct hs_collection_reader reader;
    struct hs_entry entry = {0};
    hs_status status = hs_open_collection_reader(store, &pool, &reader);
    if (status == HS_OK)
        status = hs_explain_walk(&reader, object, read_entry(&reader, object, position, &entry));
    hs_pool_clear(&pool);
    *value = entry.exists ? entry.value : hs_reference_to(HS_NONE);
    return status;
}

/* A snapshot does not tell a property that is missing from one that has a small number. */
static hs_status take_javascript_step(struct hs_store *store, struct hs_bytes step,
                                      struct hs_java_value *value)
{
    const uint32_t object = hs_object_in(*value);
    const hs_string element = hs_parse_element_name(step);
    if (element && hs_table_reference(store, object) != HS_NONE)
        return take_entry(store, object, hs_element_index(element), value);
    if (!element && hs_read_member(store, object, HS_NONE, step, value) && hs_is_something(*value))
        return HS_OK;
    *value = hs_reference_to(hs_find_javascript_member(store, object, step));
    return hs_take_read_failure(store->graph.values.files);
}

static hs_status take_step(struct hs_store *store, struct hs_bytes step, struct hs_java_value *value)
{
    struct hs_env *env = store->pool.env;
    const uint32_t object = hs_object_in(*value);
    const hs_string element = hs_parse_element_name(step);
    const int size = (int)HS_MIN(step.size, sizeof env->message);
    if (object == HS_NONE)
        return hs_fail(env, HS_SQL, "a primitive value has no '%.*s'", size, step.data);
    if (hs_has_trait(&store->graph, object, HS_CLASS_JAVASCRIPT))
        return take_javascript_step(store, step, value);
    struct hs_java_array array;
    if (element && hs_open_array(store, object, &array)) {
        uint32_t index = hs_element_index(element);
        *value =
            index < array.length ? hs_read_element(&store->graph, &array, index) : hs_reference_to(HS_NONE);
        return HS_OK;
    }
    if (element) {
        const struct hs_collection_classes *classes;
        HS_TRY(hs_derive(store, &hs_collection_classes_kind, &classes));
        if (hs_collection_kind_of(classes, store->graph.object_classes.at[object]) != HS_NO_COLLECTION)
            return take_entry(store, object, hs_element_index(element), value);
    }
    if (hs_read_member(store, object, HS_NONE, step, value))
        return HS_OK;
    HS_TRY(hs_take_read_failure(store->graph.values.files));
    return hs_fail(env, HS_SQL, "object %u (%s) has no %s '%.*s'%s", object,
                   hs_class_name_of(store, object).data, element ? "element" : "field", size, step.data,
                   element || hs_record_run_of(&store->graph.values, object)
                       ? ""
                       : "; this trace has only fields that are references");
}

hs_status hs_follow_path(struct hs_store *store, uint32_t object, struct hs_bytes path,
                         struct hs_java_value *value)
{
    *value = hs_reference_to(object);
    while (path.data) {
        struct hs_bytes steps = hs_before(path, ".");
        path = steps.size < path.size ? hs_skip(path, steps.size + 1) : HS_ABSENT;
        do {
            if (value->type == HS_JAVA_OBJECT && value->bits == HS_NONE)
                return HS_OK;
            size_t size = steps.size ? 1 + hs_find(hs_skip(steps, 1), "[") : 0;
            HS_TRY(take_step(store, hs_head(steps, size), value));
            steps = hs_skip(steps, size);
        } while (steps.size);
    }
    return HS_OK;
}
