/* What Perfetto has and heapsql leaves out, so that asking for it is not answered as a typing mistake is. */
#ifndef HS_SQL_DIALECT_ABSENT_H
#define HS_SQL_DIALECT_ABSENT_H

#include "base/bytes.h"

/* Ends a message about something that is missing. */
#define HS_ABSENT_NOTE "; heapsql covers memory data only, see docs/reference/compatibility.md"

bool hs_is_absent_table(const char *name);

/* Whether Perfetto's standard library has this package. */
bool hs_is_perfetto_package(struct hs_bytes name);

#endif
