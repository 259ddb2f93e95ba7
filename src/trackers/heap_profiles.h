/* The heap profile tracker. A profiler reports running totals for each stack; the tables hold what changed
 * from one dump to the next, as an allocation row and a free row. */
#ifndef HS_TRACKERS_HEAP_PROFILES_H
#define HS_TRACKERS_HEAP_PROFILES_H

#include "base/id_map.h"
#include "tables/store.h"

struct hs_totals {
    int64_t allocated_count, allocated_bytes, freed_count, freed_bytes;
};

/* A profiler's word on one stack. */
struct hs_heap_sample {
    uint64_t stack_id;
    uint32_t callsite;
    uint32_t epoch; /* Changes when the profiler may have started afresh. */
    struct hs_totals totals;
};

/* The last totals of one heap of one process, from one profiler. */
struct hs_heap_history {
    struct hs_id_map places; /* By stack id. */
    HS_ARRAY(struct hs_last_totals) last;
    hs_u32_array at_peak;      /* The places of the stacks that were listed for the last peak. */
    uint32_t dump, dump_count; /* The row of the last dump, and how many there have been. */
    bool never_frees;
    bool lists_all_stacks; /* In every dump, and not only those that changed. */
};

struct hs_heap_profile_tracker {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_dict dumps, history_places;
    HS_ARRAY(struct hs_heap_history) histories;
};

/* The row for the dump's process, time and heap. A repeated header only fills in what was unknown. */
hs_status hs_track_profile_dump(struct hs_heap_profile_tracker *tracker, struct hs_profile_dump dump,
                                uint32_t *row);

/* The history of the dump's heap. `profiler` tells apart the profilers of a trace. Valid until the next call.
 */
hs_status hs_heap_history(struct hs_heap_profile_tracker *tracker, uint32_t profiler, uint32_t dump,
                          struct hs_heap_history **history);

/* Adds one row, unless both numbers are 0. They are negative for frees. */
hs_status hs_add_allocation(struct hs_store *store, uint32_t dump, uint32_t callsite, int64_t count,
                            int64_t size);

/* Adds the rows for what changed. A total that falls within an epoch, while its stack still holds bytes, is
 * counted as damage. */
hs_status hs_track_heap_sample(struct hs_heap_profile_tracker *tracker, struct hs_heap_history *history,
                               uint32_t dump, const struct hs_heap_sample *sample);

/* The same for dump_at_max, where the allocated totals are what the stack held at the heap's latest peak. */
hs_status hs_track_peak_sample(struct hs_heap_profile_tracker *tracker, struct hs_heap_history *history,
                               uint32_t dump, const struct hs_heap_sample *sample);

/* To be called after a peak's samples: the stacks that it does not list held nothing. */
hs_status hs_end_peak(struct hs_heap_profile_tracker *tracker, struct hs_heap_history *history,
                      uint32_t dump);

#endif
