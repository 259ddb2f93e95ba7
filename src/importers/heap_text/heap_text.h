/* The importer of the text heap profiles of gperftools and Go. */
#ifndef HS_IMPORTERS_HEAP_TEXT_HEAP_TEXT_H
#define HS_IMPORTERS_HEAP_TEXT_HEAP_TEXT_H

#include "importers/format.h"

bool hs_looks_like_heap_text(struct hs_bytes start);
hs_status hs_import_heap_text(struct hs_file *file);

#endif
