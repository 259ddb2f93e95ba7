/* Converts times from any clock of one machine to the trace clock, through the snapshots that read several
 * clocks at one instant. A zeroed one knows no clocks. */
#ifndef HS_IMPORTERS_PERFETTO_CLOCKS_H
#define HS_IMPORTERS_PERFETTO_CLOCKS_H

#include "protos/service.pb-c.h"
#include "tables/store.h"

enum { HS_CLOCK_REALTIME = 1, HS_CLOCK_MONOTONIC = 3, HS_CLOCK_MONOTONIC_COARSE = 4, HS_CLOCK_BOOTTIME = 6 };

struct hs_clocks {
    uint32_t default_clock; /* For packets that name none; 0 if their times are already trace times. */
    uint32_t chosen_clock;  /* The trace clock, if a snapshot chose one. */
    bool is_settled;        /* A time was converted, so the trace clock can no longer change. */
    struct hs_map places;
    HS_ARRAY(struct hs_clock) clocks;
    struct hs_dict series_places; /* By their list of clocks. */
    HS_ARRAY(struct hs_clock_series) series;
    uint32_t version; /* Changes when routes may have. */
    uint32_t search;
    hs_u32_array scratch;
};

/* A snapshot that cannot be right is counted and left out. */
hs_status hs_clocks_add_snapshot(struct hs_clocks *clocks, struct hs_store *store, struct hs_pool *pool,
                                 uint32_t sequence_id, const Hs__ClockSnapshot *snapshot);

/* A time on some clock. Clocks 64 to 127 belong to one sequence. */
struct hs_clock_time {
    uint32_t clock, sequence_id;
    int64_t value;
};

/* The value of a packet's time, which on an incremental clock is a delta from the one before. Call it once
 * for each packet, in file order, even if the conversion must wait for a later snapshot. */
int64_t hs_clocks_advance(struct hs_clocks *clocks, struct hs_clock_time time);

/* On failure *why is the statistic to count. */
bool hs_clocks_convert(struct hs_clocks *clocks, struct hs_clock_time time, int64_t *trace_time,
                       enum hs_stat *why);

/* Gives the store the readings of the real-time and monotonic clocks. */
hs_status hs_clocks_keep_readings(const struct hs_clocks *clocks, struct hs_store *store);

#endif
