/* The heaps of a file of profiles. A profile lists each stack's totals, and the tables hold what changed, so
 * the later profiles of a file are written as their differences from the one before. */
#ifndef HS_IMPORTERS_PROFILES_HEAP_SERIES_H
#define HS_IMPORTERS_PROFILES_HEAP_SERIES_H

#include "trackers/trackers.h"

struct hs_amount {
    int64_t count, bytes;
};

struct hs_stack_amounts {
    uint32_t callsite;
    struct hs_amount allocated, live; /* 0 where the profile does not measure it. */
};

typedef HS_ARRAY(struct hs_stack_amounts) hs_stack_amounts_array;

/* A dump of a profiler that sees every allocation from the start. It lacks its heap. */
static inline struct hs_profile_dump hs_exact_dump(uint32_t upid, int64_t ts)
{
    return (struct hs_profile_dump){
        ts, ts, upid, .requested_interval = hs_integer(1), .interval = hs_integer(1), .from_startup = true};
}

/* One heap, from profile to profile. */
struct hs_heap_series {
    const char *name;
    uint32_t dump_count;
    int64_t last_ts;
    hs_stack_amounts_array last, next;
};

/* Adds the rows of `dump` that lead from one profile's totals to the next's. A stack may be listed twice. A
 * total that falls has begun again, unless the totals are rough. */
hs_status hs_write_changes(struct hs_store *store, struct hs_pool *pool, const hs_stack_amounts_array *before,
                           const hs_stack_amounts_array *after, uint32_t dump, bool are_rough);

/* Adds the dump that series->next holds, and empties that. `dump` lacks only its heap. */
hs_status hs_end_series_dump(struct hs_trackers *trackers, struct hs_pool *pool,
                             struct hs_heap_series *series, struct hs_profile_dump dump);

#endif
