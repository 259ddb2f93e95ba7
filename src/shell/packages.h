/* Folders of SQL modules, as --add-sql-package and --override-sql-package name them. */
#ifndef SHELL_PACKAGES_H
#define SHELL_PACKAGES_H

#include "shell/arguments.h"

#include <heapsql.h>

extern const struct flag *const package_flags[];

/* All zeros is none. */
struct packages {
    struct package *items;
    size_t count;
};

/* Reads the folders. Returns false after reporting why it could not; either way, free the packages. */
bool packages_read(struct packages *packages, const struct arguments *arguments);

/* Returns false after reporting a package that the handle refuses. */
bool packages_add(const struct packages *packages, heapsql *handle);

void packages_free(struct packages *packages);

#endif
