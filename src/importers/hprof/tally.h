/* What the survey counts of heap records. The tallies of stretches that follow each other add up. */
#ifndef HS_IMPORTERS_HPROF_TALLY_H
#define HS_IMPORTERS_HPROF_TALLY_H

#include "base/id_index.h"
#include "importers/hprof/jvm_sizes.h"
#include "importers/hprof/records.h"

/* Whole heap records, and perhaps headers of segments between them: one item of work in the later passes. All
 * start within the section's `span_size` of the first. */
struct hs_span {
    uint64_t begin, end;
    uint64_t last_array; /* The offset of its last array of references, or 0. */
    uint64_t last_array_end;
    uint32_t object_count;
};

/* A zeroed one is empty. */
struct hs_tally {
    uint64_t object_count, descents;
    uint64_t first_id, highest_id, lowest_id_inverted;
    uint64_t longest_record;
    struct hs_spacing spacing;
    bool names_heap; /* As only Android does. */
};

static HS_ALWAYS_INLINE void hs_tally_record(struct hs_tally *tally, struct hs_span *span,
                                             const struct hs_heap_record *record)
{
    const struct hs_object_header *header = &record->header;
    if (!HS_LIKELY(hs_is_object_tag(header->tag))) {
        tally->names_heap |= header->tag == HS_HPROF_HEAP;
        return;
    }
    if (!HS_LIKELY(tally->object_count++))
        tally->first_id = header->id;
    span->object_count++;
    tally->descents += header->id < tally->spacing.array_id;
    tally->highest_id = HS_MAX(tally->highest_id, header->id);
    tally->lowest_id_inverted = HS_MAX(tally->lowest_id_inverted, ~header->id);
    tally->longest_record = HS_MAX(tally->longest_record, record->size);
    hs_note_spacing(&tally->spacing, header);
    if (header->tag == HS_HPROF_OBJECT_ARRAY) {
        span->last_array = record->offset;
        span->last_array_end = record->offset + record->size;
    }
}

static inline void hs_add_tally(struct hs_tally *tally, const struct hs_tally *next)
{
    tally->names_heap |= next->names_heap;
    if (!next->object_count)
        return;
    tally->object_count += next->object_count;
    tally->descents += next->descents + (next->first_id < tally->spacing.array_id);
    tally->highest_id = HS_MAX(tally->highest_id, next->highest_id);
    tally->lowest_id_inverted = HS_MAX(tally->lowest_id_inverted, next->lowest_id_inverted);
    tally->longest_record = HS_MAX(tally->longest_record, next->longest_record);
    hs_add_spacing(&tally->spacing, next->first_id, &next->spacing);
}

static inline struct hs_id_census hs_census_of(const struct hs_tally *tally)
{
    return (struct hs_id_census){tally->object_count, ~tally->lowest_id_inverted, tally->highest_id,
                                 tally->spacing.id_bits, tally->descents};
}

#endif
