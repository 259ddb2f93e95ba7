/* Counter tracks and their readings. */
#ifndef HS_TRACKERS_COUNTERS_H
#define HS_TRACKERS_COUNTERS_H

#include "tables/store.h"

struct hs_counter_tracker {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_map process_tracks; /* By upid and name. */
};

/* Creates the track at its first use. */
hs_status hs_process_track(struct hs_counter_tracker *tracker, uint32_t upid, const char *type,
                           const char *name, uint32_t *id);

/* Always creates a track. Its id and type are filled in. */
hs_status hs_add_perf_track(struct hs_store *store, struct hs_track track);

static inline hs_status hs_add_reading(struct hs_store *store, uint32_t track, int64_t ts, double value)
{
    return HS_PUSH(&store->pool, &store->system.counters, (struct hs_counter){ts, value, track});
}

/* Puts the readings in time order, which those of several files are not. */
hs_status hs_order_readings(struct hs_store *store);

#endif
