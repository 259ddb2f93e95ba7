/* The importer of collapsed stacks. */
#ifndef HS_IMPORTERS_COLLAPSED_COLLAPSED_H
#define HS_IMPORTERS_COLLAPSED_COLLAPSED_H

#include "importers/format.h"

/* Says no to a Perfetto trace, although both may start with a line feed. */
bool hs_looks_like_collapsed_stacks(struct hs_bytes start);
hs_status hs_import_collapsed_stacks(struct hs_file *file);

#endif
