/* Chooses what an export of stacks writes: a kind of data, and the dumps of that kind. */
#ifndef HS_EXPORT_DUMPS_H
#define HS_EXPORT_DUMPS_H

#include "export/export.h"

enum hs_dump_kind {
    HS_DUMP_AGGREGATE =
        HEAPSQL_DUMPS_ONLY_KIND, /* A pprof profile that is no heap profile, or collapsed stacks. */
    HS_DUMP_ALLOCATIONS = HEAPSQL_DUMPS_ALLOC,
    HS_DUMP_HEAP_GRAPH = HEAPSQL_DUMPS_JAVA_HEAP,
    HS_DUMP_CPU_SAMPLES = HEAPSQL_DUMPS_PERF, /* All of one process. */
};

struct hs_chosen_dump {
    int64_t upid; /* For HS_DUMP_AGGREGATE, the id in aggregate_profile. */
    int64_t pid, ts;
    int64_t previous_ts; /* Of the last chosen dump of the same process and heap; ts itself for the first. */
    bool is_last;        /* Among those. */
    bool lacks_frees, lacks_counts;
    struct hs_bytes heap;    /* "" if the kind has none. */
    struct hs_bytes process; /* "" if it has no name. */
};

struct hs_dump_choice {
    struct heapsql_export_options options;
    enum hs_dump_kind kind;
    HS_ARRAY(struct hs_chosen_dump) dumps; /* In order of time. */
};

/* It is a failure if the trace has no data of the kind, but not if the other options leave no dump. */
hs_status hs_choose_exported(struct hs_export *export, const struct heapsql_export_options *options,
                             struct hs_dump_choice *choice);

/* Binds HS_DUMP_UPID and the others to the dump's values, and returns the cursor. */
heapsql_cursor *hs_bind_dump(struct hs_export *export, heapsql_cursor *cursor,
                             const struct hs_chosen_dump *dump);

#define HS_DUMP_HEAP "?1"
#define HS_DUMP_UPID "?2"
#define HS_DUMP_TS "?3"
#define HS_DUMP_PREVIOUS_TS "?4"

/* The CPU samples of a dump, and the values of the last measure of each aggregate file, which is the one that
 * pprof shows. Both have the columns callsite_id and value. */
#define HS_CPU_SAMPLES_SQL                                                                                   \
    "SELECT callsite_id, 1 AS value FROM thread JOIN perf_sample USING (utid) "                              \
    "WHERE upid = " HS_DUMP_UPID " AND callsite_id IS NOT NULL"
#define HS_AGGREGATE_SAMPLES_SQL                                                                             \
    "SELECT callsite_id, value FROM aggregate_sample WHERE aggregate_profile_id = " HS_DUMP_UPID

#endif
