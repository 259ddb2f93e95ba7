/* Turns a profile's samples into rows: an aggregate sample for each value and, if the sample types are those
 * of a heap profile, allocations too. */
#ifndef HS_IMPORTERS_PROFILES_SAMPLES_H
#define HS_IMPORTERS_PROFILES_SAMPLES_H

#include "importers/profiles/heap_series.h"
#include "importers/profiles/heap_types.h"

#define HS_UNKNOWN_NAME "[unknown]"

/* Labels are repeated for each type, so without a limit a small file could ask for very many rows. */
enum { HS_MAX_SAMPLE_TYPES = 64 };

/* Serves all profiles of a file. */
struct hs_sample_writer {
    struct hs_trackers *trackers;
    struct hs_pool *pool;
    uint32_t upid; /* HS_NONE until there is a heap. */
    uint32_t unknown_stack;
    struct hs_dict frames; /* By all that a location says. */
    hs_u64_array key;
    HS_ARRAY(struct hs_heap_series) series;

    /* Of the current profile. */
    uint32_t first_profile, type_count;
    hs_measured_heap_array heaps;
};

/* One function of a location. */
struct hs_location_line {
    hs_string name;
    struct hs_source_place place;
};

typedef HS_ARRAY(struct hs_location_line) hs_location_lines;

struct hs_profile_sample {
    uint32_t callsite; /* With HS_NONE only the heap's totals count the sample. */
    const int64_t *values;
    uint32_t value_count; /* At most the number of types. */
    const struct hs_sample_label *labels;
    uint32_t label_count;
};

struct hs_sample_writer hs_sample_writer_new(struct hs_trackers *trackers, struct hs_pool *pool);

/* Adds a row to aggregate_profile. `format` is pprof or collapsed_stack. */
hs_status hs_add_aggregate_profile(struct hs_store *store, const char *format, struct hs_bytes type,
                                   struct hs_bytes unit);

hs_status hs_add_sample_type(struct hs_sample_writer *writer, struct hs_bytes type, struct hs_bytes unit);

/* Call it between the types and the samples. `default_type` may be empty. */
hs_status hs_begin_samples(struct hs_sample_writer *writer, struct hs_bytes default_type);

/* Ends a profile; the types of another may follow. `dump` has the times and intervals that its heaps get. */
hs_status hs_end_samples(struct hs_sample_writer *writer, struct hs_profile_dump dump);

/* The frame of a location, whose lines are innermost first. Locations share a frame only if they agree in
 * everything. With HS_NONE for its mapping, a new frame gets a synthetic one. */
hs_status hs_track_location(struct hs_sample_writer *writer, uint32_t mapping, uint64_t address,
                            const hs_location_lines *lines, uint32_t *frame);

/* The frame of an address that the profiler has looked up itself, and whose module's place in memory is not
 * known. It always has a symbol, so that none is sought. The module and the names may be 0. */
hs_status hs_track_described_frame(struct hs_sample_writer *writer, hs_string module, uint64_t address,
                                   hs_location_lines *lines, uint32_t *frame);

/* The stack of one frame that stands in where a sample has none. */
hs_status hs_unknown_stack(struct hs_sample_writer *writer, uint32_t *callsite);

hs_status hs_write_sample(struct hs_sample_writer *writer, const struct hs_profile_sample *sample);

/* The callsite of frames that are listed innermost first; HS_NONE if there are none. */
hs_status hs_track_stack(struct hs_stack_tracker *tracker, const hs_u32_array *frames, uint32_t *callsite);

#endif
