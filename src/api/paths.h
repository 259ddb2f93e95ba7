/* The files that several paths, or a folder, stand for. */
#ifndef HS_API_PATHS_H
#define HS_API_PATHS_H

#include "base/array.h"

struct hs_listed_path {
    const char *path;
    const char *name; /* For messages. */
};

typedef HS_ARRAY(struct hs_listed_path) hs_listed_paths;

bool hs_is_folder(const char *path);

/* Each file once, in the natural order of the paths, so that the order they were given in changes no id. A
 * folder stands for its regular files that are not hidden. */
hs_status hs_list_paths(struct hs_pool *pool, const char *const *paths, size_t count, hs_listed_paths *files);

#endif
