/* Memory that HPROF dumps spend on nothing: copies of strings and arrays, and null elements. Only reachable
 * objects count. The candidates that are alike form groups, and heap_graph_field_waste has the same bytes by
 * the field that holds each object. Every pass goes in the order of objects. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/shape_names.h"
#include "analysis/objects/waste_candidates.h"

/* It finds the name that most have if there is one, and otherwise one that some have. */
struct vote {
    hs_string leader;
    uint32_t lead;
};

struct group {
    int64_t ts, wasted_size, slot_count, null_count;
    uint32_t upid, example, count, empty_count, length;
    hs_string class_name;
    struct vote holder, owner;
    /* Only in the row of a field. */
    hs_string kind, field;
    int64_t largest_share; /* In one group. */
};

typedef HS_ARRAY(struct group) group_array;

struct waste {
    const struct hs_graph *graph;
    group_array groups[HS_WASTE_KIND_COUNT], fields;
};

struct likeness {
    uint32_t check, count, group;
};

/* Of one kind. */
struct grouping {
    struct hs_derivation derivation;
    const struct hs_waste_sweep *sweep;
    struct hs_path_shapes *shapes;
    struct waste *waste;
    enum hs_waste_kind kind;
    HS_ARRAY(struct likeness) likenesses;
    struct hs_bits counted_arrays; /* By object. */
    struct hs_map fields_by_shape; /* With the dump, like the next. */
    struct hs_dict fields_by_name;
    struct hs_map share_places; /* By field and group. */
    hs_i64_array shares;
};

#define EACH_CANDIDATE(grouping, candidate)                                                                  \
    for (hs_waste_candidates *chunk = (grouping)->sweep->chunks[(grouping)->kind],                           \
                             *end = chunk + (grouping)->sweep->chunk_count;                                  \
         chunk < end; chunk++)                                                                               \
        for (struct hs_waste_candidate * (candidate) = chunk->at;                                            \
             (candidate) && (candidate) < chunk->at + chunk->count; (candidate)++)

/* Most contents come once. Two sets of bits, which stay in the cache, tell that of nearly all those. */
static hs_status find_repeated_keys(struct grouping *grouping, struct hs_bits *repeated, uint32_t *mask)
{
    enum { BITS_PER_KEY = 8 };
    uint64_t count = 0;
    for (uint32_t chunk = 0; chunk < grouping->sweep->chunk_count; chunk++)
        count += grouping->sweep->chunks[grouping->kind][chunk].count;
    for (*mask = 0; *mask < count * BITS_PER_KEY && *mask < UINT32_MAX;)
        *mask = *mask * 2 + 1;
    struct hs_bits seen = {0};
    HS_TRY(hs_bits_cover(grouping->derivation.scratch, &seen, (uint64_t)*mask + 1));
    HS_TRY(hs_bits_cover(grouping->derivation.scratch, repeated, (uint64_t)*mask + 1));
    EACH_CANDIDATE(grouping, candidate)
    {
        const uint32_t bit = (uint32_t)candidate->key & *mask;
        hs_bits_set(hs_bits_has(&seen, bit) || grouping->kind == HS_SPARSE_ARRAYS ? repeated : &seen, bit);
    }
    return HS_OK;
}

/* Turns each candidate's key into the number of its likeness, or HS_NONE if it is surely alone. */
static hs_status number_likenesses(struct grouping *grouping)
{
    struct hs_pool *scratch = grouping->derivation.scratch;
    struct hs_bits repeated = {0};
    struct hs_map numbers = {0};
    uint32_t mask;
    HS_TRY(find_repeated_keys(grouping, &repeated, &mask));
    EACH_CANDIDATE(grouping, candidate)
    {
        const uint32_t check = grouping->kind == HS_SPARSE_ARRAYS ? 0 : candidate->check;
        uint64_t key = candidate->key;
        candidate->key = HS_NONE;
        if (!hs_bits_has(&repeated, (uint32_t)key & mask))
            continue;
        uint32_t number;
        while ((number = hs_map_get(&numbers, key)) != HS_NONE &&
               grouping->likenesses.at[number].check != check)
            key++;
        if (number == HS_NONE) {
            number = grouping->likenesses.count;
            HS_TRY(hs_check_cancelled_at(scratch->env, number));
            HS_TRY(HS_PUSH(scratch, &grouping->likenesses, (struct likeness){check, 0, HS_NONE}));
            HS_TRY(hs_map_put(scratch, &numbers, key, number));
        }
        grouping->likenesses.at[number].count++;
        candidate->key = number;
    }
    hs_free(scratch, numbers.entries);
    return HS_OK;
}

