/* Files that are read and written at an offset, and room on disk. */
#ifndef HS_BASE_FILE_H
#define HS_BASE_FILE_H

#include "base/env.h"

/* Reads exactly `size` bytes. Returns an errno value, which is ENODATA if the file ends first, or 0. */
int hs_read_at(int fd, uint64_t offset, void *data, size_t size);

/* The status and message for what hs_read_at returned. */
hs_status hs_read_status(struct hs_env *env, int error);

/* Returns an errno value, or 0. */
int hs_write_at(int fd, uint64_t offset, const void *data, size_t size);

/* False if the process's limit forbids a file of this size. Trying would raise a signal. */
bool hs_may_write_up_to(uint64_t size);

/* In bytes. 0 if there is no such folder. */
uint64_t hs_free_disk(const char *folder);

/* For what does not fit in memory: $TMPDIR, or else /var/tmp, since /tmp is often in memory itself. */
const char *hs_scratch_folder(void);

/* A private file there that has no name. -1 with errno set if there can be none. */
int hs_open_scratch_file(void);

#endif
