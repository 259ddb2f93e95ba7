#include "trackers/heap_graphs.h"

#include "trackers/java_names.h"

enum { MOST_RECENT_TYPES = 1 << 16, INPUT_PER_RECENT_TYPE = 256, LOOK_AHEAD = 128 };
enum { WORTH_EXPECTING = 1024, FEWEST_LISTS_AHEAD = 2, MOST_LISTS_AHEAD = 8, ROWS_PER_ROW_AHEAD = 32 };
enum { WIDEST_MEAN_SPACING = 1024, INPUT_PER_OBJECT = 22 };

/* What an object needs of its type, in a cache by the low bits of the id. Type ids count up from 1. */
struct hs_recent_type {
    uint64_t id;
    uint32_t class_row;
    uint32_t set_bound; /* Above the type's longest set; 0 in an unused entry. */
};

void hs_graph_tracker_close(struct hs_graph_tracker *tracker)
{
    for (uint32_t i = 0; i < tracker->dumps.count; i++)
        hs_pool_clear(&tracker->dumps.at[i]->pool);
}

static hs_status label_of(struct hs_store *store, const char *name, uint8_t *label)
{
    hs_string text;
    HS_TRY(hs_intern_text(store, name, &text));
    hs_string *labels = store->graph.labels;
    for (unsigned i = 1; i <= UINT8_MAX; i++) {
        if (!labels[i] || labels[i] == text) {
            labels[i] = text;
            *label = (uint8_t)i;
            return HS_OK;
        }
    }
    hs_fail(store->pool.env, HS_LIMIT, "more than %d kinds of root and heap", UINT8_MAX);
    return HS_LIMIT;
}

hs_status hs_root_label(struct hs_graph_tracker *tracker, const char *name, enum hs_root_rank rank,
                        uint8_t *label)
{
    HS_TRY(label_of(tracker->store, name, label));
    tracker->root_ranks[*label] = rank;
    return HS_OK;
}

hs_status hs_heap_label(struct hs_graph_tracker *tracker, const char *name, uint8_t root_type, uint8_t *label)
{
    HS_TRY(label_of(tracker->store, name, label));
    tracker->heap_root_types[*label] = root_type;
    return HS_OK;
}

hs_status hs_add_graph_dump(struct hs_graph_tracker *tracker, struct hs_graph_dump dump, uint32_t *row)
{
    struct hs_store *store = tracker->store;
    *row = store->graph.dumps.count;
    uint32_t *first;
    HS_TRY(hs_dict_slot(tracker->pool, &tracker->dump_rows, HS_KEY(dump.upid, dump.ts), &first));
    *first = HS_MIN(*first, *row);
    return HS_PUSH(&store->pool, &store->graph.dumps, dump);
}

hs_status hs_add_whole_dump(struct hs_graph_tracker *tracker, struct hs_graph_dump dump,
                            uint32_t first_object)
{
    struct hs_store *store = tracker->store;
    uint32_t row;
    tracker->writing = NULL;
    HS_TRY(
        HS_PUSH(&store->pool, &store->graph.runs, (struct hs_object_run){first_object, dump.upid, dump.ts}));
    return hs_add_graph_dump(tracker, dump, &row);
}

/* Columns that start large have huge pages throughout, and objects are written all over them. */
static hs_status reserve_rows(struct hs_store *store, uint64_t input_size)
{
    struct hs_graph *graph = &store->graph;
    const uint64_t objects = HS_MIN(input_size / INPUT_PER_OBJECT, HS_NUMBERING_LIMIT / 2);
    /* Speed is not worth running into the memory limit. */
    if (store->pool.env->memory_limit)
        return HS_OK;
    HS_TRY(HS_RESERVE(&store->pool, &graph->first_references, objects));
    HS_TRY(HS_RESERVE(&store->pool, &graph->object_classes, objects));
    HS_TRY(HS_RESERVE(&store->pool, &graph->object_labels, objects));
    HS_TRY(HS_RESERVE(&store->pool, &graph->set_owners, objects / 2));
    HS_TRY(HS_RESERVE(&store->pool, &graph->targets, objects));
    return hs_array_grow(&store->pool, &graph->self_sizes.cells, (size_t)2 << graph->self_sizes.width,
                         hs_object_count(graph) + objects);
}

