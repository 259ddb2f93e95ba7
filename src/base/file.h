/* Reads a file at an offset, without moving its position. */
#ifndef HS_BASE_FILE_H
#define HS_BASE_FILE_H

#include "base/env.h"

/* Reads exactly `size` bytes. Returns an errno value, which is ENODATA if the file ends first, or 0. */
int hs_read_at(int fd, uint64_t offset, void *data, size_t size);

/* The status and message for what hs_read_at returned. */
hs_status hs_read_status(struct hs_env *env, int error);

#endif
