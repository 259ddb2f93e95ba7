/* What the names that profilers give their files say of the process. */
#ifndef HS_IMPORTERS_SERIES_FILE_NAMES_H
#define HS_IMPORTERS_SERIES_FILE_NAMES_H

#include "base/bytes.h"

/* The part of a path that stands for the process, such as its pid. Empty if the name is not a profiler's. */
struct hs_bytes hs_process_in_name(struct hs_bytes path);

#endif
