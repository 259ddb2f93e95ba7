/* The second pass: a row for each object, and the roots. Nearly every object is like an earlier one of its
 * type, and workers list those side by side. All other records wait for their span's turn, and go to
 * objects.c. */
#include "importers/hprof/objects.h"

enum { RECENT_TYPES = 1024 };

/* What is the same for all usual objects of a type, once the first has been listed. */
struct pattern {
    uint64_t class_id;
    uint32_t class;
    uint32_t length; /* Of an instance's fields. */
    uint16_t size;   /* Of an instance, or of an array without its elements. */
    uint8_t tag;
    bool has_data;
};

struct shared_pattern {
    struct pattern pattern;
    atomic_bool is_set;
};

struct pass {
    struct hs_listing listing;
    struct shared_pattern *patterns; /* By type, for those in `type_places`. */
    uint32_t pattern_count, most_objects;
    struct shared_pattern array_patterns[HS_JAVA_TYPE_END];
};

struct waiting_record {
    struct hs_heap_record record;
    uint32_t object; /* Its place in the batch, or that of the next object. */
    uint8_t start[HS_LONGEST_PLAIN_RECORD];
};

struct lister {
    const struct pass *pass;
    struct hs_pool *pool;
    struct hs_window window;
    struct hs_jvm jvm;
    struct hs_object_batch batch;
    HS_ARRAY(struct waiting_record) waiting;
    uint32_t instances, object_arrays, primitive_arrays, stripped_arrays;
    struct pattern recent[RECENT_TYPES]; /* By a hash of the class id. */
};

static const struct pattern *pattern_if_set(const struct shared_pattern *shared)
{
    return atomic_load_explicit(&shared->is_set, memory_order_acquire) ? &shared->pattern : NULL;
}

/* NULL unless there is one for this class and tag. */
static HS_ALWAYS_INLINE const struct pattern *pattern_of(struct lister *lister,
                                                         const struct hs_object_header *object)
{
    struct pattern *recent = &lister->recent[(object->class_id * 0x9e3779b97f4a7c15U >> 32) % RECENT_TYPES];
    if (HS_LIKELY(recent->class_id == object->class_id && recent->tag == object->tag))
        return recent;
    const uint32_t type = hs_map_get(&lister->pass->listing.dump->type_places, object->class_id);
    const struct pattern *pattern = type == HS_NONE ? NULL : pattern_if_set(&lister->pass->patterns[type]);
    if (!pattern || pattern->tag != object->tag)
        return NULL;
    *recent = *pattern;
    return recent;
}

/* False if the object is not a usual one. */
static HS_ALWAYS_INLINE bool list_usual(struct lister *lister, const struct hs_heap_record *record,
                                        struct hs_listed_object *out)
{
    const struct hs_object_header *object = &record->header;
    if (HS_LIKELY(object->tag == HS_HPROF_INSTANCE)) {
        lister->instances++;
        const struct pattern *pattern = pattern_of(lister, object);
        if (!HS_LIKELY(pattern && pattern->length == object->length))
            return false;
        *out = (struct hs_listed_object){record->offset, pattern->size, pattern->class, pattern->has_data};
        return true;
    }
    if (object->tag == HS_HPROF_CLASS)
        return false;
    const bool is_primitive = object->tag != HS_HPROF_OBJECT_ARRAY;
    ++*(is_primitive ? &lister->primitive_arrays : &lister->object_arrays);
    const struct pattern *pattern = is_primitive
                                        ? pattern_if_set(&lister->pass->array_patterns[object->element_type])
                                        : pattern_of(lister, object);
    if (!pattern)
        return false;
    const int64_t size = hs_array_size_from(&lister->jvm, pattern->size, object);
    const bool may_be_filler = is_primitive && (object->id + (uint64_t)size) % HS_SMALLEST_G1_REGION == 0;
    if (size > INT16_MAX || may_be_filler)
        return false;
    const bool has_data = is_primitive && record->size > object->size;
    lister->stripped_arrays += is_primitive && !has_data && object->length;
    *out = (struct hs_listed_object){record->offset, size, pattern->class, has_data};
    return true;
}

