#include "trackers/counters.h"

#include "base/sort.h"

static hs_status add_track(struct hs_store *store, struct hs_track *track, const char *type)
{
    track->id = store->system.tracks.count;
    HS_TRY(hs_intern_text(store, type, &track->type));
    return HS_PUSH(&store->pool, &store->system.tracks, *track);
}

hs_status hs_process_track(struct hs_counter_tracker *tracker, uint32_t upid, const char *type,
                           const char *name, uint32_t *id)
{
    struct hs_store *store = tracker->store;
    struct hs_track track = {.upid = upid, .machine = store->system.processes.at[upid].machine};
    HS_TRY(hs_intern_text(store, name, &track.name));
    *id = hs_map_get(&tracker->process_tracks, hs_pair(upid, track.name));
    if (*id != HS_NONE)
        return HS_OK;
    HS_TRY(add_track(store, &track, type));
    *id = track.id;
    HS_TRY(HS_PUSH(&store->pool, &store->system.process_tracks, track));
    return hs_map_put(tracker->pool, &tracker->process_tracks, hs_pair(upid, track.name), track.id);
}

hs_status hs_add_perf_track(struct hs_store *store, struct hs_track track)
{
    HS_TRY(add_track(store, &track, "perf_cpu_counter"));
    return HS_PUSH(&store->pool, &store->system.perf_tracks, track);
}

static hs_status sort_readings(struct hs_pool *scratch, struct hs_counter *readings, uint32_t count)
{
    uint64_t *times = hs_alloc(scratch, count, sizeof *times);
    uint32_t *rows = hs_alloc(scratch, count, sizeof *rows);
    struct hs_counter *unsorted = hs_alloc(scratch, count, sizeof *unsorted);
    if (!times || !rows || !unsorted)
        return HS_NOMEM;
    for (uint32_t row = 0; row < count; row++) {
        times[row] = hs_signed_key(readings[row].ts);
        rows[row] = row;
        unsorted[row] = readings[row];
    }
    HS_TRY(hs_sort_by_key(scratch->env, times, rows, count));
    for (uint32_t row = 0; row < count; row++)
        readings[row] = unsorted[rows[row]];
    return HS_OK;
}

hs_status hs_order_readings(struct hs_store *store)
{
    struct hs_counter *readings = store->system.counters.at;
    uint32_t count = store->system.counters.count;
    uint32_t ordered = 1;
    while (ordered < count && readings[ordered - 1].ts <= readings[ordered].ts)
        ordered++;
    if (ordered >= count)
        return HS_OK;
    struct hs_pool scratch = hs_pool_new(store->pool.env);
    hs_status status = sort_readings(&scratch, readings, count);
    hs_pool_clear(&scratch);
    return status;
}
