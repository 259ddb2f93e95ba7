/* The importers of profiles that are read whole: pprof, the text heap profiles of gperftools and Go, and
 * collapsed stacks.
 *
 * A sniffer takes the first HS_SNIFF_SIZE bytes, or the whole of a shorter file. Ask them in this order,
 * after the formats that have a signature. An importer takes the whole decompressed file, and borrows it
 * only until it returns. */
#ifndef HS_IMPORTERS_PROFILES_PROFILES_H
#define HS_IMPORTERS_PROFILES_PROFILES_H

#include "trackers/trackers.h"

bool hs_looks_like_heap_text(struct hs_bytes start);
hs_status hs_import_heap_text(struct hs_trackers *trackers, struct hs_bytes file);

/* Says no to a Perfetto trace, although both may start with a line feed. */
bool hs_looks_like_collapsed_stacks(struct hs_bytes start);
hs_status hs_import_collapsed_stacks(struct hs_trackers *trackers, struct hs_bytes file);

/* Says no to a Perfetto trace, which has only field 1 at the top. */
bool hs_looks_like_pprof(struct hs_bytes start);
hs_status hs_import_pprof(struct hs_trackers *trackers, struct hs_bytes file);

#endif
