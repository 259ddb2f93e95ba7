/* --add-sql-package and --override-sql-package. */
#ifndef SHELL_PACKAGE_FLAGS_H
#define SHELL_PACKAGE_FLAGS_H

#include "host/packages.h"
#include "shell/arguments.h"

extern const struct flag *const package_flags[];

/* Does packages_read for each of them. */
bool packages_read_flags(struct packages *packages, const struct arguments *arguments);

#endif