static __attribute__((noinline)) hs_status put_off(struct lister *lister, struct hs_heap_record record,
                                                   uint32_t object)
{
    struct waiting_record waiting = {record, object};
    if (!hs_is_object_tag(record.header.tag))
        memcpy(waiting.start, hs_window_at(&lister->window, record.offset), sizeof waiting.start);
    return HS_PUSH(lister->pool, &lister->waiting, waiting);
}

static HS_ALWAYS_INLINE hs_status visit(void *context, const struct hs_heap_record *record, unsigned id_size)
{
    (void)id_size;
    struct lister *lister = context;
    const uint32_t object = lister->batch.count;
    if (HS_LIKELY(hs_is_object_tag(record->header.tag))) {
        lister->batch.count++;
        lister->batch.ids[object] = record->header.id;
        if (HS_LIKELY(list_usual(lister, record, &lister->batch.objects[object])))
            return HS_OK;
    }
    return put_off(lister, *record, object);
}

static hs_status make_lister(const struct pass *pass, struct hs_worker *worker)
{
    const struct hs_hprof_dump *dump = pass->listing.dump;
    struct lister *lister = worker->state = hs_alloc(&worker->pool, 1, sizeof *lister);
    if (!lister)
        return HS_NOMEM;
    lister->pass = pass;
    lister->pool = &worker->pool;
    lister->jvm = dump->jvm;
    lister->batch.objects = hs_realloc(lister->pool, NULL, pass->most_objects, sizeof *lister->batch.objects);
    lister->batch.ids = hs_realloc(lister->pool, NULL, pass->most_objects, sizeof *lister->batch.ids);
    if (!lister->batch.objects || !lister->batch.ids)
        return HS_NOMEM;
    return hs_window_open_beside(&lister->window, dump->window, lister->pool);
}

static hs_status read_span(void *context, uint32_t item, struct hs_worker *worker)
{
    const struct pass *pass = context;
    const struct hs_hprof_dump *dump = pass->listing.dump;
    if (!worker->state)
        HS_TRY(make_lister(pass, worker));
    struct lister *lister = worker->state;
    lister->batch.count = lister->batch.heaps.count = lister->waiting.count = 0;
    lister->batch.largest_size = 0;
    lister->instances = lister->object_arrays = lister->primitive_arrays = lister->stripped_arrays = 0;
    const struct hs_span *span = hs_span_at(dump, item);
    HS_TRY(hs_begin_reading(dump, &lister->window, span->begin, span->end));
    HS_TRY(hs_visit_span(dump, &lister->window, span, visit, lister));
    return HS_RESERVE(lister->pool, &lister->batch.heaps, lister->waiting.count + 1);
}

/* Lets workers list the objects that are like this one, which has just been listed. */
static void share_pattern(struct pass *pass, const struct hs_object_header *object)
{
    const struct hs_hprof_dump *dump = pass->listing.dump;
    const struct hs_listed_object *listed = &pass->listing.object;
    const uint32_t type = listed->class - dump->first_class;
    struct shared_pattern *shared = NULL;
    if (object->tag == HS_HPROF_PRIMITIVE_ARRAY || object->tag == HS_HPROF_ARRAY_WITHOUT_DATA)
        shared = dump->array_types[object->element_type] == type + 1
                     ? &pass->array_patterns[object->element_type]
                     : NULL;
    else if (type < pass->pattern_count &&
             (object->tag == HS_HPROF_OBJECT_ARRAY ||
              (object->tag == HS_HPROF_INSTANCE && dump->types.at[type].record &&
               object->length == dump->types.at[type].data_size)))
        shared = &pass->patterns[type];
    const uint64_t size =
        object->tag == HS_HPROF_INSTANCE ? (uint64_t)listed->self_size : hs_array_start(dump, type);
    if (!shared || pattern_if_set(shared) || size > INT16_MAX)
        return;
    shared->pattern = (struct pattern){object->class_id, listed->class, object->length,
                                       (uint16_t)size,   object->tag,   listed->has_data};
    atomic_store_explicit(&shared->is_set, true, memory_order_release);
}

