/* Chooses what `convert` writes: a kind of data, and the dumps of that kind. */
#ifndef SHELL_EXPORT_DUMPS_H
#define SHELL_EXPORT_DUMPS_H

#include "host/lookup.h"
#include "shell/trace.h"

enum dump_kind {
    DUMP_ALLOCATIONS,
    DUMP_HEAP_GRAPH,
    DUMP_CPU_SAMPLES, /* All of one process. */
    DUMP_AGGREGATE,   /* A pprof profile that is no heap profile, or collapsed stacks. */
    DUMP_ANY_KIND,
};

struct dump {
    int64_t upid; /* For DUMP_AGGREGATE, the id in aggregate_profile. */
    int64_t pid, ts;
    int64_t previous_ts; /* Of the last chosen dump of the same process and heap; ts itself for the first. */
    bool is_last;        /* Among those. */
    bool lacks_frees, lacks_counts;
    char *heap;    /* "" if the kind has none. */
    char *process; /* "" if it has no name. */
};

struct dumps {
    enum dump_kind kind;
    struct dump *items; /* In order of time. */
    size_t count;
    const char *pid, *heap; /* What is wanted; NULL for any. */
    bool wants_peak;
    int64_t number;      /* Within its heap, from the start or, below 0, from the end; 0 for any. */
    struct buffer times; /* Likewise, with commas between them; empty for any. */
};

extern const struct flag *const dump_flags[];

/* Reads the dump_flags. Like dumps_find, it returns false after reporting why it could not; either way, free
 * the dumps. */
bool dumps_read_flags(struct dumps *dumps, const struct arguments *arguments);

/* It is a failure if the trace has no data of the kind, but not if the filters leave no dump. */
bool dumps_find(struct dumps *dumps, const struct trace *trace);
void dumps_free(struct dumps *dumps);

/* Starts a query in which DUMP_UPID and the others stand for the dump's values. */
struct lookup dump_lookup(heapsql *handle, const char *sql, const struct dump *dump);

#define DUMP_HEAP "?1"
#define DUMP_UPID "?2"
#define DUMP_TS "?3"
#define DUMP_PREVIOUS_TS "?4"

/* The CPU samples of a dump, and the values of the last measure of each aggregate file, which is the one that
 * pprof shows. Both have the columns callsite_id and value. */
#define CPU_SAMPLES_SQL                                                                                      \
    "SELECT callsite_id, 1 AS value FROM thread JOIN perf_sample USING (utid) "                              \
    "WHERE upid = " DUMP_UPID " AND callsite_id IS NOT NULL"
#define AGGREGATE_SAMPLES_SQL                                                                                \
    "SELECT callsite_id, value FROM aggregate_sample WHERE aggregate_profile_id = " DUMP_UPID

#endif
