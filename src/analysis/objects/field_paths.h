/* Follows a path that a user wrote, such as `a.b[2].c`. */
#ifndef HS_ANALYSIS_OBJECTS_FIELD_PATHS_H
#define HS_ANALYSIS_OBJECTS_FIELD_PATHS_H

#include "analysis/objects/members.h"

/* An index counts in an array or among a collection's entries. A step that does not exist is HS_SQL. */
hs_status hs_follow_path(struct hs_store *store, uint32_t object, struct hs_bytes path,
                         struct hs_java_value *value);

#endif
