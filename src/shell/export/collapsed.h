/* Writes dumps as collapsed stacks, the input of flamegraph.pl, inferno and speedscope. */
#ifndef SHELL_EXPORT_COLLAPSED_H
#define SHELL_EXPORT_COLLAPSED_H

#include "host/output_file.h"
#include "shell/export/dumps.h"

struct collapsed_measure {
    bool is_total; /* All that was allocated, instead of what is unreleased. */
    bool is_count; /* Instead of bytes. */
};

/* Takes the last dump of each process and heap. Returns false after reporting why it could not. */
bool collapsed_write(struct output_file *file, const struct trace *trace, const struct dumps *dumps,
                     struct collapsed_measure measure);

#endif
