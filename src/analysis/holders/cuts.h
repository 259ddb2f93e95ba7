/* The heap as it would be with some fields cleared and the instances of some classes gone. */
#ifndef HS_ANALYSIS_HOLDERS_CUTS_H
#define HS_ANALYSIS_HOLDERS_CUTS_H

#include "analysis/holders/groups.h"

/* clang-format off */
#define HS_CUT_ARGUMENTS \
    {"in_without_field_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT), \
     .doc = "The same for heap_graph_declared_field: the fields to clear, in all objects."}, \
    {"in_without_type_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT), \
     .doc = "The same for heap_graph_class: the classes whose instances are gone."}
/* clang-format on */

struct hs_cut {
    struct hs_bits ignored; /* The references that are cleared, or that never counted. */
    struct hs_bits alive;   /* By object. */
};

/* Reads those two arguments, and searches the whole heap. Its memory is from call.scratch. */
hs_status hs_make_cut(struct hs_derivation call, const char *function, const struct hs_argument *arguments,
                      struct hs_cut *cut);

#endif
