/* What the names that profilers give their files say of the process, and of their order. */
#ifndef HS_IMPORTERS_SERIES_FILE_NAMES_H
#define HS_IMPORTERS_SERIES_FILE_NAMES_H

#include "base/bytes.h"

/* The part of a path that stands for the process, such as its pid. Empty if the name is not a profiler's. */
struct hs_bytes hs_process_in_name(struct hs_bytes path);

/* The same for the recording of a whole run. */
struct hs_bytes hs_run_in_name(struct hs_bytes path);

/* Whether two paths first differ in a number, if at all. Other words, such as before and after, tell no
 * order. */
bool hs_are_numbered(struct hs_bytes a, struct hs_bytes b);

#endif