hs_status hs_dump_open(struct hs_graph_tracker *tracker, uint64_t input_size, struct hs_dump **out)
{
    struct hs_dump *dump = *out = hs_alloc(tracker->pool, 1, sizeof *dump);
    if (!dump)
        return HS_NOMEM;
    dump->tracker = tracker;
    dump->pool = hs_pool_new(tracker->pool->env);
    HS_TRY(HS_PUSH(tracker->pool, &tracker->dumps, dump));
    while (dump->recent_type_mask < HS_MIN(input_size / INPUT_PER_RECENT_TYPE, MOST_RECENT_TYPES - 1))
        dump->recent_type_mask = dump->recent_type_mask * 2 + 1;
    dump->recent_types = hs_alloc(&dump->pool, dump->recent_type_mask + 1, sizeof *dump->recent_types);
    if (!dump->recent_types)
        return HS_NOMEM;
    HS_TRY(hs_numbering_open(&dump->pool, &dump->objects.numbering, input_size));
    return reserve_rows(tracker->store, input_size);
}

hs_status hs_dump_start_run(struct hs_dump *dump)
{
    struct hs_store *store = dump->tracker->store;
    struct hs_graph *graph = &store->graph;
    HS_TRY(HS_PUSH(&dump->pool, &dump->runs, graph->runs.count));
    dump->tracker->writing = dump;
    return HS_PUSH(&store->pool, &graph->runs,
                   (struct hs_object_run){hs_object_count(graph), dump->upid, dump->ts});
}

/* Adds rows for objects that have been mentioned but have not arrived. */
static hs_status add_rows(struct hs_dump *dump, uint32_t count)
{
    struct hs_pool *pool = &dump->tracker->store->pool;
    struct hs_graph *graph = &dump->tracker->store->graph;
    uint32_t first = hs_object_count(graph);
    uint64_t end = (uint64_t)first + count;
    if (dump->tracker->writing != dump)
        HS_TRY(hs_dump_start_run(dump));
    HS_TRY(HS_EXTEND(pool, &graph->first_references, end));
    HS_TRY(HS_EXTEND(pool, &graph->object_labels, end));
    HS_TRY(hs_ints_extend(pool, &graph->self_sizes, end));
    HS_TRY(HS_EXTEND(pool, &graph->object_classes, end));
    memset(graph->first_references.at + first, 0xff, count * sizeof *graph->first_references.at);
    memset(graph->object_classes.at + first, 0xff, count * sizeof *graph->object_classes.at);
    return HS_OK;
}

hs_status hs_dump_mention(struct hs_dump *dump, const uint64_t *ids, uint32_t count, uint32_t *objects)
{
    uint32_t first = hs_object_count(&dump->tracker->store->graph);
    uint32_t end = first;
    HS_TRY(hs_number_ids(&dump->pool, &dump->objects.numbering, ids, count, &end, objects));
    return end > first ? add_rows(dump, end - first) : HS_OK;
}

static hs_status type_of(struct hs_dump *dump, uint64_t id, struct hs_dump_type **type)
{
    uint32_t place = hs_id_map_get(&dump->type_places, id);
    if (place == HS_NONE) {
        place = dump->types.count;
        HS_TRY(
            HS_PUSH(&dump->pool, &dump->types, (struct hs_dump_type){.record.id = id, .class_row = HS_NONE}));
        HS_TRY(hs_id_map_put(&dump->pool, &dump->type_places, id, place));
    }
    *type = &dump->types.at[place];
    return HS_OK;
}

