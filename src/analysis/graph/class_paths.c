/* Why the instances of classes are alive, grouped by the shape of their root paths. */
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/graph/class_instances.h"
#include "analysis/graph/shape_names.h"

/* There may be nearly one for each instance, so they get their text only when they are shown. */
struct group {
    int64_t size, native_size, self_size;
    uint32_t shape, count, example; /* The last is a place. */
    uint32_t covered_until;
};

struct grouping {
    struct hs_derivation call;
    const struct hs_retained *retained;
    struct hs_path_shapes *shapes;
    HS_ARRAY(struct group) groups;
    struct hs_retained_set all;
};

struct row {
    struct group group;
    struct hs_shape_texts texts;
    int64_t ts;
    uint32_t upid, depth, example;
    hs_string class_name;
    bool is_soft;

    /* Of all groups, shown or not. */
    struct hs_retained_set all;
    int64_t path_count, path_size, soft_count;
};

typedef HS_ARRAY(struct row) row_array;

static void add_instance(const struct hs_retained *retained, uint32_t place, struct group *group)
{
    const struct hs_totals totals = hs_retained_at(retained, place);
    const int64_t example_size =
        hs_size_between(retained, group->example, hs_end_of_place(retained, group->example));
    if (totals.size > example_size ||
        (totals.size == example_size && retained->tree.nodes[place] < retained->tree.nodes[group->example]))
        group->example = place;
    group->count++;
    hs_accumulate(&group->self_size, hs_size_between(retained, place, place + 1));
    if (place < group->covered_until)
        return;
    group->covered_until = hs_end_of_place(retained, place);
    hs_accumulate(&group->size, totals.size);
    hs_accumulate(&group->native_size, totals.native_size);
}

static hs_status group_instances(struct grouping *grouping, hs_u32_array classes)
{
    enum { LOOK_AHEAD = 16 };
    const struct hs_derivation call = grouping->call;
    const struct hs_graph *graph = &call.store->graph;
    hs_u32_array places = {0};
    HS_TRY(hs_find_instances(call, classes, &places));
    if (!places.count)
        return HS_OK;
    HS_TRY(hs_derive(call.store, &hs_strong_retained_kind, &grouping->retained));
    HS_TRY(hs_get_shapes(call.store, places.count, &grouping->shapes));
    const uint32_t *objects = grouping->retained->tree.nodes;
    const struct hs_object_run *run = NULL;
    struct hs_map rows = {0};
    for (uint32_t i = 0, dump = 0, shape; i < places.count; i++) {
        HS_TRY(hs_check_cancelled_at(call.scratch->env, i));
        __builtin_prefetch(hs_ints_address(&grouping->shapes->tree.of_object,
                                           objects[places.at[HS_MIN(i + LOOK_AHEAD, places.count - 1)]]));
        const uint32_t place = places.at[i];
        if (run != HS_RUN_OF(&graph->runs, objects[place])) {
            run = HS_RUN_OF(&graph->runs, objects[place]);
            dump = hs_find_graph_dump(graph, hs_integer(run->upid), hs_integer(run->ts));
        }
        HS_TRY(hs_shape_of(call.store, grouping->shapes, objects[place], &shape));
        uint32_t row = hs_map_get(&rows, hs_pair(dump, shape));
        if (row == HS_NONE) {
            row = grouping->groups.count;
            HS_TRY(
                HS_PUSH(call.scratch, &grouping->groups, (struct group){.shape = shape, .example = place}));
            HS_TRY(hs_map_put(call.scratch, &rows, hs_pair(dump, shape), row));
        }
        add_instance(grouping->retained, place, &grouping->groups.at[row]);
        hs_add_to_set(grouping->retained, &grouping->all, place);
    }
    hs_free(call.scratch, places.at);
    hs_free(call.scratch, rows.entries);
    return HS_OK;
}

/* Adds rows like `blank` for the first `count` groups. */
static hs_status show_groups(const struct grouping *grouping, uint32_t count, struct row blank,
                             row_array *rows)
{
    struct hs_store *store = grouping->call.store;
    struct hs_buffer text = hs_buffer_new(grouping->call.scratch);
    for (uint32_t i = 0; i < count; i++) {
        HS_TRY(hs_check_cancelled(store->pool.env));
        struct row row = blank;
        row.group = grouping->groups.at[i];
        const struct hs_step step = grouping->shapes->tree.steps.at[row.group.shape];
        row.example = grouping->retained->tree.nodes[row.group.example];
        row.upid = HS_RUN_OF(&store->graph.runs, row.example)->upid;
        row.ts = HS_RUN_OF(&store->graph.runs, row.example)->ts;
        row.class_name = step.class_name;
        row.depth = step.depth;
        row.is_soft = step.is_soft;
        HS_TRY(hs_describe_shape(store, grouping->shapes, row.group.shape, &text, &row.texts));
        HS_TRY(HS_PUSH(grouping->call.kept, rows, row));
    }
    return HS_OK;
}

