/* Writes a plain tar archive. The same members always give the same bytes. */
#ifndef SHELL_EXPORT_TAR_H
#define SHELL_EXPORT_TAR_H

#include "base/bytes.h"
#include "host/output_file.h"

struct tar_member {
    const char *name;
    const char *path;      /* A regular file to copy, or NULL. */
    struct hs_bytes bytes; /* Otherwise these. If there are none, the member is left out. */
};

/* Returns false after reporting why it could not. */
bool tar_write(struct output_file *file, const struct tar_member *members, size_t count);

#endif
