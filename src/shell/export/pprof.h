/* Writes one dump as a pprof profile, with the sample types that Perfetto gives it. */
#ifndef SHELL_EXPORT_PPROF_H
#define SHELL_EXPORT_PPROF_H

#include "host/output_file.h"
#include "shell/export/dumps.h"

/* A heap profile's sums are carried from one dump to the next, so pass each of a struct dumps once, in order.
 * Returns false after reporting why it could not. */
bool pprof_write(struct output_file *file, heapsql *handle, enum dump_kind kind, const struct dump *dump,
                 bool annotates);

#endif