/* A field gets its row at its first mention, so its name may come before or after its uses. */
static hs_status field_of(struct hs_dump *dump, uint64_t id, uint32_t *field)
{
    *field = hs_id_map_get(&dump->fields, id);
    if (*field != HS_NONE)
        return HS_OK;
    struct hs_store *store = dump->tracker->store;
    *field = store->graph.fields.count;
    HS_TRY(HS_PUSH(&store->pool, &store->graph.fields, (struct hs_field){0}));
    return hs_id_map_put(&dump->pool, &dump->fields, id, *field);
}

static hs_status name_reference(struct hs_store *store, uint32_t reference, uint32_t field)
{
    HS_TRY(hs_marks_add(&store->pool, &store->graph.named, reference));
    return HS_PUSH(&store->pool, &store->graph.own_fields, field);
}

static hs_status name_internal_targets(struct hs_graph_tracker *tracker, struct hs_range references)
{
    struct hs_store *store = tracker->store;
    if (!tracker->internal_field) {
        struct hs_field field = {0};
        HS_TRY(hs_intern_text(store, "runtimeInternalObjects", &field.name));
        HS_TRY(HS_PUSH(&store->pool, &store->graph.fields, field));
        tracker->internal_field = store->graph.fields.count;
    }
    for (uint32_t reference = references.begin; reference < references.end; reference++)
        HS_TRY(name_reference(store, reference, tracker->internal_field - 1));
    return HS_OK;
}

/* For the few objects whose references bring names of their own. `first` is the list's first reference. */
static hs_status name_targets(struct hs_dump *dump, const struct hs_object_list *list, uint32_t first)
{
    for (uint32_t i = 0, next_field = 0; i < list->records.count;
         first += list->records.at[i++].target_count) {
        const struct hs_object_record *record = &list->records.at[i];
        const uint32_t end = first + record->target_count;
        const struct hs_range internal = {end - record->internal_count, end};
        for (uint32_t reference = first; record->has_field_ids && reference < internal.begin; reference++) {
            uint32_t field;
            HS_TRY(field_of(dump, list->field_ids.at[next_field++], &field));
            HS_TRY(name_reference(dump->tracker->store, reference, field));
        }
        if (record->internal_count)
            HS_TRY(name_internal_targets(dump->tracker, internal));
    }
    return HS_OK;
}

/* `rows` is by hs_object_list's `targets`. Whether an object has references is random, so nothing branches on
 * it. */
static hs_status add_references(struct hs_dump *dump, const struct hs_object_list *list, const uint32_t *rows)
{
    struct hs_pool *pool = &dump->tracker->store->pool;
    struct hs_graph *graph = &dump->tracker->store->graph;
    const uint32_t first = graph->targets.count;
    HS_TRY(HS_RESERVE(pool, &graph->targets, list->targets.count));
    HS_TRY(HS_RESERVE(pool, &graph->set_owners, list->records.count));
    HS_TRY(hs_bits_cover(pool, &graph->set_starts.bits, (uint64_t)first + list->targets.count + 1));
    for (uint32_t i = 0, count = list->targets.count; i < count; i++)
        graph->targets.at[first + i] = rows[list->targets.at[i]];

    uint32_t reference = first;
    uint32_t sets = graph->set_owners.count;
    uint32_t replaced = 0;
    uint32_t internal = 0;
    for (uint32_t i = 0, count = list->records.count; i < count; i++) {
        const struct hs_object_record record = list->records.at[i];
        __builtin_prefetch(&graph->first_references
                                .at[rows[list->records.at[HS_MIN(i + LOOK_AHEAD, count - 1)].mention + 1]]);
        const uint32_t object = rows[record.mention + 1];
        const uint32_t has_set = record.target_count != 0;
        const uint32_t old_set = graph->first_references.at[object];
        graph->first_references.at[object] = old_set ^ ((old_set ^ reference) & -has_set);
        graph->set_starts.bits.words.at[reference / 64] |= (uint64_t)has_set << reference % 64;
        graph->set_owners.at[sets] = object;
        sets += has_set;
        reference += record.target_count;
        replaced |= has_set & (old_set != HS_NONE);
        internal |= record.internal_count;
    }
    graph->targets.count = reference;
    graph->set_owners.count = sets;
    graph->has_replaced_sets |= replaced;
    HS_TRY(hs_marks_recount(pool, &graph->set_starts, first));
    return internal || list->field_ids.count ? name_targets(dump, list, first) : HS_OK;
}