static int by_size_then_example(const struct grouping *grouping, const struct group *a, int64_t a_size,
                                const struct group *b, int64_t b_size)
{
    const uint32_t *objects = grouping->retained->tree.nodes;
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return (objects[a->example] > objects[b->example]) - (objects[a->example] < objects[b->example]);
}

static int largest_first(const void *left, const void *right, void *grouping)
{
    const struct group *a = left;
    const struct group *b = right;
    return by_size_then_example(grouping, a, a->size, b, b->size);
}

struct classes_by_name {
    struct hs_multimap stable,
        raw; /* The second has only those whose name as dumped is not their stable one. */
};

static hs_status list_classes(struct hs_derivation derivation, void *result)
{
    struct classes_by_name *classes = result;
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_stable_names *names;
    HS_TRY(hs_derive(derivation.store, &hs_stable_names_kind, &names));
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        hs_string raw_name = graph->classes.at[row].name;
        if (raw_name)
            HS_TRY(hs_multimap_add(derivation.kept, &classes->stable, names->names[row], row));
        if (raw_name != names->names[row])
            HS_TRY(hs_multimap_add(derivation.kept, &classes->raw, raw_name, row));
    }
    return HS_OK;
}

static hs_status find_class_paths(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    static const struct hs_derived_kind kind = {sizeof(struct classes_by_name), list_classes,
                                                "classes_by_name"};
    if (arguments[0].type != HS_ARGUMENT_TEXT && arguments[0].type != HS_ARGUMENT_NULL)
        return hs_fail(call.kept->env, HS_SQL, "heap_graph_class_paths() takes the name of a class");
    const struct classes_by_name *by_name; /* Before it, the names may not be interned. */
    HS_TRY(hs_derive(call.store, &kind, &by_name));
    const hs_string name = hs_find_string(call.store, arguments[0].text);
    const struct hs_multimap *named =
        hs_multimap_first(&by_name->stable, name) != HS_NONE ? &by_name->stable : &by_name->raw;
    hs_u32_array classes = {0};
    for (uint32_t class = name ? hs_multimap_first(named, name) : HS_NONE; class != HS_NONE;
         class = hs_multimap_next(named, class))
        HS_TRY(HS_PUSH(call.scratch, &classes, class));
    struct grouping grouping = {call};
    HS_TRY(group_instances(&grouping, classes));
    if (grouping.groups.count)
        qsort_r(grouping.groups.at, grouping.groups.count, sizeof(struct group), largest_first, &grouping);
    return show_groups(&grouping, grouping.groups.count, (struct row){0}, rows);
}

static bool is_soft(const struct grouping *grouping, const struct group *group)
{
    return hs_bits_has(&grouping->retained->softness->objects,
                       grouping->retained->tree.nodes[group->example]);
}

static int strongest_first(const void *left, const void *right, void *grouping)
{
    const struct group *a = left;
    const struct group *b = right;
    if (is_soft(grouping, a) != is_soft(grouping, b))
        return is_soft(grouping, a) ? 1 : -1;
    return by_size_then_example(grouping, a, hs_wrapping_add(a->size, a->native_size), b,
                                hs_wrapping_add(b->size, b->native_size));
}

/* Sorts the first `wanted` of all into place. Those that cannot be among them are passed over unsorted. */
static void sort_strongest(struct grouping *grouping, uint32_t wanted)
{
    struct group *groups = grouping->groups.at;
    uint32_t kept = 0;
    bool has_bound = false;
    for (uint32_t i = 0; i < grouping->groups.count; i++) {
        if (has_bound && strongest_first(&groups[i], &groups[wanted - 1], grouping) > 0)
            continue;
        groups[kept++] = groups[i];
        if (kept / 2 < wanted)
            continue;
        qsort_r(groups, kept, sizeof *groups, strongest_first, grouping);
        kept = wanted;
        has_bound = true;
    }
    qsort_r(groups, kept, sizeof *groups, strongest_first, grouping);
}

static hs_status find_largest_paths(struct hs_derivation call, const struct hs_argument *arguments,
                                    void *rows)
{
    hs_u32_array classes = {0};
    struct grouping grouping = {call};
    HS_TRY(hs_read_ids(call.scratch, hs_largest_class_paths_function.table.name, &arguments[0],
                       call.store->graph.classes.count, &classes));
    HS_TRY(group_instances(&grouping, classes));
    struct row blank = {.all = grouping.all, .path_count = grouping.groups.count};
    for (uint32_t i = 0; i < grouping.groups.count; i++) {
        const struct group *group = &grouping.groups.at[i];
        hs_accumulate(&blank.path_size, hs_wrapping_add(group->size, group->native_size));
        blank.soft_count += is_soft(&grouping, group) ? group->count : 0;
    }
    const struct hs_cell most = arguments[1].integer;
    const uint32_t count =
        (uint32_t)HS_MIN(most.present ? (uint64_t)most.value : UINT64_MAX, grouping.groups.count);
    if (count)
        sort_strongest(&grouping, count);
    return show_groups(&grouping, count, blank, rows);
}

