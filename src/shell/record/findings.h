/* Tells the user, on standard error, what a finished recording found and what it missed. */
#ifndef SHELL_RECORD_FINDINGS_H
#define SHELL_RECORD_FINDINGS_H

#include "shell/record/recording.h"

#include <heapsql.h>

/* `has_exited` is false if a signal ended the program. */
void print_gaps(const struct recording *recording, const char *program, bool has_exited);

/* `handle` is the trace, or NULL if it could not be read. `count` includes the errors that were not stored.
 */
void print_heap_errors(heapsql *handle, uint64_t count);

#endif
