/* The numbering of the rows of heap_graph_object_data and heap_graph_primitive. In both, the stored rows of
 * Perfetto traces come first. The rest stand for what is in HPROF files. */
#ifndef HS_ANALYSIS_OBJECTS_OBJECT_VALUES_H
#define HS_ANALYSIS_OBJECTS_OBJECT_VALUES_H

#include "analysis/derived.h"

struct hs_object_values {
    const struct hs_graph *graph;
    hs_array data_rows, primitive_rows; /* Only their counts. */
    /* By data row, after the stored ones. */
    uint32_t *objects, *field_sets;
    /* By primitive row. The n-th mark belongs to set_objects[n]. */
    struct hs_marks set_starts;
    hs_u32_array set_objects;
};

extern const struct hs_derived_kind hs_object_values_kind;

/* HS_NONE for a stored row, or one that does not exist. */
static inline uint32_t hs_object_of_data(const struct hs_object_values *values, int64_t row)
{
    uint32_t stored = values->graph->object_data.count;
    return row >= stored && row < values->data_rows.count ? values->objects[row - stored] : HS_NONE;
}

#endif
