/* Memory that HPROF dumps spend on nothing: copies of strings and arrays, and null elements. Only reachable
 * objects count. Each table sorts its candidates by a hash of what makes them alike, and sums the groups.
 * heap_graph_field_waste has the same bytes, by the field that holds each object. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/origins.h"
#include "analysis/graph/path_shapes.h"
#include "analysis/objects/equal_contents.h"
#include "base/sort.h"

enum { FARTHEST_OWNER = 16 };

struct group {
    int64_t ts, wasted_size, slot_count, null_count;
    uint32_t upid, example, count, empty_count, length;
    hs_string class_name, holder, owner;
    /* Only in the row of a field. */
    hs_string kind, field;
    uint32_t latest_group;
    int64_t latest_size, largest_size; /* Of its shares in groups. */
};

struct groups {
    const struct hs_graph *graph;
    HS_ARRAY(struct group) rows, fields;
};

struct search {
    struct hs_derivation derivation;
    const struct hs_store *store;
    const struct hs_graph *graph;
    struct hs_path_shapes *shapes;
    hs_u64_array keys;
    hs_u32_array objects;
    bool *is_library;                 /* By class. */
    struct hs_bits marked;            /* By object: arrays that are accounted for. */
    struct hs_bits starts;            /* By place in `objects`: the first of each group. */
    struct hs_dict by_shape, by_name; /* Rows of fields. */
};

struct waste_kind {
    const char *name;
    hs_contents_reader *read_contents; /* NULL unless the key is a hash of contents. */
    /* False if the object is no candidate. */
    bool (*key_of)(const struct search *search, uint32_t object, uint64_t *key);
    void (*add)(struct search *search, struct group *group, uint32_t object);
};

static uint64_t mix(uint64_t key, uint64_t value)
{
    return hs_fnv(key, hs_bytes_at(&value, sizeof value));
}

static int64_t size_of(const struct search *search, uint32_t object)
{
    return hs_ints_get(&search->graph->self_sizes, object);
}

/* The class of the nearest object on the root path that is not an array, nor perhaps the runtime's own. */
static hs_string holder_of(const struct search *search, uint32_t object, bool skips_library)
{
    const struct hs_graph *graph = search->graph;
    for (unsigned step = 0;
         step < FARTHEST_OWNER && (object = hs_holder_in(search->shapes->paths, object)) != HS_NONE; step++) {
        const struct hs_class *class = hs_class_of(graph, object);
        if (!(class->traits & HS_CLASS_OBJECT_ARRAY) &&
            !(skips_library && search->is_library[graph->object_classes.at[object]]))
            return hs_stable_class_name(graph, search->shapes->names, object);
    }
    return 0;
}

/* The holder of most of the objects if there is one, and otherwise of some of them: a majority vote. */
static hs_string usual_holder(const struct search *search, struct hs_range places, bool skips_library)
{
    hs_string leader = 0;
    for (uint32_t place = places.begin, lead = 0; place < places.end; place++) {
        hs_string holder = holder_of(search, search->objects.at[place], skips_library);
        leader = lead ? leader : holder;
        lead = holder == leader ? lead + 1 : lead - 1;
    }
    return leader;
}

static hs_status list_candidates(struct search *search, const struct waste_kind *kind)
{
    const struct hs_graph *graph = search->graph;
    struct hs_pool *scratch = search->derivation.scratch;
    for (uint32_t run = 0; run < graph->runs.count; run++) {
        struct hs_range objects = hs_run_objects(graph, run);
        if (!hs_record_run_of(&graph->values, objects.begin))
            continue;
        for (uint32_t object = objects.begin; object < objects.end; object++) {
            HS_TRY(hs_check_cancelled_at(scratch->env, object));
            uint64_t key;
            if (!search->shapes->paths->lengths[object] || !kind->key_of(search, object, &key))
                continue;
            HS_TRY(HS_PUSH(scratch, &search->keys, mix(key, run)));
            HS_TRY(HS_PUSH(scratch, &search->objects, object));
        }
    }
    HS_TRY(hs_take_read_failure(graph->values.files));
    HS_TRY(hs_sort_by_key(scratch->env, search->keys.at, search->objects.at, search->keys.count));
    for (uint32_t place = 0; place < search->keys.count; place++)
        if (!place || search->keys.at[place] != search->keys.at[place - 1])
            HS_TRY(hs_bits_add(scratch, &search->starts, place));
    hs_free(scratch, search->keys.at);
    return kind->read_contents
               ? hs_divide_by_contents(scratch, graph, kind->read_contents, &search->objects, &search->starts)
               : HS_OK;
}

