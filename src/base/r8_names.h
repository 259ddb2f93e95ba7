/* Names that R8 makes up, which both a mapping and a dump may hold. */
#ifndef HS_BASE_R8_NAMES_H
#define HS_BASE_R8_NAMES_H

#include "base/bytes.h"

/* The field that says which of the merged classes an instance is of. */
static inline bool hs_is_class_id_field(struct hs_bytes name)
{
    return hs_starts_with(name, "$r8$classId") || hs_equal(name, hs_text("$cid"));
}

#endif