static hs_status refresh_recent_type(struct hs_dump *dump, uint64_t id, uint32_t set_length,
                                     struct hs_recent_type *recent)
{
    struct hs_dump_type *type;
    HS_TRY(type_of(dump, id, &type));
    if (type->class_row == HS_NONE)
        HS_TRY(hs_add_class(dump->tracker->store, &type->class_row));
    type->longest_set = HS_MAX(type->longest_set, set_length);
    *recent = (struct hs_recent_type){id, type->class_row, type->longest_set + 1};
    return HS_OK;
}

static inline hs_status class_of(struct hs_dump *dump, const struct hs_object_record *record, uint32_t *class)
{
    struct hs_recent_type *recent = &dump->recent_types[record->type_id & dump->recent_type_mask];
    uint32_t set_length = record->has_field_ids ? 0 : record->target_count - record->internal_count;
    if (recent->id != record->type_id || set_length >= recent->set_bound)
        HS_TRY(refresh_recent_type(dump, record->type_id, set_length, recent));
    *class = recent->class_row;
    return HS_OK;
}

/* An object that was first mentioned long ago has its row far back. */
static HS_ALWAYS_INLINE void prefetch_object(const struct hs_dump *dump,
                                             const struct hs_object_record *record)
{
    const struct hs_graph *graph = &dump->tracker->store->graph;
    uint32_t object = hs_added_object(dump, record);
    __builtin_prefetch(&dump->recent_types[record->type_id & dump->recent_type_mask]);
    __builtin_prefetch(&graph->object_classes.at[object]);
    __builtin_prefetch(&graph->object_labels.at[object]);
    __builtin_prefetch(hs_ints_address(&graph->self_sizes, object));
}

/* Tells the pager that the next lists will be about like this one. Long columns have huge pages, which take
 * longer to get, so it is told earlier. */
static void expect_more_objects(struct hs_dump *dump, const struct hs_object_list *list)
{
    struct hs_pool *pool = &dump->tracker->store->pool;
    struct hs_graph *graph = &dump->tracker->store->graph;
    const size_t count = list->records.count;
    const size_t lists =
        HS_MIN(FEWEST_LISTS_AHEAD + hs_object_count(graph) / ROWS_PER_ROW_AHEAD / count, MOST_LISTS_AHEAD);
    HS_EXPECT(pool, &graph->targets, lists * list->targets.count);
    HS_EXPECT(pool, &graph->set_owners, lists * count);
    HS_EXPECT(pool, &graph->first_references, lists * count);
    HS_EXPECT(pool, &graph->object_classes, lists * count);
    HS_EXPECT(pool, &graph->object_labels, lists * count);
    hs_ints_expect(pool, &graph->self_sizes, lists * count);

    /* Objects that lie far apart are not being dumped in the order of their addresses. */
    const uint64_t last_id = list->mentions.at[HS_LAST(&list->records).mention];
    const uint64_t span = last_id - list->mentions.at[list->records.at[0].mention];
    if (span / count <= WIDEST_MEAN_SPACING)
        hs_numbering_expect(&dump->pool, &dump->objects.numbering, last_id, lists * span);
}

