/* Builds a pprof profile from the store's stacks. Declare the sample types first. Then, for each stack, push
 * its parts from the leaf to the root, end it, and add to the values of the sample that it gives. */
#ifndef HS_ANALYSIS_PPROF_H
#define HS_ANALYSIS_PPROF_H

#include "tables/store.h"

struct hs_pprof;

/* The builder lives in `pool`, which must not move. After a failure it is of no further use. */
hs_status hs_pprof_new(const struct hs_store *store, struct hs_pool *pool, struct hs_pprof **out);

hs_status hs_pprof_add_sample_type(struct hs_pprof *pprof, struct hs_bytes type, struct hs_bytes unit);

/* A made-up frame that has only a name. */
hs_status hs_pprof_push_name(struct hs_pprof *pprof, struct hs_bytes name);

hs_status hs_pprof_push_frame(struct hs_pprof *pprof, uint32_t frame);

/* The callsite's frame and those of all its callers. Annotated names end in, for instance, " [jit]". */
hs_status hs_pprof_push_callsite(struct hs_pprof *pprof, uint32_t callsite, bool annotated);

/* Equal stacks give the same sample. */
hs_status hs_pprof_end_stack(struct hs_pprof *pprof, uint32_t *sample);

/* `type` counts from 0 in the order of declaration. */
void hs_pprof_add_value(struct hs_pprof *pprof, uint32_t sample, uint32_t type, int64_t value);

/* Appends the Profile message, uncompressed. */
hs_status hs_pprof_write(struct hs_pprof *pprof, struct hs_buffer *out);

#endif
