/* Finds the file of a program, and tells whether the recorder can be preloaded into it. heapsql links this
 * too. Nothing here allocates. */
#ifndef RECORD_EXECUTABLE_H
#define RECORD_EXECUTABLE_H

#include "record/protocol.h"

#include <limits.h>

/* Searches as execvp does. Returns 0 or an errno value. */
int executable_find(const char *name, char path[PATH_MAX]);

/* A script is judged by its interpreter. A file that cannot be read or run has no obstacle. */
enum gap_cause executable_obstacle(const char *path);

#endif
