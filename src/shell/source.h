/* The bytes of the file or pipe that a command is given. They can be read a second time, because only the
 * library's first look at them shows that they are an archive. */
#ifndef SHELL_SOURCE_H
#define SHELL_SOURCE_H

#include "host/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

struct source {
    int fd;
    off_t start;         /* -1 for a pipe. */
    struct buffer bytes; /* The last that were read. While `has_all`, all that were. */
    bool has_all, is_replaying;
    int error; /* The errno value of a failed read. */
};

/* `path` may be "-". Returns false, with errno set, if it cannot be opened. */
bool source_open(struct source *source, const char *path);
void source_close(struct source *source);

/* Points *data at the next bytes and returns their number: 0 at the end, or -1 after an error. */
ssize_t source_read(struct source *source, const void **data);

/* Goes back to the start. Returns false if too much of a pipe has been read. */
bool source_rewind(struct source *source);

#endif
