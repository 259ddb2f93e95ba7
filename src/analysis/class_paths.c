/* heap_graph_class_paths: why the instances of a class are alive, grouped by the shape of their root paths.
 * After a first call has built the look-ups, a call costs about as much as the class has instances. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/path_shapes.h"
#include "analysis/retained.h"
#include "analysis/shortest_paths.h"
#include "analysis/tree.h"
#include "base/multimap.h"
#include "base/sort.h"
#include "tables/index.h"

struct lookups {
    const struct hs_retained *retained;
    struct hs_range *spans; /* By place in the dominator tree. */
    struct hs_index places_by_class;
    struct hs_multimap by_name, by_raw_name; /* Classes. The second has only deobfuscated ones. */
};

struct group {
    int64_t ts, count, self_size, retained_size, retained_native_size;
    int64_t example_size;
    uint32_t upid, shape, depth, example;
    uint32_t covered_until; /* In the dominator tree's preorder, by an instance that is already counted. */
    hs_string fingerprint, root_type, path;
};

typedef HS_ARRAY(struct group) group_array;

static struct hs_cell class_at_place(const void *source, uint32_t place)
{
    const struct hs_retained *retained = source;
    return hs_row_or_null(retained->store->graph.object_classes.at[retained->tree.nodes[place]]);
}

static hs_status compute_lookups(struct hs_derivation derivation, void *result)
{
    struct lookups *lookups = result;
    const struct hs_graph *graph = &derivation.store->graph;
    HS_TRY(hs_derive(derivation.store, &hs_retained_kind, &lookups->retained));
    const struct hs_dominator_tree *tree = &lookups->retained->tree;
    HS_TRY(hs_tree_spans(derivation.kept, tree->dominators, tree->count, &lookups->spans));
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        const struct hs_class *class = &graph->classes.at[row];
        if (class->name)
            HS_TRY(hs_multimap_add(derivation.kept, &lookups->by_name, hs_class_display_name(class), row));
        if (class->name != hs_class_display_name(class))
            HS_TRY(hs_multimap_add(derivation.kept, &lookups->by_raw_name, class->name, row));
    }
    struct hs_reader classes = {.read = class_at_place, .source = lookups->retained};
    return hs_index_build(derivation.kept, classes, tree->count, NULL, &lookups->places_by_class);
}

static const struct hs_derived_kind lookups_kind = {sizeof(struct lookups), compute_lookups};

/* The places of the reachable instances, in the dominator tree's preorder: outer ones before inner ones. */
static hs_status find_instances(struct hs_pool *pool, const struct lookups *lookups, hs_string name,
                                hs_u32_array *places)
{
    const struct hs_multimap *classes =
        hs_multimap_first(&lookups->by_name, name) != HS_NONE ? &lookups->by_name : &lookups->by_raw_name;
    for (uint32_t class = hs_multimap_first(classes, name); class != HS_NONE;
         class = hs_multimap_next(classes, class)) {
        struct hs_range found = hs_index_between(&lookups->places_by_class, class, class);
        HS_TRY(HS_APPEND(pool, places, lookups->places_by_class.rows + found.begin, found.end - found.begin));
    }
    uint64_t *positions;
    HS_ALLOC_OR_RETURN(pool, positions, places->count);
    for (uint32_t i = 0; i < places->count; i++)
        positions[i] = lookups->spans[places->at[i]].begin;
    return hs_sort_by_key(pool->env, positions, places->at, places->count);
}

static void add_instance(const struct lookups *lookups, uint32_t place, struct group *group)
{
    const struct hs_retained *retained = lookups->retained;
    uint32_t object = retained->tree.nodes[place];
    int64_t size = hs_ints_get(&retained->sizes, place);
    if (!group->count++ || size > group->example_size ||
        (size == group->example_size && object < group->example)) {
        group->example = object;
        group->example_size = size;
    }
    hs_accumulate(&group->self_size, hs_ints_get(&retained->store->graph.self_sizes, object));
    if (lookups->spans[place].begin < group->covered_until)
        return;
    group->covered_until = lookups->spans[place].end;
    hs_accumulate(&group->retained_size, size);
    hs_accumulate(&group->retained_native_size, hs_ints_get(&retained->native_sizes, place));
}

static hs_status describe(struct hs_store *store, const struct hs_path_shapes *shapes, struct hs_buffer *text,
                          struct group *group)
{
    const struct hs_shape *shape = &shapes->shapes.at[group->shape];
    group->root_type = shape->root_type;
    group->depth = shape->depth;
    hs_buffer_format(hs_buffer_reset(text), "%016" PRIx64, shape->fingerprint);
    HS_TRY(hs_intern_buffer(store, text, &group->fingerprint));
    hs_write_shape(store, shapes, group->shape, hs_buffer_reset(text));
    return hs_intern_buffer(store, text, &group->path);
}

static int largest_first(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    if (a->retained_size != b->retained_size)
        return a->retained_size > b->retained_size ? -1 : 1;
    return (a->example > b->example) - (a->example < b->example);
}

static hs_status find_class_paths(struct hs_derivation call, const struct hs_argument *arguments,
                                  void *result)
{
    HS_TRY(hs_find_root_paths(call.store));
    struct hs_store *store = call.store;
    group_array *groups = result;
    if (arguments[0].type != HS_ARGUMENT_TEXT && arguments[0].type != HS_ARGUMENT_NULL)
        return hs_fail(call.kept->env, HS_SQL, "heap_graph_class_paths() takes the name of a class");
    hs_string name = hs_strings_find(&store->strings, arguments[0].text);
    if (!name)
        return HS_OK;
    const struct lookups *lookups;
    struct hs_path_shapes *shapes;
    hs_u32_array places = {0};
    HS_TRY(hs_derive(store, &lookups_kind, &lookups));
    HS_TRY(hs_derive(store, &hs_path_shapes_kind, &shapes));
    HS_TRY(find_instances(call.scratch, lookups, name, &places));

    struct hs_dict rows = {0};
    struct hs_buffer text = hs_buffer_new(call.scratch);
    for (uint32_t i = 0; i < places.count; i++) {
        uint32_t object = lookups->retained->tree.nodes[places.at[i]];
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
        add_instance(lookups, places.at[i], &groups->at[*row]);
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
    {"retained_size", HS_INTEGER(struct group, retained_size),
     .doc = "The bytes that they retain, each counted once."},
    {"retained_native_size", HS_INTEGER(struct group, retained_native_size),
     .doc = "The same for native bytes."},
    {"example_object_id", HS_INTEGER(struct group, example),
     .doc = "The instance that retains most. heap_graph_root_path gives its path in full."},
    {"in_class_name", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "The class's exact name, deobfuscated or as dumped."},
};

const struct hs_table_function hs_class_paths_function = {
    {"heap_graph_class_paths",
     "The reachable instances of a class, grouped by shortest root path, largest first. Array indexes, steps "
     "within one class and repeats of up to four steps are ignored, so a list's length does not matter.",
     HS_RESULT_ROWS(struct group), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_class_paths,
};
