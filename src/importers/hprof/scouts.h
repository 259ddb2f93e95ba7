/* Heap records have no marks to find them by, so only a walk from the start of the file knows where they are.
 * Scouts run ahead of that walk, side by side. Each guesses where a record starts in its part of the file,
 * and counts from there for as long as all is regular. If the survey arrives at just that place, it takes the
 * count and skips the stretch. A wrong guess is never arrived at, and costs only time. */
#ifndef HS_IMPORTERS_HPROF_SCOUTS_H
#define HS_IMPORTERS_HPROF_SCOUTS_H

#include "importers/hprof/survey.h"

/* Whole heap records, and the headers of segments between them. */
struct hs_stretch {
    struct hs_span span; /* All zeros if the scout found none. */
    struct hs_tally tally;
    hs_u64_array class_offsets;
    bool has_plain_records;
    /* Each segment but the last ends exactly where the next starts. */
    uint32_t segment_count;
    uint64_t first_segment, last_segment, last_segment_end;
};

struct hs_scouts {
    struct hs_pool pool;
    const struct hs_section *section;
    uint64_t start; /* Of the first part. */
    uint32_t count;
    struct hs_stretch *stretches; /* By part. */
};

/* Forgets the earlier stretches, and finds some from the record at `offset` on. */
hs_status hs_send_scouts(struct hs_scouts *scouts, uint64_t offset);

static inline bool hs_is_scouted(const struct hs_scouts *scouts, uint64_t offset)
{
    return offset - scouts->start < (uint64_t)scouts->count * scouts->section->span_size;
}

/* The one that starts at `offset`, which is scouted, or NULL. */
static inline const struct hs_stretch *hs_stretch_at(const struct hs_scouts *scouts, uint64_t offset)
{
    const struct hs_stretch *stretch =
        &scouts->stretches[(offset - scouts->start) / scouts->section->span_size];
    return stretch->span.begin == offset && stretch->span.end > offset ? stretch : NULL;
}

#endif
