/* Named files that are removed if the program exits, or is ended by SIGINT, SIGTERM, SIGHUP or SIGPIPE,
 * before it is done with them. For the main thread only. */
#ifndef HOST_TEMPORARY_H
#define HOST_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

struct temporary {
    struct temporary *next;
    pid_t owner; /* A forked child leaves its parent's files alone. */
    char path[];
};

/* Creates a hidden file in `folder`, and opens it for reading and writing. Returns NULL, with errno set, if
 * it cannot. */
struct temporary *temporary_create(const char *folder, mode_t mode, int *fd);

/* Renames the file to `path`, or removes it if that fails or `path` is NULL. Frees `temporary`. Returns
 * whether it was renamed; errno says why not. */
bool temporary_finish(struct temporary *temporary, const char *path);

/* $TMPDIR, or the system's folder. */
const char *temporary_folder(void);

#endif