hs_status hs_dump_add_objects(struct hs_dump *dump, const struct hs_object_list *list)
{
    struct hs_graph_tracker *tracker = dump->tracker;
    struct hs_graph *graph = &tracker->store->graph;
    HS_TRY(HS_EXTEND(tracker->pool, &tracker->mentioned, (uint64_t)list->mentions.count + 1));
    uint32_t *rows = tracker->mentioned.at;
    rows[0] = HS_NONE;
    HS_TRY(hs_dump_mention(dump, list->mentions.at, list->mentions.count, rows + 1));
    for (uint32_t i = 0, count = list->records.count; i < count; i++) {
        prefetch_object(dump, &list->records.at[HS_MIN(i + LOOK_AHEAD, count - 1)]);
        const struct hs_object_record *record = &list->records.at[i];
        const uint32_t object = rows[record->mention + 1];
        HS_TRY(class_of(dump, record, &graph->object_classes.at[object]));
        graph->object_labels.at[object].heap_type = record->heap_type;
        HS_TRY(hs_ints_set(&tracker->store->pool, &graph->self_sizes, object, record->self_size));
    }
    HS_TRY(add_references(dump, list, rows));
    if (list->records.count >= WORTH_EXPECTING)
        expect_more_objects(dump, list);
    return HS_OK;
}

hs_status hs_dump_set_freed_size(struct hs_dump *dump, uint32_t object, int64_t size)
{
    HS_TRY(hs_map_put(&dump->pool, &dump->freed_places, object, dump->freed_sizes.count));
    return HS_PUSH(&dump->pool, &dump->freed_sizes, size);
}

hs_status hs_add_class(struct hs_store *store, uint32_t *row)
{
    *row = store->graph.classes.count;
    struct hs_class class = {.traits = HS_CLASS_UNDEFINED, .superclass = HS_NONE, .loader = HS_NONE};
    return HS_PUSH(&store->pool, &store->graph.classes, class);
}

hs_status hs_add_primitives(struct hs_store *store, uint32_t object, const struct hs_primitive *values,
                            uint32_t count)
{
    struct hs_graph *graph = &store->graph;
    uint32_t set = graph->primitives.count;
    HS_TRY(hs_name_java_types(&store->pool, &store->strings, &graph->values));
    HS_TRY(HS_APPEND(&store->pool, &graph->primitives, values, count));
    for (uint32_t row = set; row < graph->primitives.count; row++)
        graph->primitives.at[row].field_set = set;
    HS_TRY(hs_sparse_set(&store->pool, &graph->data_rows, object, graph->object_data.count));
    return HS_PUSH(&store->pool, &graph->object_data, (struct hs_object_data){.field_set = set});
}

hs_status hs_dump_add_type(struct hs_dump *dump, const struct hs_type_record *record,
                           const uint64_t *field_ids, uint32_t field_count)
{
    struct hs_dump_type *type;
    HS_TRY(type_of(dump, record->id, &type));
    type->record = *record;
    type->is_defined = true;
    type->field_ids.begin = dump->declared_fields.count;
    HS_TRY(HS_APPEND(&dump->pool, &dump->declared_fields, field_ids, field_count));
    type->field_ids.end = dump->declared_fields.count;
    return HS_OK;
}

hs_status hs_dump_name_field(struct hs_dump *dump, uint64_t id, struct hs_bytes type_name,
                             struct hs_bytes name)
{
    struct hs_store *store = dump->tracker->store;
    uint32_t row;
    HS_TRY(field_of(dump, id, &row));
    struct hs_field *field = &store->graph.fields.at[row];
    if (field->name)
        return HS_OK;
    HS_TRY(hs_intern_java_name(store, type_name, &field->type_name));
    return hs_intern_java_name(store, name, &field->name);
}

hs_status hs_dump_name_location(struct hs_dump *dump, uint64_t id, struct hs_bytes name)
{
    if (hs_id_map_get(&dump->locations, id) != HS_NONE)
        return HS_OK;
    hs_string location;
    HS_TRY(hs_intern(dump->tracker->store, name, &location));
    return hs_id_map_put(&dump->pool, &dump->locations, id, location);
}

hs_status hs_dump_add_roots(struct hs_dump *dump, uint8_t label, const uint64_t *ids, uint32_t count)
{
    HS_TRY(HS_APPEND(&dump->pool, &dump->root_ids, ids, count));
    return HS_PUSH(&dump->pool, &dump->root_groups, (struct hs_root_group){dump->root_ids.count, label});
}
