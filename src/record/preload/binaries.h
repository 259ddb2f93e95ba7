/* Keeps the program's files in the recording's folder, so that frames can be named after a file is deleted or
 * rebuilt. */
#ifndef RECORD_PRELOAD_BINARIES_H
#define RECORD_PRELOAD_BINARIES_H

#include "base/common.h"

/* Returns the file's identity, or 0. The caller holds the dynamic loader's lock. */
uint64_t binary_keep(const char *path);

#endif
