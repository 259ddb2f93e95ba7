/* The importer of pprof profiles. */
#ifndef HS_IMPORTERS_PPROF_PPROF_H
#define HS_IMPORTERS_PPROF_PPROF_H

#include "importers/format.h"

/* Says no to a Perfetto trace, which has only field 1 at the top. */
bool hs_looks_like_pprof(struct hs_bytes start);
hs_status hs_import_pprof(struct hs_file *file);

#endif
