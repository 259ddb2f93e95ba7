/* V8's .heapsnapshot files, from Node, Chrome, Electron and Deno. */
#ifndef HS_IMPORTERS_V8_SNAPSHOT_H
#define HS_IMPORTERS_V8_SNAPSHOT_H

#include "base/bytes.h"

struct hs_file;

bool hs_looks_like_v8_snapshot(struct hs_bytes start);

/* With its keys in alphabetical order, the layout comes after the numbers, so it cannot be read in one pass.
 */
bool hs_looks_like_sorted_v8_snapshot(struct hs_bytes start);

hs_status hs_import_v8_snapshot(struct hs_file *file);

#endif