/* The row for the field that holds an object, which starts as a copy of `blank`. */
static hs_status find_field_row(struct search *search, uint32_t object, struct group blank,
                                struct groups *groups, struct group **row)
{
    struct hs_derivation derivation = search->derivation;
    uint32_t shape;
    uint32_t *of_shape;
    HS_TRY(hs_shape_of(derivation.store, search->shapes, object, &shape));
    HS_TRY(hs_dict_slot(derivation.scratch, &search->by_shape, HS_KEY(hs_pair(shape, blank.upid), blank.ts),
                        &of_shape));
    if (*of_shape == HS_NONE) {
        const struct hs_shape *path = &search->shapes->shapes.at[shape];
        uint32_t *of_name;
        blank.class_name = path->class_name;
        HS_TRY(hs_name_field(derivation, search->shapes,
                             path->own_field == HS_NONE ? path->any_field : path->own_field, &blank.field));
        HS_TRY(hs_dict_slot(derivation.scratch, &search->by_name,
                            HS_KEY(hs_pair(blank.field, blank.class_name), blank.upid, blank.ts), &of_name));
        if (*of_name == HS_NONE) {
            *of_name = groups->fields.count;
            HS_TRY(HS_PUSH(derivation.kept, &groups->fields, blank));
        }
        *of_shape = *of_name;
    }
    *row = &groups->fields.at[*of_shape];
    return HS_OK;
}

/* Gives a field what one object has added to its group. Its example is from its largest share in a group. */
static void add_share(struct group *field, const struct group *before, const struct group *after,
                      uint32_t group, uint32_t object)
{
    int64_t wasted_size = after->wasted_size - before->wasted_size;
    field->count++;
    field->wasted_size += wasted_size;
    field->slot_count += after->slot_count - before->slot_count;
    field->null_count += after->null_count - before->null_count;
    field->latest_size = (field->latest_group == group ? field->latest_size : 0) + wasted_size;
    field->latest_group = group;
    if (field->count == 1 || field->latest_size > field->largest_size) {
        field->largest_size = field->latest_size;
        field->example = object;
    }
}

static hs_status add_group(struct search *search, const struct waste_kind *kind, struct hs_range places,
                           struct groups *groups)
{
    uint32_t example = search->objects.at[places.begin];
    const struct hs_object_run *dump = HS_RUN_OF(&search->graph->runs, example);
    struct group group = {.ts = dump->ts, .upid = dump->upid, .example = example};
    struct group blank = group;
    HS_TRY(hs_intern_text(search->derivation.store, kind->name, &blank.kind));
    for (uint32_t place = places.begin; place < places.end; place++, group.count++) {
        struct group before = group;
        struct group *field;
        kind->add(search, &group, search->objects.at[place]);
        HS_TRY(find_field_row(search, search->objects.at[place], blank, groups, &field));
        add_share(field, &before, &group, places.begin, search->objects.at[place]);
    }
    if (!group.wasted_size)
        return HS_OK;
    group.class_name = hs_stable_class_name(search->graph, search->shapes->names, example);
    group.holder = usual_holder(search, places, false);
    group.owner = usual_holder(search, places, true);
    return HS_PUSH(search->derivation.kept, &groups->rows, group);
}

