/* Turns a stream of allocations and frees into dumps: some that are evenly spaced in time, one at the peak,
 * and one at the end. It takes one pass, and memory for the stacks but not for the events. */
#ifndef HS_IMPORTERS_HEAPTRACK_TIMELINE_H
#define HS_IMPORTERS_HEAPTRACK_TIMELINE_H

#include "importers/profiles/heap_series.h"

/* When there are this many moments, every other one is dropped. */
enum { HS_TIMELINE_MOMENTS = 64 };

struct hs_site_totals {
    struct hs_amount allocated, freed;
};

/* A stack that allocates. */
struct hs_site {
    struct hs_site_totals totals;
    uint64_t peak_number; /* The timeline's, when the site last changed. */
    uint32_t callsite;
    bool has_changed;              /* Since the last moment. */
    struct hs_site_totals at_peak; /* Its totals at that peak. */
};

struct hs_site_change {
    uint32_t site;
    struct hs_site_totals totals;
};

struct hs_timeline_moment {
    int64_t ts;
    uint32_t changes_end;
};

/* It starts zeroed, but for its pool. */
struct hs_timeline {
    struct hs_pool *pool;
    HS_ARRAY(struct hs_site) sites;
    hs_u32_array changed_sites;
    HS_ARRAY(struct hs_site_change) changes; /* From each moment to the next. */
    struct hs_timeline_moment moments[HS_TIMELINE_MOMENTS];
    uint32_t moment_count;
    int64_t now, spacing;
    int64_t live_bytes, peak_bytes, peak_ts;
    uint64_t peak_number; /* Counts the new highs. */
};

/* Call it before a site's totals change. The first change after a new high keeps what the site had then. */
static inline hs_status hs_touch_site(struct hs_timeline *timeline, uint32_t place)
{
    struct hs_site *site = &timeline->sites.at[place];
    if (site->peak_number != timeline->peak_number) {
        site->peak_number = timeline->peak_number;
        site->at_peak = site->totals;
    }
    if (HS_LIKELY(site->has_changed))
        return HS_OK;
    site->has_changed = true;
    return HS_PUSH(timeline->pool, &timeline->changed_sites, place);
}

static inline void hs_count_block(struct hs_amount *amount, int64_t size)
{
    amount->count++;
    hs_accumulate(&amount->bytes, size);
}

static inline hs_status hs_timeline_allocate(struct hs_timeline *timeline, uint32_t site, int64_t size)
{
    HS_TRY(hs_touch_site(timeline, site));
    hs_count_block(&timeline->sites.at[site].totals.allocated, size);
    hs_accumulate(&timeline->live_bytes, size);
    if (timeline->live_bytes > timeline->peak_bytes) {
        timeline->peak_bytes = timeline->live_bytes;
        timeline->peak_ts = timeline->now;
        timeline->peak_number++;
    }
    return HS_OK;
}

static inline hs_status hs_timeline_free(struct hs_timeline *timeline, uint32_t site, int64_t size)
{
    HS_TRY(hs_touch_site(timeline, site));
    hs_count_block(&timeline->sites.at[site].totals.freed, size);
    timeline->live_bytes = hs_wrapping_subtract(timeline->live_bytes, size);
    return HS_OK;
}

/* `ts` is later than timeline->now, and at most 2^61. */
hs_status hs_timeline_advance(struct hs_timeline *timeline, int64_t ts);

/* Adds the dumps. `dump` lacks only its times. *end_ts is that of the last. */
hs_status hs_timeline_write(struct hs_timeline *timeline, struct hs_trackers *trackers,
                            struct hs_profile_dump dump, int64_t *end_ts);

#endif
