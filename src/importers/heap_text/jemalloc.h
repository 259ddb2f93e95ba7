/* The importer of jemalloc's heap profiles, which end in the same memory map as gperftools'. */
#ifndef HS_IMPORTERS_HEAP_TEXT_JEMALLOC_H
#define HS_IMPORTERS_HEAP_TEXT_JEMALLOC_H

#include "importers/format.h"

#define HS_JEMALLOC_TYPE "jemalloc"
#define HS_JEMALLOC_START "heap_v2/"

bool hs_looks_like_jemalloc(struct hs_bytes start);
hs_status hs_import_jemalloc(struct hs_file *file);

#endif
