#include "trackers/heap_profiles.h"

#include "trackers/stacks.h"

struct hs_last_totals {
    struct hs_totals totals;
    uint32_t callsite, epoch;
    uint32_t dump_count; /* The history's, when the stack was last listed. */
    bool is_at_peak;
};

hs_status hs_track_profile_dump(struct hs_heap_profile_tracker *tracker, struct hs_profile_dump dump,
                                uint32_t *row)
{
    struct hs_store *store = tracker->store;
    uint32_t *known;
    HS_TRY(hs_dict_slot(tracker->pool, &tracker->dumps, HS_KEY(dump.upid, dump.heap_name, dump.ts), &known));
    if (*known == HS_NONE) {
        dump.heap = dump.heap_name;
        if (!dump.heap)
            HS_TRY(hs_intern_text(store, "unknown", &dump.heap));
        /* ART samples Java allocations and does not follow them to their collection. */
        dump.lacks_frees |= hs_equal(hs_string_bytes(store, dump.heap), hs_text("com.android.art"));
        *known = store->heap_profiles.dumps.count;
        HS_TRY(HS_PUSH(&store->pool, &store->heap_profiles.dumps, dump));
    }
    *row = *known;
    struct hs_profile_dump *stored = &store->heap_profiles.dumps.at[*row];
    stored->from_startup |= dump.from_startup;
    if (!stored->interval.present)
        stored->interval = dump.interval;
    if (!stored->requested_interval.present)
        stored->requested_interval = dump.requested_interval;
    return HS_OK;
}

hs_status hs_heap_history(struct hs_heap_profile_tracker *tracker, uint32_t profiler, uint32_t dump,
                          struct hs_heap_history **history)
{
    const struct hs_profile_dump *row = &tracker->store->heap_profiles.dumps.at[dump];
    uint32_t *place;
    HS_TRY(hs_dict_slot(tracker->pool, &tracker->history_places, HS_KEY(profiler, row->upid, row->heap),
                        &place));
    if (*place == HS_NONE) {
        *place = tracker->histories.count;
        HS_TRY(HS_PUSH(tracker->pool, &tracker->histories,
                       (struct hs_heap_history){.dump = HS_NONE, .never_frees = row->lacks_frees}));
    }
    *history = &tracker->histories.at[*place];
    (*history)->dump_count += (*history)->dump != dump;
    (*history)->dump = dump;
    return HS_OK;
}

hs_status hs_add_allocation(struct hs_store *store, uint32_t dump, uint32_t callsite, int64_t count,
                            int64_t size)
{
    struct hs_heap_profiles *profiles = &store->heap_profiles;
    if (!count && !size)
        return HS_OK;
    if (!profiles->runs.count || HS_LAST(&profiles->runs).dump != dump)
        HS_TRY(HS_PUSH(&store->pool, &profiles->runs,
                       (struct hs_allocation_run){profiles->callsites.count, dump}));
    HS_TRY(HS_PUSH(&store->pool, &profiles->callsites, callsite));
    HS_TRY(hs_ints_push(&store->pool, &profiles->counts, count));
    return hs_ints_push(&store->pool, &profiles->sizes, size);
}

/* False if some total fell. */
static bool rise(const struct hs_totals *from, const struct hs_totals *to, struct hs_totals *change)
{
    change->allocated_count = hs_wrapping_subtract(to->allocated_count, from->allocated_count);
    change->allocated_bytes = hs_wrapping_subtract(to->allocated_bytes, from->allocated_bytes);
    change->freed_count = hs_wrapping_subtract(to->freed_count, from->freed_count);
    change->freed_bytes = hs_wrapping_subtract(to->freed_bytes, from->freed_bytes);
    return (change->allocated_count | change->allocated_bytes | change->freed_count | change->freed_bytes) >=
           0;
}

static hs_status find_last(struct hs_heap_profile_tracker *tracker, struct hs_heap_history *history,
                           const struct hs_heap_sample *sample, struct hs_last_totals **last)
{
    uint32_t place = hs_id_map_get(&history->places, sample->stack_id);
    if (place == HS_NONE) {
        place = history->last.count;
        HS_TRY(HS_PUSH(tracker->pool, &history->last,
                       (struct hs_last_totals){.callsite = sample->callsite, .epoch = sample->epoch}));
        HS_TRY(hs_id_map_put(tracker->pool, &history->places, sample->stack_id, place));
    }
    *last = &history->last.at[place];
    return HS_OK;
}

