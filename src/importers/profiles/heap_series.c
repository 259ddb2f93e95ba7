#include "importers/profiles/heap_series.h"

/* A stack's totals in two profiles. */
struct change {
    struct hs_stack_amounts before, after;
};

struct changes {
    struct hs_id_map places; /* By callsite. */
    HS_ARRAY(struct change) list;
};

static struct hs_amount difference(struct hs_amount a, struct hs_amount b)
{
    return (struct hs_amount){hs_wrapping_subtract(a.count, b.count), hs_wrapping_subtract(a.bytes, b.bytes)};
}

static void add_amount(struct hs_amount *sum, struct hs_amount amount)
{
    hs_accumulate(&sum->count, amount.count);
    hs_accumulate(&sum->bytes, amount.bytes);
}

static hs_status write_change(struct hs_store *store, uint32_t dump, const struct change *change,
                              bool are_rough)
{
    const struct hs_profile_dump *row = &store->heap_profiles.dumps.at[dump];
    uint32_t callsite = change->after.callsite;
    /* A profile with a duration counts only what was allocated in it. */
    struct hs_amount allocated = difference(change->after.allocated, change->before.allocated);
    if (are_rough)
        allocated = (struct hs_amount){HS_MAX(allocated.count, 0), HS_MAX(allocated.bytes, 0)};
    if (row->start_ts < row->ts || allocated.count < 0 || allocated.bytes < 0)
        allocated = change->after.allocated;
    HS_TRY(hs_add_allocation(store, dump, callsite, allocated.count, allocated.bytes));
    if (row->lacks_frees)
        return HS_OK;
    struct hs_amount rest = difference(difference(change->after.live, change->before.live), allocated);
    return hs_add_allocation(store, dump, callsite, rest.count, rest.bytes);
}

static hs_status sum_by_stack(struct hs_pool *pool, const hs_stack_amounts_array *samples, bool is_after,
                              struct changes *changes)
{
    for (uint32_t i = 0; i < samples->count; i++) {
        const struct hs_stack_amounts *sample = &samples->at[i];
        uint32_t place = hs_id_map_get(&changes->places, sample->callsite);
        if (place == HS_NONE) {
            place = changes->list.count;
            HS_TRY(HS_PUSH(pool, &changes->list, (struct change){.after.callsite = sample->callsite}));
            HS_TRY(hs_id_map_put(pool, &changes->places, sample->callsite, place));
        }
        struct change *change = &changes->list.at[place];
        struct hs_stack_amounts *sum = is_after ? &change->after : &change->before;
        add_amount(&sum->allocated, sample->allocated);
        add_amount(&sum->live, sample->live);
    }
    return HS_OK;
}

hs_status hs_write_changes(struct hs_store *store, struct hs_pool *pool, const hs_stack_amounts_array *before,
                           const hs_stack_amounts_array *after, uint32_t dump, bool are_rough)
{
    struct changes changes = {0};
    HS_TRY(sum_by_stack(pool, after, true, &changes));
    HS_TRY(sum_by_stack(pool, before, false, &changes));
    for (uint32_t i = 0; i < changes.list.count; i++)
        HS_TRY(write_change(store, dump, &changes.list.at[i], are_rough));
    hs_id_map_clear(pool, &changes.places);
    hs_free(pool, changes.list.at);
    return HS_OK;
}

hs_status hs_end_series_dump(struct hs_trackers *trackers, struct hs_pool *pool,
                             struct hs_heap_series *series, struct hs_profile_dump dump)
{
    struct hs_store *store = trackers->store;
    if (series->dump_count && dump.ts <= series->last_ts) { /* Dumps are told apart by their times. */
        int64_t duration = dump.ts - dump.start_ts;
        if (series->last_ts == INT64_MAX)
            return hs_fail(pool->env, HS_FORMAT, "the times of the profiles in the file are out of range");
        dump.ts = series->last_ts + 1;
        dump.start_ts = dump.ts - duration;
    }
    uint32_t row;
    HS_TRY(hs_intern_text(store, series->name, &dump.heap_name));
    HS_TRY(hs_track_profile_dump(&trackers->heap_profiles, dump, &row));
    if (series->dump_count)
        HS_TRY(hs_write_changes(store, pool, &series->last, &series->next, row, false));
    else
        for (uint32_t i = 0; i < series->next.count; i++)
            HS_TRY(write_change(store, row, &(struct change){.after = series->next.at[i]}, false));

    hs_free(pool, series->last.at);
    *series = (struct hs_heap_series){series->name, series->dump_count + 1, dump.ts, series->next};
    return HS_OK;
}