static struct group blank_group(const struct hs_graph *graph, uint32_t object)
{
    const struct hs_object_run *run = HS_RUN_OF(&graph->runs, object);
    return (struct group){.ts = run->ts, .upid = run->upid, .example = object};
}

static hs_status name_field_row(struct grouping *grouping, uint32_t object, uint32_t shape, uint32_t *row)
{
    static const char *const kinds[] = {"duplicate_strings", "duplicate_arrays", "sparse_arrays"};
    struct hs_derivation derivation = grouping->derivation;
    struct group blank = blank_group(&derivation.store->graph, object);
    struct hs_shape_facts facts;
    uint32_t *known;
    blank.class_name = grouping->shapes->tree.steps.at[shape].class_name;
    HS_TRY(hs_facts_of_shape(derivation.store, grouping->shapes, shape, &facts));
    HS_TRY(hs_name_field(derivation, grouping->shapes,
                         facts.own_field == HS_NONE ? facts.any_field : facts.own_field, &blank.field));
    HS_TRY(hs_dict_slot(derivation.scratch, &grouping->fields_by_name,
                        HS_KEY(hs_pair(blank.field, blank.class_name), blank.upid, blank.ts), &known));
    if (*known == HS_NONE) {
        *known = grouping->waste->fields.count;
        HS_TRY(hs_intern_text(derivation.store, kinds[grouping->kind], &blank.kind));
        HS_TRY(HS_PUSH(derivation.kept, &grouping->waste->fields, blank));
    }
    *row = *known;
    return HS_OK;
}

/* Gives the field that holds an object what that has added to its group. Its example is from its largest
 * share in a group. */
static hs_status add_to_field(struct grouping *grouping, uint32_t object, uint32_t group,
                              const struct group *added)
{
    struct hs_pool *scratch = grouping->derivation.scratch;
    const uint32_t shape = hs_known_shape(grouping->shapes, object);
    const uint64_t key = hs_pair(shape, HS_RUN_OF(&grouping->waste->graph->runs, object)->first_object);
    uint32_t row = hs_map_get(&grouping->fields_by_shape, key);
    if (row == HS_NONE) {
        HS_TRY(name_field_row(grouping, object, shape, &row));
        HS_TRY(hs_map_put(scratch, &grouping->fields_by_shape, key, row));
    }
    struct group *field = &grouping->waste->fields.at[row];
    field->count++;
    field->wasted_size += added->wasted_size;
    field->slot_count += added->slot_count;
    field->null_count += added->null_count;
    if (!added->wasted_size)
        return HS_OK;
    const uint64_t share = (uint64_t)row << 32 | group;
    uint32_t place = hs_map_get(&grouping->share_places, share);
    if (place == HS_NONE) {
        place = grouping->shares.count;
        HS_TRY(HS_PUSH(scratch, &grouping->shares, 0));
        HS_TRY(hs_map_put(scratch, &grouping->share_places, share, place));
    }
    grouping->shares.at[place] += added->wasted_size;
    if (grouping->shares.at[place] > field->largest_share) {
        field->largest_share = grouping->shares.at[place];
        field->example = object;
    }
    return HS_OK;
}

static void cast(struct vote *vote, hs_string name)
{
    vote->leader = vote->lead ? vote->leader : name;
    vote->lead = name == vote->leader ? vote->lead + 1 : vote->lead - 1;
}

/* Strings can share an array, which then counts once. The first string and its array are the ones to keep. */
static int64_t size_of_copy(struct grouping *grouping, uint32_t object)
{
    const struct hs_graph *graph = grouping->waste->graph;
    const int64_t size = hs_ints_get(&graph->self_sizes, object);
    if (grouping->kind != HS_DUPLICATE_STRINGS)
        return size;
    const uint32_t array = hs_follow(graph, object, graph->values.string_value);
    const bool is_counted = hs_bits_has(&grouping->counted_arrays, array);
    hs_bits_set(&grouping->counted_arrays, array);
    return size + (is_counted ? 0 : hs_ints_get(&graph->self_sizes, array));
}

