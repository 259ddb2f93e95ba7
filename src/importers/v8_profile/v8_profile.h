/* The importer of V8's sampling heap profiles (.heapprofile). */
#ifndef HS_IMPORTERS_V8_PROFILE_V8_PROFILE_H
#define HS_IMPORTERS_V8_PROFILE_V8_PROFILE_H

#include "importers/format.h"

bool hs_looks_like_v8_profile(struct hs_bytes start);
hs_status hs_import_v8_profile(struct hs_file *file);

#endif
