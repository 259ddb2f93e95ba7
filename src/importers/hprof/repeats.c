/* An id can have only one object or name, so of several records for it all but one are dropped. Some
 * producers write a record twice, which loses nothing. */
#include "base/file.h"
#include "importers/hprof/state.h"

enum { SERIAL_SIZE = 4, COMPARED_AT_ONCE = 4096 };

static hs_status report(const struct hs_hprof_dump *dump, uint64_t offset)
{
    hs_count(dump->store, HS_STAT_HPROF_REPEATED_IDS);
    return hs_warn(dump->store, HS_STAT_HPROF_REPEATED_IDS,
                   hs_integer((int64_t)(offset - dump->section->input_start)),
                   "this record has the id of a different one, and was skipped");
}

/* A record says how long it is, so one that starts with all of another is equal to it. The serial number of
 * the allocating stack, which follows the id, is not imported. The window stays with the dropped record. */
static hs_status compare(const struct hs_hprof_dump *dump, const struct hs_heap_record *dropped,
                         uint64_t kept, bool *is_equal)
{
    struct hs_window *window = dump->window;
    *is_equal = dropped->size <= window->end - kept;
    for (uint64_t done = 0; *is_equal && done < dropped->size; done += COMPARED_AT_ONCE) {
        uint8_t ours[COMPARED_AT_ONCE];
        uint8_t theirs[COMPARED_AT_ONCE];
        size_t size = (size_t)HS_MIN(dropped->size - done, COMPARED_AT_ONCE);
        hs_window_copy(window, dropped->offset + done, ours, size);
        HS_TRY(hs_read_status(window->env, hs_read_at(window->fd, kept + done, theirs, size)));
        if (!done)
            memcpy(theirs + 1 + dump->id_size, ours + 1 + dump->id_size, SERIAL_SIZE);
        *is_equal = memcmp(ours, theirs, size) == 0;
    }
    return window->failure;
}

static hs_status visit(void *context, const struct hs_heap_record *record, unsigned id_size)
{
    (void)id_size;
    const struct hs_hprof_dump *dump = context;
    const struct hs_values *values = &dump->store->graph.values;
    uint32_t object = hs_is_object_tag(record->header.tag)
                          ? hs_row_of_id(&dump->tracked->objects, record->header.id)
                          : HS_NONE;
    if (object == HS_NONE)
        return HS_OK;
    uint64_t kept = hs_record_offset(values, HS_RUN_OF(&values->runs, object), object);
    bool is_equal = true;
    if (kept != record->offset)
        HS_TRY(compare(dump, record, kept, &is_equal));
    return is_equal ? HS_OK : report(dump, record->offset);
}

static struct hs_bytes name_at(const struct hs_section *section, enum hs_definition_kind kind, uint32_t place)
{
    struct hs_bytes body = section->definitions[kind].list.at[place].body;
    return kind == HS_STRINGS ? body : hs_string_at(section, body.data);
}

/* Only names on the same side of the dump compete: a later dump may give an id a new one. */
static hs_status report_names(const struct hs_hprof_dump *dump, enum hs_definition_kind kind)
{
    const struct hs_section *section = dump->section;
    const struct hs_definitions *all = &section->definitions[kind];
    if (all->places.count == all->list.count)
        return HS_OK;
    const uint32_t end = dump->surveyed == &HS_LAST(&section->dumps) ? all->list.count : all->passed;
    for (uint32_t place = all->earlier; place < end; place++) {
        uint32_t kept = hs_map_get(&all->places, all->list.at[place].id);
        if (kept != place && (kept < all->passed) == (place < all->passed) &&
            !hs_equal(name_at(section, kind, kept), name_at(section, kind, place)))
            HS_TRY(report(dump, all->list.at[place].offset));
    }
    return HS_OK;
}

hs_status hs_report_repeats(struct hs_hprof_dump *dump)
{
    HS_TRY(report_names(dump, HS_STRINGS));
    HS_TRY(report_names(dump, HS_CLASSES));
    for (uint32_t i = 0; i < hs_span_count(dump) && !hs_has_row_for_each_record(dump); i++)
        HS_TRY(hs_visit_span(dump, dump->window, hs_span_at(dump, i), visit, dump));
    return HS_OK;
}

struct indexing {
    struct hs_window window;
    uint64_t ids[HS_CHUNK_ROWS];
};

/* Each id is read from its first record, since those follow file order. */
static hs_status index_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    const struct hs_hprof_dump *dump = context;
    const struct hs_values *values = &dump->store->graph.values;
    if (!worker->state) {
        worker->state = hs_realloc(&worker->pool, NULL, 1, sizeof(struct indexing));
        if (!worker->state)
            return HS_NOMEM;
        HS_TRY(
            hs_window_open_beside(&((struct indexing *)worker->state)->window, dump->window, &worker->pool));
    }
    struct indexing *indexing = worker->state;
    const struct hs_range rows =
        hs_chunk_rows(chunk, hs_object_count(&dump->store->graph) - dump->first_object);
    const uint32_t first = dump->first_object + rows.begin;
    for (uint32_t i = 0; i < rows.end - rows.begin; i++) {
        const struct hs_record_run *run = HS_RUN_OF(&values->runs, first + i);
        const uint64_t offset =
            run->base + values->offsets.at[run->first_offset + (first + i - run->first_object)];
        indexing->ids[i] = hs_load_big_endian(hs_window_at(&indexing->window, offset + 1), dump->id_size);
    }
    HS_TRY(indexing->window.failure);
    return hs_id_index_add(&worker->pool, &dump->tracked->objects, indexing->ids, rows.end - rows.begin,
                           first);
}

hs_status hs_index_ids(struct hs_hprof_dump *dump)
{
    struct hs_pool scratch = hs_pool_new(dump->pool->env);
    hs_id_repeats repeats = {0};
    const uint32_t count = hs_object_count(&dump->store->graph) - dump->first_object;
    hs_status status = hs_parallel_for(&scratch, hs_chunk_count(count), index_chunk, dump);
    if (status == HS_OK)
        status = hs_id_index_seal(dump->pool, &dump->tracked->objects, &repeats);
    hs_pool_clear(&scratch);
    return status == HS_OK && repeats.count ? hs_file_has_changed(dump->pool->env) : status;
}