static struct group weigh_sparse_array(const struct hs_graph *graph, struct hs_waste_candidate array)
{
    const int64_t filled = hs_filled_slots(graph, array.object);
    const int64_t nulls = array.length - filled;
    return (struct group){.empty_count = !filled,
                          .slot_count = array.length,
                          .null_count = nulls,
                          .wasted_size =
                              filled ? nulls * hs_record_run_of(&graph->values, array.object)->reference_size
                                     : hs_ints_get(&graph->self_sizes, array.object)};
}

static hs_status add_member(struct grouping *grouping, struct hs_waste_candidate member, uint32_t row)
{
    const struct hs_graph *graph = grouping->waste->graph;
    struct group *group = &grouping->waste->groups[grouping->kind].at[row];
    const bool is_sparse = grouping->kind == HS_SPARSE_ARRAYS;
    struct group added = is_sparse ? weigh_sparse_array(graph, member)
                                   : (struct group){.wasted_size = size_of_copy(grouping, member.object)};
    if (!is_sparse && !group->count)
        added.wasted_size = 0;
    if (is_sparse && member.length > group->length) {
        group->length = member.length;
        group->example = member.object;
    }
    if (!is_sparse || !group->count) {
        const struct hs_holder_names names = hs_holders_of(grouping->sweep, member.object);
        cast(&group->holder, names.holder);
        cast(&group->owner, names.owner);
    }
    group->count++;
    group->empty_count += added.empty_count;
    group->wasted_size += added.wasted_size;
    group->slot_count += added.slot_count;
    group->null_count += added.null_count;
    return add_to_field(grouping, member.object, row, &added);
}

static hs_status add_group(struct grouping *grouping, uint32_t example)
{
    const struct hs_graph *graph = grouping->waste->graph;
    struct group group = blank_group(graph, example);
    group.class_name = hs_stable_class_name(graph, grouping->sweep->names, example);
    if (grouping->kind == HS_DUPLICATE_ARRAYS)
        group.length = hs_array_elements(&graph->values, example).count;
    return HS_PUSH(grouping->derivation.kept, &grouping->waste->groups[grouping->kind], group);
}

static hs_status group_candidates(struct grouping *grouping)
{
    const struct hs_derivation derivation = grouping->derivation;
    group_array *groups = &grouping->waste->groups[grouping->kind];
    uint64_t members = 0;
    HS_TRY(number_likenesses(grouping));
    HS_TRY(hs_bits_cover(derivation.scratch, &grouping->counted_arrays,
                         hs_object_count(grouping->waste->graph)));
    EACH_CANDIDATE(grouping, candidate)
    {
        struct likeness *likeness =
            candidate->key == HS_NONE ? NULL : &grouping->likenesses.at[candidate->key];
        if (!likeness || (likeness->count == 1 && grouping->kind != HS_SPARSE_ARRAYS))
            continue;
        HS_TRY(hs_check_cancelled_at(derivation.scratch->env, members++));
        if (likeness->group == HS_NONE) {
            likeness->group = groups->count;
            HS_TRY(add_group(grouping, candidate->object));
        }
        HS_TRY(add_member(grouping, *candidate, likeness->group));
    }
    uint32_t wasteful = 0;
    for (uint32_t row = 0; row < groups->count; row++)
        if (groups->at[row].wasted_size)
            groups->at[wasteful++] = groups->at[row];
    groups->count = wasteful;
    return hs_take_read_failure(grouping->waste->graph->values.files);
}

static hs_status find_waste(struct hs_derivation derivation, void *result)
{
    struct waste *waste = result;
    struct hs_waste_sweep sweep;
    struct hs_path_shapes *shapes;
    waste->graph = &derivation.store->graph;
    if (!waste->graph->values.runs.count)
        return HS_OK;
    HS_TRY(hs_sweep_for_waste(derivation, &sweep));
    HS_TRY(hs_derive(derivation.store, &hs_all_shapes_kind, &shapes));
    for (enum hs_waste_kind kind = 0; kind < HS_WASTE_KIND_COUNT; kind++)
        HS_TRY(group_candidates(&(struct grouping){derivation, &sweep, shapes, waste, kind}));
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct waste *waste = result;
    for (size_t kind = 0; kind < HS_WASTE_KIND_COUNT; kind++)
        HS_IMAGE_ARRAY(image, waste->groups[kind]);
    HS_IMAGE_ARRAY(image, waste->fields);
}

