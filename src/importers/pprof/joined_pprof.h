/* Finds the profiles of a pprof file. A program that writes profile after profile to one open file leaves
 * nothing between them, and each numbers its strings, functions and locations afresh. */
#ifndef HS_IMPORTERS_PPROF_JOINED_PPROF_H
#define HS_IMPORTERS_PPROF_JOINED_PPROF_H

#include "importers/pprof/records.h"

/* The fields of a Profile. */
enum {
    HS_PPROF_SAMPLE_TYPE = 1,
    HS_PPROF_SAMPLE,
    HS_PPROF_MAPPING,
    HS_PPROF_LOCATION,
    HS_PPROF_FUNCTION,
    HS_PPROF_STRING,
    HS_PPROF_TIME_NANOS = 9,
    HS_PPROF_DURATION_NANOS,
    HS_PPROF_PERIOD_TYPE,
    HS_PPROF_PERIOD,
    HS_PPROF_COMMENT,
    HS_PPROF_DEFAULT_TYPE,
};

struct hs_pprof_part {
    struct hs_pprof_records records; /* Whole ones only. */
    int64_t time;                    /* 0 if it has none, or is the only one. */
};

struct hs_pprof_parts {
    HS_ARRAY(struct hs_pprof_part) list; /* At least one. By time if all have one, and else as in the file. */
    uint64_t end;                        /* Of the file's whole records. */
};

hs_status hs_split_pprof(struct hs_pool *pool, struct hs_content *file, struct hs_pprof_parts *parts);

#endif
