/* How ART, Android's runtime, was running each frame of a stack: interpreted, compiled, or inside the
 * runtime itself on the way from one managed method to the next. */
#ifndef HS_ANALYSIS_STACKS_ANNOTATIONS_H
#define HS_ANALYSIS_STACKS_ANNOTATIONS_H

#include "tables/store.h"

/* What is known on reaching a frame from the root. A zeroed one stands above the root. */
struct hs_annotation {
    uint8_t kind; /* 0 for none. Equal kinds have equal text. */
    bool under_managed_code, is_jni_trampoline;
};

/* The annotation of a frame, from that of its caller. */
struct hs_annotation hs_annotate_frame(const struct hs_store *store, struct hs_annotation caller,
                                       uint32_t frame);

/* Such as "jit"; NULL for none. */
const char *hs_annotation_text(struct hs_annotation annotation);

#endif