static const struct hs_derived_kind waste_kind = {sizeof(struct waste), find_waste, "waste",
                                                  HS_SHARED_READING_FILES, list_arrays};

static struct hs_bytes example_text(const struct waste *waste, const struct group *group)
{
    return hs_read_text(&waste->graph->values, hs_string_text(waste->graph, group->example));
}

static struct hs_bytes string_text(const void *waste, uint32_t row)
{
    return example_text(waste, &((const struct waste *)waste)->groups[HS_DUPLICATE_STRINGS].at[row]);
}

static struct hs_bytes field_text(const void *waste, uint32_t row)
{
    return example_text(waste, &((const struct waste *)waste)->fields.at[row]);
}

static struct hs_cell string_text_key(const void *waste, uint32_t row)
{
    return hs_fetched_text_key(string_text(waste, row));
}

static struct hs_cell field_text_key(const void *waste, uint32_t row)
{
    return hs_fetched_text_key(field_text(waste, row));
}

/* clang-format off */
#define NUMBER(name, member, meaning) {name, HS_INTEGER(struct group, member), .doc = (meaning)}
#define TEXT(name, member, meaning) {name, HS_TEXT(struct group, member), .doc = (meaning)}
#define DUMP_COLUMNS NUMBER("upid", upid, "The process."), NUMBER("graph_sample_ts", ts, "When the dump was taken.")
#define HOLDER_COLUMNS \
    TEXT("holder_class_name", holder.leader, "The class that holds most of them, directly or through arrays."), \
    TEXT("owner_class_name", owner.leader, "The same, looking past the runtime's own classes, such as its collections.")
#define WASTE_TABLE(name, meaning, list, array) \
    {name, meaning, HS_ROWS(struct waste, array), HS_COLUMNS(list), .sized_like = &hs_class_table, \
     .derived = &waste_kind, .reads_files = true}
/* clang-format on */

static const struct hs_column string_columns[] = {
    DUMP_COLUMNS,
    {"value", HS_DERIVED(HS_TYPE_TEXT, string_text_key), .fetch = string_text, .doc = "The text."},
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
         "a.Main.cache`. Failing that, the last that is static, a class loader's or inherited by one of the "
         "program's objects, or else the last of any kind."),
    TEXT("class_name", class_name, "Such as `byte[]`."),
    NUMBER("count", count, "The strings or arrays."),
    NUMBER("slot_count", slot_count, "The sum of the lengths of sparse arrays."),
    NUMBER("null_count", null_count, "Their elements that are null."),
    NUMBER("wasted_size", wasted_size, "The bytes that they waste. Of equal objects, the first wastes none."),
    NUMBER("example_object_id", example, "One of those that waste most."),
    {"example_value", HS_DERIVED(HS_TYPE_TEXT, field_text_key), .fetch = field_text,
     .doc = "Its text, if it is a string."},
};

const struct hs_table hs_field_waste_table = WASTE_TABLE(
    "heap_graph_field_waste",
    "Duplicate strings and arrays, and sparse arrays, by the field that holds each, in HPROF dumps.",
    field_columns, fields);

const struct hs_table hs_duplicate_string_table =
    WASTE_TABLE("heap_graph_duplicate_string", "Reachable strings with the same text, in HPROF dumps.",
                string_columns, groups[HS_DUPLICATE_STRINGS]);

const struct hs_table hs_duplicate_array_table = WASTE_TABLE(
    "heap_graph_duplicate_array",
    "Reachable primitive arrays with the same contents, in HPROF dumps. Those of strings are left out.",
    array_columns, groups[HS_DUPLICATE_ARRAYS]);

const struct hs_table hs_sparse_array_table = WASTE_TABLE(
    "heap_graph_sparse_array",
    "Reachable object arrays that are empty or more than half null, by class and holder, in HPROF dumps.",
    sparse_columns, groups[HS_SPARSE_ARRAYS]);
