/* The importer of heaptrack's recordings. */
#ifndef HS_IMPORTERS_HEAPTRACK_HEAPTRACK_H
#define HS_IMPORTERS_HEAPTRACK_HEAPTRACK_H

#include "importers/format.h"

bool hs_looks_like_heaptrack(struct hs_bytes start);
hs_status hs_begin_heaptrack(struct hs_file *file);
hs_status hs_feed_heaptrack(struct hs_file *file, struct hs_bytes bytes);
hs_status hs_end_heaptrack(struct hs_file *file);

#endif
