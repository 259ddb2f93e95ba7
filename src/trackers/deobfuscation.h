/* Gives classes, fields and Java frames their names in the source. It is opened once all rows exist. A later
 * mapping overwrites an earlier one, except in frames whose obfuscated line the earlier one has replaced. */
#ifndef HS_TRACKERS_DEOBFUSCATION_H
#define HS_TRACKERS_DEOBFUSCATION_H

#include "trackers/class_mapping.h"
#include "trackers/trackers.h"

/* Works out each Java frame's package. That counts unreadable paths, so a load does it even with no mapping.
 */
hs_status hs_open_deobfuscator(struct hs_trackers *trackers);

/* The same for a store whose load has ended, and new trackers. What follows is counted in the first scope. */
hs_status hs_reopen_deobfuscator(struct hs_trackers *trackers);

/* A mapping is begun, given a class at a time, and ended. It opens the deobfuscator if nothing has. */
hs_status hs_begin_mapping(struct hs_trackers *trackers);
hs_status hs_deobfuscate(struct hs_trackers *trackers, const struct hs_class_mapping *mapping);

/* Does what needs all of the mapping's classes. If none matched, the warning is placed at `offset`. */
hs_status hs_end_mapping(struct hs_trackers *trackers, struct hs_bytes package, struct hs_cell offset);

#endif
