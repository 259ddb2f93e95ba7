/* Encodes a pprof profile, uncompressed. Sample types, samples and mappings go to `out` as they come, and the
 * caller may empty that at any time. Locations, functions and strings are kept, so that equal ones merge,
 * until hs_pprof_finish. After a failure the writer is of no further use. */
#ifndef HS_BASE_PPROF_WRITER_H
#define HS_BASE_PPROF_WRITER_H

#include "base/buffer.h"
#include "base/string_set.h"

struct hs_pprof_writer {
    struct hs_buffer *out;
    struct hs_strings strings, functions, locations;
    struct hs_buffer location, message, part;
};

struct hs_pprof_line {
    struct hs_bytes name, system_name, file;
    int64_t number;
};

struct hs_pprof_mapping {
    uint64_t start, limit, file_offset;
    struct hs_bytes filename, build_id;
    bool has_functions, has_filenames, has_line_numbers, has_inline_frames;
};

struct hs_pprof_writer hs_pprof_new(struct hs_pool *pool, struct hs_buffer *out);

hs_status hs_pprof_add_sample_type(struct hs_pprof_writer *pprof, struct hs_bytes type, struct hs_bytes unit);

/* A location is its lines, from the innermost on, between these two. A `mapping` of 0 is none, and then the
 * address is ignored. */
void hs_pprof_begin_location(struct hs_pprof_writer *pprof, uint32_t mapping, uint64_t address);
hs_status hs_pprof_add_line(struct hs_pprof_writer *pprof, struct hs_pprof_line line);
hs_status hs_pprof_end_location(struct hs_pprof_writer *pprof, uint32_t *id);

/* `stack` is the ids of locations as bare varints, from the leaf on. There is a value for each type. */
hs_status hs_pprof_add_sample(struct hs_pprof_writer *pprof, struct hs_bytes stack, const int64_t *values,
                              size_t count);

hs_status hs_pprof_add_mapping(struct hs_pprof_writer *pprof, uint32_t id,
                               const struct hs_pprof_mapping *mapping);

hs_status hs_pprof_finish(struct hs_pprof_writer *pprof);

#endif
