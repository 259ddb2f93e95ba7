/* Looks at many objects on all cores. */
#ifndef HS_ANALYSIS_OBJECTS_SWEEPS_H
#define HS_ANALYSIS_OBJECTS_SWEEPS_H

#include "analysis/derived.h"
#include "base/parallel.h"

struct hs_sweep {
    const struct hs_store *store;
    uint32_t count;  /* Of what it looks at: objects, references, or rows of the caller's. */
    size_t row_size; /* Of what it finds. */
    /* Appends to `found`, an array from `pool`. Its `store` has a cache of its own for reading files. */
    hs_status (*visit)(const void *context, const struct hs_store *store, struct hs_range range,
                       struct hs_pool *pool, void *found);
    const void *context;
};

/* Appends all that is found to `rows`, an array from `pool`, in the order of the ranges. */
hs_status hs_sweep(const struct hs_sweep *sweep, struct hs_pool *pool, void *rows);

/* Appends the objects of these classes, in their order. */
hs_status hs_list_instances(const struct hs_store *store, const struct hs_bits *classes, struct hs_pool *pool,
                            hs_u32_array *objects);

/* The objects that hold the static fields of classes, in their order. The result is an hs_u32_array. */
extern const struct hs_derived_kind hs_class_objects_kind;

#endif
