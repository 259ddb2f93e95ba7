#include "trackers/listed_dumps.h"

static hs_status widen_to_fit(struct hs_pool *pool, struct hs_ints *sizes, int64_t size)
{
    while (sizes->width < (size > INT32_MAX ? HS_INTS_64 : size > INT16_MAX ? HS_INTS_32 : HS_INTS_16))
        HS_TRY(hs_ints_widen(pool, sizes));
    return HS_OK;
}

hs_status hs_begin_list(struct hs_listed_dump *listed, struct hs_dump *dump, struct hs_record_run file,
                        struct hs_id_census census, int64_t expected_size)
{
    struct hs_pool *pool = &dump->tracker->store->pool;
    struct hs_graph *graph = &dump->tracker->store->graph;
    *listed = (struct hs_listed_dump){dump,
                                      file,
                                      census,
                                      hs_object_count(graph),
                                      graph->values.runs.count,
                                      .last_owner = HS_NONE,
                                      .moves = PTHREAD_RWLOCK_INITIALIZER};
    const uint64_t end = listed->first_object + census.count;
    if (end > HS_NUMBERING_LIMIT)
        return hs_fail(pool->env, HS_LIMIT, "more than %u objects", HS_NUMBERING_LIMIT);
    /* The small ones come first, because a job gets huge pages only once it is large. */
    hs_id_index_clear(&dump->pool, &dump->objects);
    HS_TRY(hs_id_index_open(&dump->pool, &dump->objects, census));
    HS_TRY(HS_RESERVE(pool, &graph->object_labels, census.count));
    HS_TRY(widen_to_fit(pool, &graph->self_sizes, expected_size));
    HS_TRY(hs_array_grow(pool, &graph->self_sizes.cells, (size_t)2 << graph->self_sizes.width, end));
    HS_TRY(HS_RESERVE(pool, &graph->object_classes, census.count));
    HS_TRY(HS_RESERVE(pool, &graph->first_references, census.count));
    HS_TRY(HS_RESERVE(pool, &graph->values.offsets, census.count));
    return hs_bits_cover(pool, &graph->values.has_data.bits, end);
}

static void set_object_count(struct hs_graph *graph, uint32_t count)
{
    graph->values.offsets.count += count - hs_object_count(graph);
    graph->object_classes.count = graph->first_references.count = graph->object_labels.count =
        graph->self_sizes.cells.count = count;
}

hs_status hs_place_objects(struct hs_listed_dump *listed, struct hs_object_batch *batch)
{
    struct hs_pool *pool = &listed->dump->tracker->store->pool;
    struct hs_graph *graph = &listed->dump->tracker->store->graph;
    struct hs_values *values = &graph->values;
    batch->first_object = hs_object_count(graph);
    batch->first_offset = values->offsets.count;
    if (!batch->count)
        return HS_OK;
    if (batch->first_object == listed->first_object)
        HS_TRY(hs_dump_start_run(listed->dump));
    if (batch->first_object == listed->first_object ||
        batch->objects[batch->count - 1].offset - HS_LAST(&values->runs).base > UINT32_MAX) {
        struct hs_record_run run = listed->file;
        run.first_object = batch->first_object;
        run.first_offset = batch->first_offset;
        run.base = batch->objects[0].offset;
        HS_TRY(HS_PUSH(pool, &values->runs, run));
    }
    batch->base = HS_LAST(&values->runs).base;
    if (batch->largest_size > (graph->self_sizes.width == HS_INTS_16 ? INT16_MAX : INT32_MAX)) {
        pthread_rwlock_wrlock(&listed->moves);
        hs_status status = widen_to_fit(pool, &graph->self_sizes, batch->largest_size);
        pthread_rwlock_unlock(&listed->moves);
        HS_TRY(status);
    }
    set_object_count(graph, batch->first_object + batch->count);
    return HS_OK;
}

