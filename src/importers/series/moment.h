/* A file that shows one process at one time, or at a few, and the rows that it has added. */
#ifndef HS_IMPORTERS_SERIES_MOMENT_H
#define HS_IMPORTERS_SERIES_MOMENT_H

#include "importers/series/origin.h"
#include "tables/store.h"

struct hs_allocated {
    uint64_t stack; /* Its heap and callsite. */
    int64_t bytes;
};

struct hs_moment {
    hs_string name, program;
    uint32_t trace_id, upid;
    struct hs_origin origin;
    struct hs_range profile_dumps, allocation_runs, graph_dumps, object_runs, java_threads;
    int64_t first_ts, last_ts;

    /* Of a profile, in the order of their stacks. */
    HS_ARRAY(struct hs_allocated) allocated;
    int64_t all_allocated;
    bool is_cumulative; /* It is seen to count all that the process has ever allocated. */

    const struct hs_moment *previous; /* In its series. */
    bool has_next;
    bool lacks_order; /* It may be of another series' process, but nothing says which came first. */
};

typedef HS_ARRAY(struct hs_moment) hs_moments;

#endif
