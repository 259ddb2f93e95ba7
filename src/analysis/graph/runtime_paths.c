#include "analysis/graph/runtime_paths.h"

#include "analysis/graph/origins.h"

enum {
    LARGEST_ARCHIVE = 4 << 20,
    MOST_RUNTIME_BYTES = 64 << 20 /* More in one place is a leak, whoever holds it. */
};

/* A local variable is the runtime's if every method that has it is. */
static bool is_runtime_root(const struct hs_store *store, const struct hs_root_paths *paths, uint32_t object,
                            hs_string root_type)
{
    struct hs_bytes type = hs_string_bytes(store, root_type);
    if (!hs_contains(type, "FRAME") && !hs_contains(type, "LOCAL"))
        return !hs_contains(type, "THREAD");
    while (hs_holder_in(paths, object) != HS_NONE)
        object = hs_holder_in(paths, object);
    bool is_known = false;
    for (uint32_t i = 0; i < store->graph.frame_objects.count; i++) {
        const struct hs_frame_object *local = &store->graph.frame_objects.at[i];
        if (local->object != object || local->frame == HS_NONE)
            continue;
        if (!hs_is_runtime_name(
                hs_string_bytes(store, store->graph.thread_frames.at[local->frame].class_name)))
            return false;
        is_known = true;
    }
    return is_known;
}

/* A JVM keeps the objects of its class archive in plain arrays, which a dump lists as JNI global roots. */
static bool is_archive_root(const struct hs_store *store, const struct hs_step *root)
{
    return hs_ends_with(hs_string_bytes(store, root->field_name), "JNI_GLOBAL") &&
           hs_equal(hs_string_bytes(store, root->class_name), hs_text("java.lang.Object[]")) &&
           hs_strings_find(&store->strings, hs_text("jdk.internal.misc.CDS"));
}

/* Node's own JavaScript looks like the program's. So it takes a path of V8's parts alone, or one by way of
 * code. */
static bool is_engine_path(const struct hs_root_paths *paths, uint32_t object)
{
    const struct hs_graph *graph = paths->graph;
    bool has_values = false;
    for (uint32_t holder; (holder = hs_holder_in(paths, object)) != HS_NONE; object = holder) {
        if (hs_has_trait(graph, object, HS_CLASS_MODULE))
            return false;
        if (hs_bits_has(&graph->snapshots.detours, hs_last_reference(paths, object)) &&
            !graph->object_labels.at[holder].root_type)
            return true;
        has_values |= !hs_has_trait(graph, object, HS_CLASS_ENGINE | HS_CLASS_JS_STRING);
    }
    return !has_values && hs_has_trait(graph, object, HS_CLASS_ENGINE);
}

hs_status hs_has_runtime_path(struct hs_store *store, struct hs_path_shapes *all, uint32_t object,
                              double size, bool *is_runtime)
{
    if (hs_has_trait(&store->graph, object, HS_CLASS_JAVASCRIPT)) {
        *is_runtime = size <= MOST_RUNTIME_BYTES && is_engine_path(all->paths, object);
        return HS_OK;
    }
    uint32_t shape;
    HS_TRY(hs_shape_of(store, all, object, &shape));
    const struct hs_step *shapes = all->tree.steps.at;
    uint32_t root = shape;
    bool is_internal = false;
    *is_runtime = false;
    for (uint32_t step = shape; step != HS_NONE; root = step, step = shapes[step].parent) {
        struct hs_bytes name = hs_string_bytes(store, shapes[step].class_name);
        if (!hs_is_runtime_name(name) || hs_is_deposit_name(name))
            return HS_OK;
        is_internal |= hs_is_internal_name(name) || (!shapes[step].depth && size <= LARGEST_ARCHIVE &&
                                                     is_archive_root(store, &shapes[step]));
    }
    *is_runtime = is_internal && size <= MOST_RUNTIME_BYTES &&
                  is_runtime_root(store, all->paths, object, shapes[root].field_name);
    return HS_OK;
}