static void write_columns(struct hs_graph *graph, const struct hs_object_batch *batch)
{
    uint32_t *classes = graph->object_classes.at + batch->first_object;
    uint32_t *offsets = graph->values.offsets.at + batch->first_offset;
    struct hs_ints sizes = {.cells.at = graph->self_sizes.cells.at, .width = graph->self_sizes.width};
    const struct hs_listed_object *objects = batch->objects;
    const uint64_t base = batch->base;
    uint64_t has_data = 0;
    for (uint32_t i = 0, count = batch->count, row = batch->first_object; i < count; i++, row++) {
        classes[i] = objects[i].class;
        offsets[i] = (uint32_t)(objects[i].offset - base);
        hs_ints_try_set(&sizes, row, objects[i].self_size);
        has_data |= (uint64_t)objects[i].has_data << row % 64;
        if (row % 64 == 63 || i + 1 == count) { /* Batches share the words at their ends. */
            __atomic_fetch_or(&graph->values.has_data.bits.words.at[row / 64], has_data, __ATOMIC_RELAXED);
            has_data = 0;
        }
    }
}

hs_status hs_write_objects(struct hs_listed_dump *listed, const struct hs_object_batch *batch,
                           struct hs_pool *scratch)
{
    struct hs_graph *graph = &listed->dump->tracker->store->graph;
    pthread_rwlock_rdlock(&listed->moves);
    write_columns(graph, batch);
    pthread_rwlock_unlock(&listed->moves);
    memset(graph->first_references.at + batch->first_object, 0xff, batch->count * sizeof(uint32_t));
    struct hs_object_labels *labels = graph->object_labels.at + batch->first_object;
    for (uint32_t i = 0, object = 0; i < batch->heaps.count; i++) {
        const uint32_t end = i + 1 < batch->heaps.count ? batch->heaps.at[i + 1].first_object : batch->count;
        const struct hs_object_labels label = {.heap_type = batch->heaps.at[i].heap_type};
        for (; object < end; object++)
            labels[object] = label;
    }
    return hs_id_index_add(scratch, &listed->dump->objects, batch->ids, batch->count, batch->first_object);
}

/* The rows that share an id with others. */
struct repeated {
    struct hs_bits rows;     /* From the dump's first on. */
    struct hs_map last_rows; /* By the first row with the id. */
};

static hs_status group_repeats(const struct hs_listed_dump *listed, struct hs_pool *pool,
                               const hs_id_repeats *repeats, struct repeated *repeated)
{
    struct hs_map firsts = {0}; /* By the row in the index. */
    for (uint32_t i = 0; i < repeats->count; i++) {
        const struct hs_id_repeat repeat = repeats->at[i];
        const uint32_t known = hs_map_get(&firsts, repeat.indexed);
        HS_TRY(
            hs_map_put(pool, &firsts, repeat.indexed, HS_MIN(known, HS_MIN(repeat.indexed, repeat.other))));
        HS_TRY(hs_bits_add(pool, &repeated->rows, repeat.indexed - listed->first_object));
        HS_TRY(hs_bits_add(pool, &repeated->rows, repeat.other - listed->first_object));
    }
    for (uint32_t i = 0; i < repeats->count; i++) {
        const struct hs_id_repeat repeat = repeats->at[i];
        const uint32_t first = hs_map_get(&firsts, repeat.indexed);
        const uint32_t known = hs_map_get(&repeated->last_rows, first);
        const uint32_t last = HS_MAX(repeat.indexed, repeat.other);
        HS_TRY(hs_map_put(pool, &repeated->last_rows, first, known == HS_NONE ? last : HS_MAX(known, last)));
    }
    return HS_OK;
}

static void copy_object(struct hs_graph *graph, uint32_t from, uint32_t to)
{
    graph->object_classes.at[to] = graph->object_classes.at[from];
    graph->object_labels.at[to] = graph->object_labels.at[from];
    hs_ints_try_set(&graph->self_sizes, to, hs_ints_get(&graph->self_sizes, from));
    if (hs_bits_has(&graph->values.has_data.bits, from))
        hs_bits_set(&graph->values.has_data.bits, to);
    else
        hs_bits_clear(&graph->values.has_data.bits, to);
}