/* heapprofd forgets the totals of a stack that has freed everything and then stays idle for a dump. The id
 * lives on if another stack, heap or process needs it, and may come back with totals that count from 0. */
static bool has_begun_again(const struct hs_heap_history *history, const struct hs_last_totals *last,
                            const struct hs_totals *totals)
{
    struct hs_totals change;
    if (last->totals.allocated_bytes != last->totals.freed_bytes)
        return false;
    return (history->lists_all_stacks && history->dump_count - last->dump_count > 1) ||
           (!rise(&last->totals, totals, &change) && rise(&(struct hs_totals){0}, totals, &change));
}

hs_status hs_track_heap_sample(struct hs_heap_profile_tracker *tracker, struct hs_heap_history *history,
                               uint32_t dump, const struct hs_heap_sample *sample)
{
    struct hs_store *store = tracker->store;
    struct hs_last_totals *last;
    struct hs_totals change;
    HS_TRY(find_last(tracker, history, sample, &last));
    if (has_begun_again(history, last, &sample->totals))
        last->totals = (struct hs_totals){0};
    last->dump_count = history->dump_count;
    if (last->epoch != sample->epoch || last->callsite != sample->callsite) {
        /* The id was defined again. The same stack with totals no lower goes on; anything else is new. */
        if (!rise(&last->totals, &sample->totals, &change) ||
            !hs_same_stack(&store->stacks, last->callsite, sample->callsite))
            last->totals = (struct hs_totals){0};
        last->callsite = sample->callsite;
        last->epoch = sample->epoch;
    }
    if (!rise(&last->totals, &sample->totals, &change))
        return hs_stat_add_at(store, HS_STAT_HEAPPROFD_MALFORMED_PACKET,
                              store->heap_profiles.dumps.at[dump].upid, 1);

    last->totals = sample->totals;
    HS_TRY(hs_add_allocation(store, dump, sample->callsite, change.allocated_count, change.allocated_bytes));
    if (history->never_frees)
        return HS_OK;
    return hs_add_allocation(store, dump, sample->callsite, -change.freed_count, -change.freed_bytes);
}

static hs_status set_peak(struct hs_store *store, uint32_t dump, struct hs_last_totals *last,
                          struct hs_totals totals)
{
    struct hs_totals change;
    rise(&last->totals, &totals, &change);
    last->totals = totals;
    return hs_add_allocation(store, dump, last->callsite, change.allocated_count, change.allocated_bytes);
}

hs_status hs_track_peak_sample(struct hs_heap_profile_tracker *tracker, struct hs_heap_history *history,
                               uint32_t dump, const struct hs_heap_sample *sample)
{
    struct hs_store *store = tracker->store;
    struct hs_last_totals *last;
    HS_TRY(find_last(tracker, history, sample, &last));
    if (!hs_same_stack(&store->stacks, last->callsite, sample->callsite)) {
        HS_TRY(set_peak(store, dump, last, (struct hs_totals){0}));
        last->callsite = sample->callsite;
    }
    if (!last->is_at_peak)
        HS_TRY(HS_PUSH(tracker->pool, &history->at_peak, (uint32_t)(last - history->last.at)));
    last->is_at_peak = true;
    last->dump_count = history->dump_count;
    return set_peak(store, dump, last, sample->totals);
}

/* A dump has the time of its peak. So where heapprofd lists one peak again, without the stacks that it has
 * forgotten since, that is the same dump and they keep their bytes. */
hs_status hs_end_peak(struct hs_heap_profile_tracker *tracker, struct hs_heap_history *history, uint32_t dump)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < history->at_peak.count; i++) {
        struct hs_last_totals *last = &history->last.at[history->at_peak.at[i]];
        last->is_at_peak = last->dump_count == history->dump_count;
        if (last->is_at_peak)
            history->at_peak.at[kept++] = history->at_peak.at[i];
        else
            HS_TRY(set_peak(tracker->store, dump, last, (struct hs_totals){0}));
    }
    history->at_peak.count = kept;
    return HS_OK;
}
