/* Suggestions for a name that matches nothing. */
#ifndef SHELL_REPORTS_NEAR_NAMES_H
#define SHELL_REPORTS_NEAR_NAMES_H

#include "shell/reports/result.h"

enum { MOST_NEAR_NAMES = 5 };

/* Finds the names in the column `name` that are nearest to `wanted`, earlier ones first among equals.
 * Returns how many there are. */
size_t near_names_find(const struct result *names, const char *wanted, const char *near[MOST_NEAR_NAMES]);

#endif