/* Closes up the rows of one run of records. `kept` is the next row to fill. */
static hs_status merge_run(const struct hs_listed_dump *listed, const struct repeated *repeated,
                           uint32_t place, uint32_t *kept)
{
    struct hs_store *store = listed->dump->tracker->store;
    struct hs_values *values = &store->graph.values;
    const struct hs_record_run *run = &values->runs.at[place];
    const uint32_t end =
        run == &HS_LAST(&values->runs) ? hs_object_count(&store->graph) : run[1].first_object;
    uint32_t *offsets = values->offsets.at + values->runs.at[listed->first_run].first_offset;
    for (uint32_t row = run->first_object; row < end; row++) {
        HS_TRY(hs_check_cancelled_at(store->pool.env, row));
        uint32_t source = row;
        if (hs_bits_has(&repeated->rows, row - listed->first_object)) {
            source = hs_map_get(&repeated->last_rows, row);
            if (source == HS_NONE)
                continue;
            const uint64_t offset =
                HS_RUN_OF(&values->runs, source)->base + offsets[source - listed->first_object];
            HS_TRY(hs_sparse_set(&store->pool, &values->moved, *kept, (int64_t)offset));
        }
        offsets[*kept - listed->first_object] = offsets[row - listed->first_object];
        copy_object(&store->graph, source, (*kept)++);
    }
    return HS_OK;
}

static hs_status merge_repeats(const struct hs_listed_dump *listed, struct hs_pool *scratch,
                               const hs_id_repeats *repeats)
{
    struct hs_graph *graph = &listed->dump->tracker->store->graph;
    struct hs_values *values = &graph->values;
    struct repeated repeated = {0};
    HS_TRY(group_repeats(listed, scratch, repeats, &repeated));
    HS_ARRAY(struct hs_record_run) runs = {0};
    uint32_t kept = listed->first_object;
    for (uint32_t place = listed->first_run; place < values->runs.count; place++) {
        struct hs_record_run run = values->runs.at[place];
        run.first_offset -= run.first_object - kept;
        run.first_object = kept;
        HS_TRY(merge_run(listed, &repeated, place, &kept));
        if (kept > run.first_object)
            HS_TRY(HS_PUSH(scratch, &runs, run));
    }
    for (uint32_t row = kept; row < hs_object_count(graph); row++)
        hs_bits_clear(&values->has_data.bits, row);
    set_object_count(graph, kept);
    values->runs.count = listed->first_run;
    return HS_APPEND(&listed->dump->tracker->store->pool, &values->runs, runs.at, runs.count);
}

hs_status hs_end_list(struct hs_listed_dump *listed, bool *must_index)
{
    struct hs_dump *dump = listed->dump;
    struct hs_store *store = dump->tracker->store;
    hs_id_repeats repeats = {0};
    HS_TRY(hs_id_index_seal(&dump->pool, &dump->objects, &repeats));
    *must_index = repeats.count;
    if (repeats.count) {
        hs_id_index_clear(&dump->pool, &dump->objects);
        struct hs_pool scratch = hs_pool_new(dump->pool.env);
        hs_status status = merge_repeats(listed, &scratch, &repeats);
        hs_pool_clear(&scratch);
        hs_free(&dump->pool, repeats.at);
        HS_TRY(status);
        HS_TRY(hs_id_index_open(&dump->pool, &dump->objects, listed->census));
    }
    /* Marks end with a word that has one. */
    struct hs_marks *has_data = &store->graph.values.has_data;
    while (has_data->bits.words.count && !HS_LAST(&has_data->bits.words))
        has_data->bits.words.count--;
    return hs_marks_recount(&store->pool, has_data, listed->first_object);
}