static const struct hs_column columns[] = {
    {"upid", HS_INTEGER(struct row, upid), .doc = "The process."},
    {"graph_sample_ts", HS_INTEGER(struct row, ts), .doc = "When the dump was taken."},
    {"fingerprint", HS_TEXT(struct row, texts.fingerprint),
     .doc =
         "16 hex digits from the kind of root, the classes and the fields. The same in every dump and run."},
    {"root_type", HS_TEXT(struct row, texts.root_type), .doc = "Why the first object is a root."},
    {"path", HS_TEXT(struct row, texts.path),
     .doc = "Such as `a.Main.cache -> java.lang.Object[] -> a.Item`. Past 48 steps the middle is left out."},
    {"depth", HS_INTEGER(struct row, depth), .doc = "The number of steps; 0 if the instances are roots."},
    {"instance_count", HS_INTEGER(struct row, group.count), .doc = "The instances held this way."},
    {"self_size", HS_INTEGER(struct row, group.self_size), .doc = "Their own bytes."},
    {"retained_size", HS_INTEGER(struct row, group.size),
     .doc = "The bytes that they retain, each counted once."},
    {"retained_native_size", HS_INTEGER(struct row, group.native_size), .doc = "The same for native bytes."},
    {"example_object_id", HS_INTEGER(struct row, example),
     .doc = "The instance that retains most. heap_graph_root_path gives its path in full."},
    {"is_soft", HS_INTEGER(struct row, is_soft), .doc = "Only soft references keep the instances alive."},
    {"in_class_name", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "The class's exact name, as in heap_graph_retained_class or as dumped."},
};

const struct hs_table_function hs_class_paths_function = {
    {"heap_graph_class_paths",
     "The reachable instances of a class, grouped by heap_graph_root_path, largest first. Array indexes, "
     "steps within one list or tree and repeats of up to four steps are ignored, and both ends of a doubly "
     "linked list count as one.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_class_paths,
};

static const struct hs_column largest_columns[] = {
    {"class_name", HS_TEXT(struct row, class_name),
     .doc = "The instances' class, as in heap_graph_retained_class."},
    {"fingerprint", HS_TEXT(struct row, texts.fingerprint),
     .doc = "This and the next six are as in heap_graph_class_paths."},
    {"path", HS_TEXT(struct row, texts.path), .doc = "The steps, as text."},
    {"instance_count", HS_INTEGER(struct row, group.count), .doc = "The instances held this way."},
    {"retained_size", HS_INTEGER(struct row, group.size), .doc = "The bytes that they retain."},
    {"retained_native_size", HS_INTEGER(struct row, group.native_size), .doc = "The same for native bytes."},
    {"example_object_id", HS_INTEGER(struct row, example), .doc = "The instance that retains most."},
    {"is_soft", HS_INTEGER(struct row, is_soft), .doc = "Only soft references keep the instances alive."},
    {"all_path_count", HS_INTEGER(struct row, path_count),
     .doc = "The rows that there would be without a limit."},
    {"all_path_size", HS_INTEGER(struct row, path_size), .doc = "The sum of both retained sizes over those."},
    {"all_soft_count", HS_INTEGER(struct row, soft_count),
     .doc = "The instances that only soft references keep alive."},
    {"all_retained_size", HS_INTEGER(struct row, all.retained.size),
     .doc = "This and the next two are of all instances, as in heap_graph_retained_set."},
    {"all_retained_native_size", HS_INTEGER(struct row, all.retained.native_size), .doc = "Native bytes."},
    {"all_retained_soft_size", HS_INTEGER(struct row, all.soft_size),
     .doc = "The part of both that only soft references keep alive."},
    {"in_type_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "Ids of heap_graph_class, as group_concat joins them."},
    {"in_max_rows", HS_ALWAYS_NULL(HS_TYPE_INTEGER),
     .doc = "The most rows to give. NULL or negative for all."},
};

const struct hs_table_function hs_largest_class_paths_function = {
    {"heap_graph_largest_class_paths",
     "The largest groups of heap_graph_class_paths for several classes, the strongly held ones first, with "
     "totals of all. "
     "It is quick however many groups there are.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(largest_columns)},
    .argument_count = 2,
    .run = find_largest_paths,
};
