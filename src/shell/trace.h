/* Loads the trace that a command works on, and tells the user what is wrong with it. */
#ifndef SHELL_TRACE_H
#define SHELL_TRACE_H

#include "shell/command.h"

#include <heapsql.h>

struct trace {
    heapsql *handle;
    const char *name; /* What messages call it. */
    int64_t load_nanoseconds;
    bool is_damaged; /* An error or data_loss stat is positive. */
    bool is_archive;
    char name_of_several[sizeof "2147483647 files"];
};

/* The operands that make one trace. */
struct trace_paths {
    const char *const *at;
    int count;
};

/* All but the first `skipped` and the last `left`. */
static inline struct trace_paths trace_operands(const struct arguments *arguments, int skipped, int left)
{
    return (struct trace_paths){(const char *const *)arguments->operands + skipped,
                                arguments->operand_count - skipped - left};
}

/* For an output that is opened before the load. */
void trace_note_inputs(struct trace_paths paths);

extern const struct flag strict_flag, attach_flag;
extern const struct flag *const load_flags[];

/* Loads as the load_flags among the arguments say. `path` may be "-". Returns false after reporting why it
 * could not. Either way the caller closes trace->handle. */
bool trace_load(struct trace *trace, const char *path, const struct arguments *arguments);
bool trace_load_all(struct trace *trace, struct trace_paths paths, const struct arguments *arguments);

/* The steps of trace_load, for a caller that changes the options or loads many traces. A progress function
 * replaces the bar. The names must be open. */
struct names;
bool trace_read_options(struct heapsql_options *options, const struct arguments *arguments);
bool trace_read_names(struct names *names, const struct arguments *arguments);
bool trace_load_with(struct trace *trace, struct trace_paths paths, const struct arguments *arguments,
                     struct heapsql_options options, struct names *names);
bool trace_attach(struct trace *trace, const char *name, const char *path, struct names *names,
                  struct heapsql_options options);

/* Like trace_load, but without --attach. */
bool trace_load_alone(struct trace *trace, const char *path, const struct arguments *arguments);

/* Like trace_load, but only the file itself: no symbols, mappings or other traces. */
extern const struct flag *const bare_load_flags[];
bool trace_load_bare(struct trace *trace, const char *path, const struct arguments *arguments);

/* Closes the handle, and gives the exit code of a command that has `succeeded`, under --strict if it is
 * given. */
enum exit_code trace_finish(struct trace *trace, bool succeeded, const struct arguments *arguments);

#endif