static void remove_dropped(struct hs_object_batch *batch)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->objects[kept] = batch->objects[i];
        batch->ids[kept] = batch->ids[i];
        kept += batch->objects[i].class != HS_NONE;
    }
    batch->count = kept;
}

static hs_status place_span(void *context, uint32_t item, void *state)
{
    (void)item;
    struct pass *pass = context;
    struct hs_listing *listing = &pass->listing;
    struct hs_hprof_dump *dump = listing->dump;
    struct lister *lister = state;
    struct hs_object_batch *batch = &lister->batch;
    batch->heaps.at[batch->heaps.count++] = (struct hs_heap_change){0, listing->heap_type};
    uint32_t dropped = 0;
    for (uint32_t i = 0; i < lister->waiting.count; i++) {
        const struct waiting_record *waiting = &lister->waiting.at[i];
        HS_TRY(hs_list_record(listing, &waiting->record, waiting->start));
        if (listing->heap_type != HS_LAST(&batch->heaps).heap_type)
            batch->heaps.at[batch->heaps.count++] =
                (struct hs_heap_change){waiting->object - dropped, listing->heap_type};
        if (!hs_is_object_tag(waiting->record.header.tag))
            continue;
        batch->objects[waiting->object] = listing->object;
        if (listing->object.class == HS_NONE) {
            dropped++;
            continue;
        }
        batch->largest_size = HS_MAX(batch->largest_size, listing->object.self_size);
        share_pattern(pass, &waiting->record.header);
    }
    if (dropped)
        remove_dropped(batch);
    *hs_stat(dump->store, HS_STAT_HPROF_INSTANCE_COUNTER) += lister->instances;
    *hs_stat(dump->store, HS_STAT_HPROF_OBJECT_ARRAY_COUNTER) += lister->object_arrays;
    *hs_stat(dump->store, HS_STAT_HPROF_PRIMITIVE_ARRAY_COUNTER) += lister->primitive_arrays;
    dump->stripped_arrays += lister->stripped_arrays;
    return hs_place_objects(&dump->listed, batch);
}

static hs_status write_span(void *context, uint32_t item, struct hs_worker *worker)
{
    (void)item;
    const struct pass *pass = context;
    const struct lister *lister = worker->state;
    return hs_write_objects(&pass->listing.dump->listed, &lister->batch, &worker->pool);
}

static hs_status list_all(struct hs_hprof_dump *dump, struct hs_pool *scratch, bool *must_index)
{
    const struct hs_tally *tally = &dump->surveyed->tally;
    struct pass pass = {.listing.dump = dump, .pattern_count = dump->types.count};
    pass.patterns = hs_alloc(scratch, pass.pattern_count, sizeof *pass.patterns);
    if (!pass.patterns)
        return HS_NOMEM;
    for (uint32_t i = 0; i < hs_span_count(dump); i++)
        pass.most_objects = HS_MAX(pass.most_objects, hs_span_at(dump, i)->object_count);
    HS_TRY(hs_heap_label(&dump->trackers->graphs, "", 0, &pass.listing.heap_type));
    /* A reference may take half as much in the heap as in its record. */
    HS_TRY(hs_begin_list(&dump->listed, dump->tracked, dump->file, hs_census_of(tally),
                         (int64_t)tally->longest_record / 2));
    HS_TRY(hs_parallel_in_order(scratch, hs_span_count(dump),
                                (struct hs_stages){read_span, place_span, write_span}, &pass));
    hs_end_pass(dump);
    return hs_end_list(&dump->listed, must_index);
}

hs_status hs_list_objects(struct hs_hprof_dump *dump)
{
    dump->first_object = hs_object_count(&dump->store->graph);
    dump->is_listing = true;
    struct hs_pool scratch = hs_pool_new(dump->pool->env);
    bool must_index = false;
    hs_status status = list_all(dump, &scratch, &must_index);
    hs_pool_clear(&scratch);
    return status == HS_OK && must_index ? hs_index_ids(dump) : status;
}
