/* Which classes of the source R8 merged into a class, and how an instance tells them apart. */
#ifndef HS_SYMBOLS_MERGED_CLASSES_H
#define HS_SYMBOLS_MERGED_CLASSES_H

#include "base/buffer.h"
#include "symbols/mapped_class.h"

/* Gives the fields of `class->ids` their obfuscated names, or fills `class->merged` from the members if no
 * comment has. Its names may then point into `text`. */
hs_status hs_mapping_complete_merges(struct mapped_class *class, struct hs_buffer *text);

#endif