static hs_status find_waste(struct hs_derivation derivation, const struct waste_kind *kind,
                            struct groups *groups)
{
    const struct hs_graph *graph = groups->graph = &derivation.store->graph;
    /* Arrays that a tool has overwritten are all alike, whatever they held. */
    if (!graph->values.files ||
        (kind->read_contents && *hs_stat(derivation.store, HS_STAT_HPROF_BLANKED_ARRAYS)))
        return HS_OK;
    struct search search = {derivation, derivation.store, graph};
    HS_ALLOC_OR_RETURN(derivation.scratch, search.is_library, graph->classes.count);
    for (uint32_t class = 0; class < graph->classes.count; class ++)
        search.is_library[class] = hs_is_plumbing_name(
            hs_string_bytes(search.store, hs_class_display_name(&graph->classes.at[class])));
    HS_TRY(hs_bits_cover(derivation.scratch, &search.marked, hs_object_count(graph)));
    HS_TRY(hs_derive(derivation.store, &hs_path_shapes_kind, &search.shapes));
    HS_TRY(list_candidates(&search, kind));
    for (struct hs_range places = {0, 0}; places.begin < search.objects.count; places.begin = places.end) {
        places.end = hs_bits_next(&search.starts, places.begin + 1, search.objects.count);
        HS_TRY(hs_check_cancelled(derivation.kept->env));
        if (!kind->read_contents || places.end - places.begin > 1)
            HS_TRY(add_group(&search, kind, places, groups));
    }
    return hs_take_read_failure(graph->values.files);
}

static bool string_key(const struct search *search, uint32_t object, uint64_t *key)
{
    struct hs_java_text text = hs_string_text(search->graph, object);
    *key =
        text.elements.type ? mix(hs_hash_elements(&search->graph->values, text.elements), text.charset) : 0;
    return text.elements.type;
}

/* Strings can share an array, which then counts once. The first string and its array are the ones to keep. */
static void add_string(struct search *search, struct group *group, uint32_t string)
{
    uint32_t array = hs_follow(search->graph, string, search->graph->values.string_value);
    if (group->count)
        group->wasted_size +=
            size_of(search, string) + (hs_bits_has(&search->marked, array) ? 0 : size_of(search, array));
    hs_bits_set(&search->marked, array);
}

/* A string's array counts with the string. Android makes up an array for the bytes that each class takes. */
static bool is_part_of_holder(const struct search *search, uint32_t holder, uint32_t array)
{
    const struct hs_graph *graph = search->graph;
    struct hs_bytes field = hs_string_bytes(
        search->store, hs_declared_field_name(graph, holder, search->shapes->paths->references[array]));
    return hs_class_of(graph, holder)->traits & HS_CLASS_STRING || hs_ends_with(field, ".$staticOverhead") ||
           hs_ends_with(field, ".$classOverhead");
}

static bool array_key(const struct search *search, uint32_t object, uint64_t *key)
{
    const struct hs_graph *graph = search->graph;
    if (!(hs_class_of(graph, object)->traits & HS_CLASS_PRIMITIVE_ARRAY))
        return false;
    uint32_t holder = hs_holder_in(search->shapes->paths, object);
    if (holder != HS_NONE && is_part_of_holder(search, holder, object))
        return false;
    struct hs_elements elements = hs_array_elements(&graph->values, object);
    *key = mix(hs_hash_elements(&graph->values, elements), elements.type);
    return elements.type;
}

static struct hs_java_text array_contents(const struct hs_graph *graph, uint32_t array)
{
    return (struct hs_java_text){hs_array_elements(&graph->values, array), .array = array};
}

static void add_array(struct search *search, struct group *group, uint32_t array)
{
    group->wasted_size += group->count ? size_of(search, array) : 0;
    if (group->count == 1)
        group->length = hs_array_elements(&search->graph->values, array).count;
}

