/* Streams the members of a zip or tar archive into a handle. Nothing is written under a member's name. */
#ifndef SHELL_MEMBERS_H
#define SHELL_MEMBERS_H

#include "shell/source.h"
#include "shell/trace.h"

#define LIBARCHIVE_FILE "libarchive.so.13"

enum members_result {
    MEMBERS_FED,            /* If the library has failed, heapsql_finish says so. */
    MEMBERS_NOT_AN_ARCHIVE, /* Nothing has been reported. */
    MEMBERS_FAILED,         /* The cause has been reported, or is source->error. */
};

/* Damage to the archive goes into the handle's stats and warnings. */
enum members_result members_feed(struct trace *trace, struct source *source);

#endif
