/* The few values that a redacted dump keeps. Each tells a size, a layout or a stage of an object's life, and
 * nothing of the program's data. */
#ifndef HS_IMPORTERS_HPROF_KEPT_VALUES_H
#define HS_IMPORTERS_HPROF_KEPT_VALUES_H

#include "base/bytes.h"
#include "tables/hprof_format.h"

/* `class_name` is that of the declaring class, with slashes or with dots. */
bool hs_is_kept_field(struct hs_bytes class_name, struct hs_bytes name, bool is_static);

enum { HS_LONGEST_KEPT_CHARS = 64 }; /* In bytes. */

/* Whether the contents of a char[] are the name or the value of the property that hs_resize_by_properties
 * looks for. */
bool hs_are_kept_chars(struct hs_bytes contents);

#endif
