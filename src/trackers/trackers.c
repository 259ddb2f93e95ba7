#include "trackers/trackers.h"

void hs_trackers_open(struct hs_trackers *trackers, struct hs_store *store)
{
    struct hs_pool *pool = &trackers->pool;
    *trackers = (struct hs_trackers){
        .store = store,
        .pool = hs_pool_new(store->pool.env),
        .processes = {.store = store, .pool = pool},
        .counters = {.store = store, .pool = pool},
        .metadata = {.store = store, .pool = pool},
        .stacks = {.store = store, .pool = pool},
        .heap_profiles = {.store = store, .pool = pool},
        .graphs = {.store = store, .pool = pool, .processes = &trackers->processes},
    };
}

void hs_trackers_close(struct hs_trackers *trackers)
{
    hs_graph_tracker_close(&trackers->graphs);
    hs_pool_clear(&trackers->pool);
    hs_trackers_open(trackers, trackers->store);
}

static void widen(struct hs_bounds *bounds, int64_t ts)
{
    bounds->start_ts = HS_MIN(bounds->start_ts, ts);
    bounds->end_ts = HS_MAX(bounds->end_ts, ts);
}

#define WIDEN_OVER(bounds, rows)                                                                             \
    for (uint32_t row = 0; row < (rows).count; row++)                                                        \
    widen(bounds, (rows).at[row].ts)

static struct hs_bounds find_bounds(const struct hs_store *store)
{
    struct hs_bounds bounds = {INT64_MAX, 0}; /* As in Perfetto, a trace never ends before 0. */
    WIDEN_OVER(&bounds, store->system.counters);
    WIDEN_OVER(&bounds, store->system.smaps);
    WIDEN_OVER(&bounds, store->graph.dumps);
    WIDEN_OVER(&bounds, store->graph.runs);
    WIDEN_OVER(&bounds, store->cpu_profiles.perf_samples);
    WIDEN_OVER(&bounds, store->cpu_profiles.stack_samples);
    const struct hs_heap_profiles *profiles = &store->heap_profiles;
    for (uint32_t run = 0; run < profiles->runs.count; run++)
        widen(&bounds, profiles->dumps.at[profiles->runs.at[run].dump].ts);

    if (bounds.start_ts > bounds.end_ts)
        return (struct hs_bounds){0, 0};
    if (bounds.start_ts == bounds.end_ts && bounds.end_ts < INT64_MAX)
        bounds.end_ts++;
    return bounds;
}

hs_status hs_seal(struct hs_store *store)
{
    if (!store->stats.scopes.count)
        HS_TRY(hs_stats_open_scope(store, 0, 0));
    HS_TRY(hs_order_readings(store));
    return HS_PUSH(&store->pool, &store->bounds, find_bounds(store));
}
