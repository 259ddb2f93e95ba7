#include "trackers/counters.h"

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