static uint32_t filled_slots(const struct hs_graph *graph, uint32_t array)
{
    struct hs_range set = hs_references_of(graph, array);
    uint32_t count = set.end - set.begin;
    return count && !hs_is_element_name(hs_field_of(graph, array, set.begin).name) ? count - 1 : count;
}

static bool sparse_key(const struct search *search, uint32_t object, uint64_t *key)
{
    const struct hs_graph *graph = search->graph;
    if (!(hs_class_of(graph, object)->traits & HS_CLASS_OBJECT_ARRAY))
        return false;
    uint64_t filled = filled_slots(graph, object);
    if (filled && filled * 2 >= hs_read_object(&graph->values, object).header.length)
        return false;
    *key = mix(mix(HS_FNV_START, graph->object_classes.at[object]),
               hs_pair(holder_of(search, object, false), holder_of(search, object, true)));
    return true;
}

static void add_sparse_array(struct search *search, struct group *group, uint32_t array)
{
    const struct hs_values *values = &search->graph->values;
    int64_t filled = filled_slots(search->graph, array);
    int64_t length = hs_read_object(values, array).header.length;
    group->empty_count += !filled;
    group->slot_count += length;
    group->null_count += length - filled;
    group->wasted_size +=
        filled ? (length - filled) * hs_record_run_of(values, array)->reference_size : size_of(search, array);
    if (length > group->length) {
        group->length = (uint32_t)length;
        group->example = array;
    }
}

static hs_status find_duplicate_strings(struct hs_derivation derivation, void *groups)
{
    return find_waste(derivation,
                      &(struct waste_kind){"duplicate_strings", hs_string_text, string_key, add_string},
                      groups);
}

static hs_status find_duplicate_arrays(struct hs_derivation derivation, void *groups)
{
    return find_waste(derivation,
                      &(struct waste_kind){"duplicate_arrays", array_contents, array_key, add_array}, groups);
}

static hs_status find_sparse_arrays(struct hs_derivation derivation, void *groups)
{
    return find_waste(derivation, &(struct waste_kind){"sparse_arrays", NULL, sparse_key, add_sparse_array},
                      groups);
}

static const struct hs_derived_kind kinds[] = {
    {sizeof(struct groups), find_duplicate_strings, "duplicate_strings", HS_SHARED_READING_FILES},
    {sizeof(struct groups), find_duplicate_arrays, "duplicate_arrays", HS_SHARED_READING_FILES},
    {sizeof(struct groups), find_sparse_arrays, "sparse_arrays", HS_SHARED_READING_FILES}};

static hs_status list_fields(struct hs_derivation derivation, void *result)
{
    struct groups *all = result;
    all->graph = &derivation.store->graph;
    for (size_t i = 0; i < HS_COUNT(kinds); i++) {
        const struct groups *groups;
        HS_TRY(hs_derive(derivation.store, &kinds[i], &groups));
        HS_TRY(HS_APPEND(derivation.kept, &all->rows, groups->fields.at, groups->fields.count));
    }
    return HS_OK;
}

static const struct hs_derived_kind fields_kind = {sizeof(struct groups), list_fields, "field_waste",
                                                   HS_SHARED_READING_FILES};

static struct hs_bytes group_text(const void *source, uint32_t row)
{
    const struct groups *groups = source;
    return hs_read_text(&groups->graph->values, hs_string_text(groups->graph, groups->rows.at[row].example));
}

static struct hs_cell group_text_key(const void *groups, uint32_t row)
{
    return hs_fetched_text_key(group_text(groups, row));
}

/* clang-format off */
#define NUMBER(name, member, meaning) {name, HS_INTEGER(struct group, member), .doc = (meaning)}
#define TEXT(name, member, meaning) {name, HS_TEXT(struct group, member), .doc = (meaning)}
#define DUMP_COLUMNS NUMBER("upid", upid, "The process."), NUMBER("graph_sample_ts", ts, "When the dump was taken.")
#define HOLDER_COLUMNS \
    TEXT("holder_class_name", holder, "The class that holds most of them, directly or through arrays."), \
    TEXT("owner_class_name", owner, "The same, looking past the runtime's own classes, such as its collections.")
