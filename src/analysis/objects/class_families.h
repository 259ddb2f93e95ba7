/* Matches classes to the rows of a constant table, by their own name or a superclass's. */
#ifndef HS_ANALYSIS_OBJECTS_CLASS_FAMILIES_H
#define HS_ANALYSIS_OBJECTS_CLASS_FAMILIES_H

#include "analysis/derived.h"

struct hs_family {
    uint32_t row;  /* The first that names the class or its nearest superclass. HS_NONE if none does. */
    uint32_t base; /* The class that it names. */
};

/* Each row of `table` starts with a class's name. Gives an array by class, from `derivation.kept`. */
hs_status hs_find_families(struct hs_derivation derivation, const void *table, size_t row_count,
                           size_t row_size, struct hs_family **families);

/* A damaged dump's superclasses may run in a circle, so no more than this many are looked at. */
enum { HS_DEEPEST_HIERARCHY = 64 };

#endif
