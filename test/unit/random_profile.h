/* Random heap profiles of one heap, with a model that a test can hold the tables against. Stacks share
 * their outer frames, frames have symbols with inlining, and the dumps are continuous. */
#ifndef TEST_RANDOM_PROFILE_H
#define TEST_RANDOM_PROFILE_H

#include "trace_builder.h"

enum { DEEPEST_MODEL_STACK = 6, MODEL_FRAME_SIZE = 16 };

struct profile_shape {
    uint32_t frames, stacks, dumps;
    uint32_t process, heap;  /* Any small numbers; profiles with equal ones add up. */
    uint32_t more_libraries; /* Besides libapp.so, which alone has symbols. */
    bool has_huge_sizes;
};

struct model_stack {
    uint32_t depth;
    uint64_t
        frames[DEEPEST_MODEL_STACK]; /* Outermost first. A frame's rel_pc is MODEL_FRAME_SIZE times this. */
    int64_t allocated_bytes, freed_bytes, allocated_count, freed_count; /* At the last dump. */
};

/* Adds a profile at times after all that the trace holds, and returns the `shape.stacks` models. Two of them
 * may have the same frames. */
const struct model_stack *add_random_profile(struct test_trace *trace, struct profile_shape shape);

#endif
