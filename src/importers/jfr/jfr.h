/* Java Flight Recorder files: their allocation events and old-object samples. */
#ifndef HS_IMPORTERS_JFR_JFR_H
#define HS_IMPORTERS_JFR_JFR_H

#include "importers/format.h"

bool hs_looks_like_jfr(struct hs_bytes start);
hs_status hs_import_jfr(struct hs_file *file);

#endif
