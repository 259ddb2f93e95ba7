/* heap_graph_class_paths: why the instances of a class are alive, grouped by the shape of their root paths.
 * After a first call has built the look-ups, a call costs about as much as the class has instances. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/graph/class_instances.h"
#include "analysis/graph/path_shapes.h"

struct group {
    struct hs_retained_set set;
    int64_t ts, count, self_size, example_size;
    uint32_t upid, shape, depth, example;
    hs_string fingerprint, root_type, path;
    bool is_soft;
};

typedef HS_ARRAY(struct group) group_array;

static hs_status find_instances(struct hs_pool *pool, const struct hs_class_instances *instances,
                                hs_string name, hs_u32_array *places)
{
    const struct hs_multimap *classes = hs_multimap_first(&instances->by_name, name) != HS_NONE
                                            ? &instances->by_name
                                            : &instances->by_raw_name;
    for (uint32_t class = hs_multimap_first(classes, name); class != HS_NONE;
         class = hs_multimap_next(classes, class))
        HS_TRY(hs_append_instances(pool, instances, class, places));
    return hs_sort_outer_first(pool, instances, places);
}

static void add_instance(const struct hs_class_instances *instances, uint32_t place, struct group *group)
{
    const struct hs_retained *retained = instances->retained;
    uint32_t object = retained->tree.nodes[place];
    int64_t size = hs_ints_get(&retained->sizes, place);
    if (!group->count++ || size > group->example_size ||
        (size == group->example_size && object < group->example)) {
        group->example = object;
        group->example_size = size;
    }
    hs_accumulate(&group->self_size, hs_ints_get(&retained->store->graph.self_sizes, object));
    hs_add_to_set(instances, &group->set, place);
}

static hs_status describe(struct hs_store *store, const struct hs_path_shapes *shapes, struct hs_buffer *text,
                          struct group *group)
{
    const struct hs_shape *shape = &shapes->shapes.at[group->shape];
    group->root_type = shape->root_type;
    group->depth = shape->depth;
    group->is_soft = shape->is_soft;
    hs_buffer_format(hs_buffer_reset(text), "%016" PRIx64, shape->fingerprint);
    HS_TRY(hs_intern_buffer(store, text, &group->fingerprint));
    hs_write_shape(store, shapes, group->shape, hs_buffer_reset(text));
    return hs_intern_buffer(store, text, &group->path);
}

static int largest_first(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    if (a->set.retained.size != b->set.retained.size)
        return a->set.retained.size > b->set.retained.size ? -1 : 1;
    return (a->example > b->example) - (a->example < b->example);
}

static hs_status find_class_paths(struct hs_derivation call, const struct hs_argument *arguments,
                                  void *result)
{
    struct hs_store *store = call.store;
    group_array *groups = result;
    if (arguments[0].type != HS_ARGUMENT_TEXT && arguments[0].type != HS_ARGUMENT_NULL)
        return hs_fail(call.kept->env, HS_SQL, "heap_graph_class_paths() takes the name of a class");
    const struct hs_stable_names *names; /* They may not be interned yet. */
    HS_TRY(hs_derive(store, &hs_stable_names_kind, &names));
    hs_string name = hs_find_string(store, arguments[0].text);
    if (!name)
        return HS_OK;
    const struct hs_class_instances *instances;
    struct hs_path_shapes *shapes;
    hs_u32_array places = {0};
    HS_TRY(hs_derive(store, &hs_class_instances_kind, &instances));
    HS_TRY(hs_derive(store, &hs_path_shapes_kind, &shapes));
    HS_TRY(find_instances(call.scratch, instances, name, &places));

    struct hs_dict rows = {0};
    struct hs_buffer text = hs_buffer_new(call.scratch);
    for (uint32_t i = 0; i < places.count; i++) {
        uint32_t object = instances->retained->tree.nodes[places.at[i]];
        const struct hs_object_run *run = HS_RUN_OF(&store->graph.runs, object);
        struct group fresh = {.ts = run->ts, .upid = run->upid};
        uint32_t *row;
        HS_TRY(hs_shape_of(store, shapes, object, &fresh.shape));
        HS_TRY(hs_dict_slot(call.scratch, &rows, HS_KEY(hs_pair(fresh.upid, fresh.shape), fresh.ts), &row));
        if (*row == HS_NONE) {
            *row = groups->count;
            HS_TRY(describe(store, shapes, &text, &fresh));
            HS_TRY(HS_PUSH(call.kept, groups, fresh));
        }
        add_instance(instances, places.at[i], &groups->at[*row]);
    }
    if (groups->count)
        qsort(groups->at, groups->count, sizeof *groups->at, largest_first);
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"upid", HS_INTEGER(struct group, upid), .doc = "The process."},
    {"graph_sample_ts", HS_INTEGER(struct group, ts), .doc = "When the dump was taken."},
    {"fingerprint", HS_TEXT(struct group, fingerprint),
     .doc =
         "16 hex digits from the kind of root, the classes and the fields. The same in every dump and run."},
    {"root_type", HS_TEXT(struct group, root_type), .doc = "Why the first object is a root."},
    {"path", HS_TEXT(struct group, path),
     .doc = "Such as `a.Main.cache -> java.lang.Object[] -> a.Item`. Past 48 steps the middle is left out."},
    {"depth", HS_INTEGER(struct group, depth), .doc = "The number of steps; 0 if the instances are roots."},
    {"instance_count", HS_INTEGER(struct group, count), .doc = "The instances held this way."},
    {"self_size", HS_INTEGER(struct group, self_size), .doc = "Their own bytes."},
    {"retained_size", HS_INTEGER(struct group, set.retained.size),
     .doc = "The bytes that they retain, each counted once."},
    {"retained_native_size", HS_INTEGER(struct group, set.retained.native_size),
     .doc = "The same for native bytes."},
    {"example_object_id", HS_INTEGER(struct group, example),
     .doc = "The instance that retains most. heap_graph_root_path gives its path in full."},
    {"is_soft", HS_INTEGER(struct group, is_soft), .doc = "Only soft references keep the instances alive."},
    {"in_class_name", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "The class's exact name, as in heap_graph_retained_class or as dumped."},
};

const struct hs_table_function hs_class_paths_function = {
    {"heap_graph_class_paths",
     "The reachable instances of a class, grouped by heap_graph_root_path, largest first. Array indexes, "
     "steps within one list or tree and repeats of up to four steps are ignored, and both ends of a doubly "
     "linked list count as one.",
     HS_RESULT_ROWS(struct group), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_class_paths,
};
