#include "importers/heaptrack/timeline.h"

/* Joins each pair of moments into the later one. No site has a change pending, so that flag serves as a mark.
 */
static void thin_out(struct hs_timeline *timeline)
{
    struct hs_site_change *changes = timeline->changes.at;
    uint32_t kept = 0;
    uint32_t begin = 0;
    for (uint32_t i = 1; i < timeline->moment_count; i += 2) {
        uint32_t middle = timeline->moments[i - 1].changes_end;
        uint32_t end = timeline->moments[i].changes_end;
        for (uint32_t at = middle; at < end; at++)
            timeline->sites.at[changes[at].site].has_changed = true;
        for (uint32_t at = begin; at < middle; at++)
            if (!timeline->sites.at[changes[at].site].has_changed)
                changes[kept++] = changes[at];
        for (uint32_t at = middle; at < end; at++) {
            timeline->sites.at[changes[at].site].has_changed = false;
            changes[kept++] = changes[at];
        }
        timeline->moments[i / 2] = (struct hs_timeline_moment){timeline->moments[i].ts, kept};
        begin = end;
    }
    timeline->changes.count = kept;
    timeline->moment_count /= 2;
    timeline->spacing = timeline->now / (HS_TIMELINE_MOMENTS / 2);
}

static hs_status keep_changes(struct hs_timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->changed_sites.count; i++) {
        uint32_t place = timeline->changed_sites.at[i];
        struct hs_site *site = &timeline->sites.at[place];
        site->has_changed = false;
        HS_TRY(HS_PUSH(timeline->pool, &timeline->changes, (struct hs_site_change){place, site->totals}));
    }
    timeline->changed_sites.count = 0;
    return HS_OK;
}

static int64_t last_moment(const struct hs_timeline *timeline)
{
    return timeline->moment_count ? timeline->moments[timeline->moment_count - 1].ts : 0;
}

hs_status hs_timeline_advance(struct hs_timeline *timeline, int64_t ts)
{
    timeline->now = ts;
    if (ts - last_moment(timeline) < timeline->spacing)
        return HS_OK;
    HS_TRY(keep_changes(timeline));
    timeline->moments[timeline->moment_count++] = (struct hs_timeline_moment){ts, timeline->changes.count};
    if (timeline->moment_count == HS_TIMELINE_MOMENTS)
        thin_out(timeline);
    return HS_OK;
}

struct writer {
    const struct hs_timeline *timeline;
    struct hs_trackers *trackers;
    struct hs_profile_dump dump;
    uint32_t row;
    struct hs_site_totals *written; /* By site. */
};

/* Dumps are told apart by their times. */
static hs_status begin_dump(struct writer *writer, int64_t ts, bool is_peak)
{
    writer->dump.start_ts = writer->dump.ts = HS_MAX(ts, writer->dump.ts + 1);
    writer->dump.is_peak = is_peak;
    return hs_track_profile_dump(&writer->trackers->heap_profiles, writer->dump, &writer->row);
}

static hs_status write_difference(struct writer *writer, uint32_t site, struct hs_amount a,
                                  struct hs_amount b)
{
    return hs_add_allocation(writer->trackers->store, writer->row, writer->timeline->sites.at[site].callsite,
                             a.count - b.count, hs_wrapping_subtract(a.bytes, b.bytes));
}

static hs_status write_site(struct writer *writer, uint32_t site, const struct hs_site_totals *totals)
{
    struct hs_site_totals *written = &writer->written[site];
    HS_TRY(write_difference(writer, site, totals->allocated, written->allocated));
    HS_TRY(write_difference(writer, site, written->freed, totals->freed));
    *written = *totals;
    return HS_OK;
}

static hs_status write_moment(struct writer *writer, uint32_t moment)
{
    const struct hs_timeline *timeline = writer->timeline;
    HS_TRY(begin_dump(writer, timeline->moments[moment].ts, false));
    for (uint32_t at = moment ? timeline->moments[moment - 1].changes_end : 0;
         at < timeline->moments[moment].changes_end; at++)
        HS_TRY(write_site(writer, timeline->changes.at[at].site, &timeline->changes.at[at].totals));
    return HS_OK;
}

static hs_status write_all_sites(struct writer *writer, bool is_peak)
{
    const struct hs_timeline *timeline = writer->timeline;
    HS_TRY(begin_dump(writer, is_peak ? timeline->peak_ts : timeline->now, is_peak));
    for (uint32_t i = 0; i < timeline->sites.count; i++) {
        const struct hs_site *site = &timeline->sites.at[i];
        bool has_moved_on = is_peak && site->peak_number == timeline->peak_number;
        HS_TRY(write_site(writer, i, has_moved_on ? &site->at_peak : &site->totals));
    }
    return HS_OK;
}

hs_status hs_timeline_write(struct hs_timeline *timeline, struct hs_trackers *trackers,
                            struct hs_profile_dump dump, int64_t *end_ts)
{
    struct writer writer = {timeline, trackers, dump};
    writer.dump.ts = -1;
    writer.written = hs_alloc(timeline->pool, timeline->sites.count, sizeof *writer.written);
    if (!writer.written)
        return HS_NOMEM;
    /* The end takes the place of a moment at its own time. */
    uint32_t count =
        timeline->moment_count - (timeline->moment_count && last_moment(timeline) == timeline->now);
    uint32_t moment = 0;
    for (; moment < count && timeline->moments[moment].ts <= timeline->peak_ts; moment++)
        HS_TRY(write_moment(&writer, moment));
    if (timeline->peak_bytes > timeline->live_bytes)
        HS_TRY(write_all_sites(&writer, true));
    for (; moment < count; moment++)
        HS_TRY(write_moment(&writer, moment));
    HS_TRY(write_all_sites(&writer, false));
    *end_ts = writer.dump.ts;
    return HS_OK;
}
