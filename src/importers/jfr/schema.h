/* Fills a schema from the two kinds of record that describe a chunk's events. Both calls take a record's
 * bytes after its size and type, keep what they need, and clear *is_sound if it is damaged. */
#ifndef HS_IMPORTERS_JFR_SCHEMA_H
#define HS_IMPORTERS_JFR_SCHEMA_H

#include "importers/jfr/values.h"

/* A damaged record gives no types. */
hs_status hs_jfr_read_metadata(struct hs_jfr_schema *schema, struct hs_bytes record, bool *is_sound);

hs_status hs_jfr_read_constants(struct hs_jfr_schema *schema, struct hs_bytes record, bool *is_sound);

#endif
