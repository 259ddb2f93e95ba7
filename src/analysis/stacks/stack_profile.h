/* Builds a pprof profile from the store's stacks. Declare the sample types first. Then, for each stack, push
 * its parts from the leaf to the root, end it, and add to the values of the sample that it gives. */
#ifndef HS_ANALYSIS_STACKS_STACK_PROFILE_H
#define HS_ANALYSIS_STACKS_STACK_PROFILE_H

#include "base/buffer.h"
#include "tables/store.h"

struct hs_stack_profile;

/* The builder lives in `pool`, which must not move. After a failure it is of no further use. */
hs_status hs_stack_profile_new(const struct hs_store *store, struct hs_pool *pool,
                               struct hs_stack_profile **out);

hs_status hs_stack_profile_add_type(struct hs_stack_profile *profile, struct hs_bytes type,
                                    struct hs_bytes unit);

/* A made-up frame that has only a name. */
hs_status hs_stack_profile_push_name(struct hs_stack_profile *profile, struct hs_bytes name);

hs_status hs_stack_profile_push_frame(struct hs_stack_profile *profile, uint32_t frame);

/* The callsite's frame and those of all its callers. Annotated names end in, for instance, " [jit]". */
hs_status hs_stack_profile_push_callsite(struct hs_stack_profile *profile, uint32_t callsite, bool annotated);

/* Equal stacks give the same sample. */
hs_status hs_stack_profile_end_stack(struct hs_stack_profile *profile, uint32_t *sample);

/* `type` counts from 0 in the order of declaration. */
void hs_stack_profile_add_value(struct hs_stack_profile *profile, uint32_t sample, uint32_t type,
                                int64_t value);

/* Gives the Profile message, which lives in the pool. Call it once. */
hs_status hs_stack_profile_finish(struct hs_stack_profile *profile, struct hs_buffer **out);

#endif
