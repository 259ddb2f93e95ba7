/* Suggestions for a name that matches nothing. */
#ifndef HS_REPORTS_NEAR_NAMES_H
#define HS_REPORTS_NEAR_NAMES_H

#include "reports/document.h"

enum { HS_MOST_NEAR_NAMES = 5 };

/* Finds the names in the column `name` that are nearest to `wanted`, earlier ones first among equals.
 * Returns how many there are. */
size_t hs_find_near_names(const struct heapsql_section *names, const char *wanted,
                          const char *near[HS_MOST_NEAR_NAMES]);

#endif
