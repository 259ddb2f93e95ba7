/* Storage of profiles that give totals by call stack and no times: pprof and collapsed stacks. */
#ifndef HS_TABLES_AGGREGATE_H
#define HS_TABLES_AGGREGATE_H

#include "tables/table.h"

struct hs_aggregate_profile {
    hs_string scope, name, type, unit;
};

struct hs_aggregate_sample {
    uint32_t profile, callsite;
    double value;
};

struct hs_sample_label {
    uint32_t sample;
    hs_string key, text, unit;
    struct hs_cell number;
};

struct hs_aggregates {
    HS_ARRAY(struct hs_aggregate_profile) profiles;
    HS_ARRAY(struct hs_aggregate_sample) samples;
    HS_ARRAY(struct hs_sample_label) labels;
};

#endif
