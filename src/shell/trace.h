/* Loads the trace that a command works on, and tells the user what is wrong with it. */
#ifndef SHELL_TRACE_H
#define SHELL_TRACE_H

#include "shell/progress.h"

struct trace {
    heapsql *handle;
    const char *name; /* What messages call it. */
    int64_t load_nanoseconds;
    bool is_damaged; /* An error or data_loss stat is positive, or its archive is damaged. */
    struct progress progress;
};

/* `path` may be "-"; `options` need no size or progress. Returns false after reporting why it could not load.
 * Either way the caller closes trace->handle. */
bool trace_load(struct trace *trace, const char *path, struct heapsql_options options);

#endif
