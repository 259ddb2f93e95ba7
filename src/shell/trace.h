/* Loads the trace that a command works on, and tells the user what is wrong with it. */
#ifndef SHELL_TRACE_H
#define SHELL_TRACE_H

#include "shell/arguments.h"
#include "shell/progress.h"

struct trace {
    heapsql *handle;
    const char *name; /* What messages call it. */
    int64_t load_nanoseconds;
    bool is_damaged; /* An error or data_loss stat is positive, or its archive is damaged. */
    struct progress progress;
};

extern const struct flag strict_flag;
extern const struct flag *const load_flags[];

/* Loads as the load_flags among the arguments say. `path` may be "-". Returns false after reporting why it
 * could not. Either way the caller closes trace->handle. */
bool trace_load(struct trace *trace, const char *path, const struct arguments *arguments);

#endif