#define WASTE_TABLE(name, meaning, list, kind) \
    {name, meaning, HS_ROWS(struct groups, rows), HS_COLUMNS(list), .sized_like = &hs_class_table, \
     .derived = &(kind), .reads_files = true}
/* clang-format on */

static const struct hs_column string_columns[] = {
    DUMP_COLUMNS,
    {"value", HS_DERIVED(HS_TYPE_TEXT, group_text_key), .fetch = group_text, .doc = "The text."},
    NUMBER("count", count, "The strings that have it."),
    NUMBER("wasted_size", wasted_size, "The bytes of all but one of them, with their arrays."),
    HOLDER_COLUMNS,
    NUMBER("example_object_id", example, "One of them."),
};

static const struct hs_column array_columns[] = {
    DUMP_COLUMNS,
    TEXT("class_name", class_name, "Such as `byte[]`."),
    NUMBER("length", length, "The elements of each."),
    NUMBER("count", count, "The arrays that are equal."),
    NUMBER("wasted_size", wasted_size, "The bytes of all but one of them."),
    HOLDER_COLUMNS,
    NUMBER("example_object_id", example, "One of them."),
};

static const struct hs_column sparse_columns[] = {
    DUMP_COLUMNS,
    TEXT("class_name", class_name, "Such as `java.lang.Object[]`."),
    HOLDER_COLUMNS,
    NUMBER("count", count, "The arrays."),
    NUMBER("empty_count", empty_count, "Those that hold nothing."),
    NUMBER("slot_count", slot_count, "The sum of their lengths."),
    NUMBER("null_count", null_count, "The elements that are null."),
    NUMBER("wasted_size", wasted_size,
           "The bytes of the empty arrays, and of the null elements of the others."),
    NUMBER("example_object_id", example, "The longest."),
};

static const struct hs_column field_columns[] = {
    DUMP_COLUMNS,
    TEXT("kind", kind, "`duplicate_strings`, `duplicate_arrays` or `sparse_arrays`."),
    TEXT("field_name", field,
         "The last field on their root paths that is not the runtime's or a collection's, such as `static "
         "a.Main.cache`. Failing that, the last static field, or the last of any kind."),
    TEXT("class_name", class_name, "Such as `byte[]`."),
    NUMBER("count", count, "The strings or arrays."),
    NUMBER("slot_count", slot_count, "The sum of the lengths of sparse arrays."),
    NUMBER("null_count", null_count, "Their elements that are null."),
    NUMBER("wasted_size", wasted_size, "The bytes that they waste. Of equal objects, the first wastes none."),
    NUMBER("example_object_id", example, "One of those that waste most."),
    {"example_value", HS_DERIVED(HS_TYPE_TEXT, group_text_key), .fetch = group_text,
     .doc = "Its text, if it is a string."},
};

const struct hs_table hs_field_waste_table = WASTE_TABLE(
    "heap_graph_field_waste",
    "Duplicate strings and arrays, and sparse arrays, by the field that holds each, in HPROF dumps.",
    field_columns, fields_kind);

const struct hs_table hs_duplicate_string_table =
    WASTE_TABLE("heap_graph_duplicate_string", "Reachable strings with the same text, in HPROF dumps.",
                string_columns, kinds[0]);

const struct hs_table hs_duplicate_array_table = WASTE_TABLE(
    "heap_graph_duplicate_array",
    "Reachable primitive arrays with the same contents, in HPROF dumps. Those of strings are left out.",
    array_columns, kinds[1]);

const struct hs_table hs_sparse_array_table = WASTE_TABLE(
    "heap_graph_sparse_array",
    "Reachable object arrays that are empty or more than half null, by class and holder, in HPROF dumps.",
    sparse_columns, kinds[2]);
