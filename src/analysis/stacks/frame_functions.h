/* The functions of each frame, by the names to show a person. A frame has several when calls were inlined. */
#ifndef HS_ANALYSIS_STACKS_FRAME_FUNCTIONS_H
#define HS_ANALYSIS_STACKS_FRAME_FUNCTIONS_H

#include "analysis/derived.h"

/* One function of a frame. */
struct hs_frame_function {
    hs_string name;  /* For a person: deobfuscated, demangled, and never 0. */
    uint32_t symbol; /* HS_NONE if the frame has no symbols. */
};

struct hs_frame_functions {
    uint32_t *starts; /* By frame, and one more. The innermost function is first. */
    HS_ARRAY(struct hs_frame_function) functions;
};

extern const struct hs_derived_kind hs_frame_functions_kind;

static inline struct hs_range hs_functions_of(const struct hs_frame_functions *all, uint32_t frame)
{
    return (struct hs_range){all->starts[frame], all->starts[frame + 1]};
}

#endif
