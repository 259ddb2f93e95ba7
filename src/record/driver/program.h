/* Finds the program to record and the library to preload, and starts the one with the other. Whatever fails
 * has reported why. */
#ifndef RECORD_DRIVER_PROGRAM_H
#define RECORD_DRIVER_PROGRAM_H

#include "host/memory.h"
#include "record/protocol.h"

#include <limits.h>
#include <signal.h>

/* As a shell has them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct program {
    char *const *words;
    char path[PATH_MAX];
    struct hs_buffer library;
    int pid;
    int failure; /* The exit code, after a call has failed. */
};

/* Also fails if the program is of a kind that cannot be recorded. Either way, free it. */
bool program_find(struct program *program, char *const *words);
void program_free(struct program *program);

/* Blocks `awaited` in this process only. The program gets the signal settings that heapsql was given. */
bool program_start(struct program *program, const struct settings *settings, const char *folder,
                   const sigset_t *awaited);

#endif
