/* The binaries that a profile names only by their paths, and that are used without being asked for. With no
 * build id to go by, one must be no newer than the profile, and have a call before each of its return
 * addresses. */
#ifndef HS_SYMBOLS_MAPPED_BINARIES_H
#define HS_SYMBOLS_MAPPED_BINARIES_H

#include <time.h>

#include "trackers/trackers.h"

/* Lists the files of these mappings as candidates. `written`, the profile's time, may be NULL. */
hs_status hs_note_mapped_binaries(struct hs_trackers *trackers, const hs_u32_array *mappings,
                                  const struct timespec *written, uint32_t trace_id);

/* Once all rows exist, judges the candidates, and names the frames that have no symbols from those that fit.
 */
hs_status hs_name_from_mapped_binaries(struct hs_trackers *trackers);

#endif
