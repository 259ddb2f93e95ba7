/* Folders of SQL modules, read once and given to any number of handles. */
#ifndef HOST_PACKAGES_H
#define HOST_PACKAGES_H

#include <heapsql.h>

#include <stdbool.h>

/* All zeros is none. */
struct packages {
    struct package *items;
    size_t count;
};

/* Adds the folder that `place` names as DIR or DIR@NAME; the text is borrowed. Returns false after reporting
 * why it could not; either way, free the packages. */
bool packages_read(struct packages *packages, const char *place, bool replaces);

/* Returns false after reporting a package that the handle refuses. */
bool packages_add(const struct packages *packages, heapsql *handle);

void packages_free(struct packages *packages);

#endif
