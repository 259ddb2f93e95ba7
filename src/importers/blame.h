/* Makes messages say which of several files they are about, so that importers need not know. */
#ifndef HS_IMPORTERS_BLAME_H
#define HS_IMPORTERS_BLAME_H

#include "tables/store.h"

/* Puts the file's name before the warnings from row `first_warning` on, and before the message of a failed
 * `status`, which it returns. A file without a name (0) changes nothing. */
hs_status hs_blame(struct hs_store *store, hs_string file_name, uint32_t first_warning, hs_status status);

#endif
