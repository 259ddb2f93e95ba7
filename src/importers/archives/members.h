/* The importer of zip and tar archives. Each member becomes a file of the input, and nothing is written under
 * its name. */
#ifndef HS_IMPORTERS_ARCHIVES_MEMBERS_H
#define HS_IMPORTERS_ARCHIVES_MEMBERS_H

#include "importers/format.h"

bool hs_looks_like_archive(struct hs_bytes start);
hs_status hs_begin_archive(struct hs_file *file);
hs_status hs_feed_archive(struct hs_file *file, struct hs_bytes bytes);
hs_status hs_end_archive(struct hs_file *file);
void hs_close_archive(struct hs_file *file);

#endif
