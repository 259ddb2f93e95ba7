/* Turns a profile's samples into rows: an aggregate sample for each value and, if the sample types are those
 * of a heap profile, allocations too. */
#ifndef HS_IMPORTERS_PROFILES_SAMPLES_H
#define HS_IMPORTERS_PROFILES_SAMPLES_H

#include "trackers/trackers.h"

#define HS_UNKNOWN_NAME "[unknown]"

/* Labels are repeated for each type, so without a limit a small file could ask for very many rows. */
enum { HS_MAX_SAMPLE_TYPES = 64 };

enum hs_heap_measure {
    HS_ALLOCATED_COUNT,
    HS_ALLOCATED_BYTES,
    HS_IN_USE_COUNT,
    HS_IN_USE_BYTES,
    HS_HEAP_MEASURES
};

struct hs_sample_writer {
    struct hs_trackers *trackers;
    uint32_t first_profile, type_count;
    uint32_t heap_types[HS_HEAP_MEASURES]; /* Which value holds each measure, or HS_NONE. */
    uint32_t dump;                         /* HS_NONE unless this is a heap profile. */
    uint32_t unknown_stack;
};

struct hs_profile_sample {
    uint32_t callsite; /* With HS_NONE only the heap's totals count the sample. */
    const int64_t *values;
    uint32_t value_count; /* At most the number of types. */
    const struct hs_sample_label *labels;
    uint32_t label_count;
};

struct hs_sample_writer hs_sample_writer_new(struct hs_trackers *trackers);

/* Adds a row to aggregate_profile. `format` is pprof or collapsed_stack. */
hs_status hs_add_aggregate_profile(struct hs_store *store, const char *format, struct hs_bytes type,
                                   struct hs_bytes unit);

hs_status hs_add_sample_type(struct hs_sample_writer *writer, struct hs_bytes type, struct hs_bytes unit);

/* Call it between the types and the samples. `dump` has the times and intervals that a heap profile gets. */
hs_status hs_begin_samples(struct hs_sample_writer *writer, struct hs_profile_dump dump);

/* The stack of one frame that stands in where a sample has none. */
hs_status hs_unknown_stack(struct hs_sample_writer *writer, uint32_t *callsite);

hs_status hs_write_sample(struct hs_sample_writer *writer, const struct hs_profile_sample *sample);

/* The callsite of frames that are listed innermost first; HS_NONE if there are none. */
hs_status hs_track_stack(struct hs_stack_tracker *tracker, const hs_u32_array *frames, uint32_t *callsite);

#endif
