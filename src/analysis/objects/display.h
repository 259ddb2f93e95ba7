/* A value as a person expects to read it: a string's text, a box's number, a date, a collection's size. */
#ifndef HS_ANALYSIS_OBJECTS_DISPLAY_H
#define HS_ANALYSIS_OBJECTS_DISPLAY_H

#include "analysis/objects/members.h"

enum { HS_USUAL_DISPLAY_LENGTH = 1000 };

/* Appends to `out`. A text in it that has more than `most` characters ends in an ellipsis there. Controls are
 * left as they are, for whatever prints it to spell out. */
hs_status hs_display(struct hs_store *store, struct hs_java_value value, uint32_t most,
                     struct hs_buffer *out);

/* Replaces a box by the primitive in it. */
hs_status hs_unbox(struct hs_store *store, struct hs_java_value *value);

#endif
