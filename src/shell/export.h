/* The commands that write a trace, or what belongs with it, to a file. */
#ifndef SHELL_EXPORT_H
#define SHELL_EXPORT_H

#include "shell/output_flags.h"
#include "shell/trace.h"

#include <heapsql.h>

extern const struct command convert_command, bundle_command, redact_command, util_command;

/* Takes one of the library's exports to a file, and its warnings to the console. */
struct sink {
    const struct trace *trace;
    struct output_file *file;
    bool has_failed; /* And has said why. */
};

struct heapsql_output sink_output(struct sink *sink);

/* Takes the export's status. Returns false, with the cause reported, if it has failed. */
bool sink_finish(const struct sink *sink, heapsql_status status);

/* The database appears whole or not at all. Returns false after reporting why it could not be written. */
bool export_sqlite(heapsql *handle, struct output_place place);

/* All that `export sqlite` does. The arguments give the load_flags and --strict. */
enum exit_code export_trace(struct trace_paths input, struct output_place output,
                            const struct arguments *arguments);

/* "-" if there is no such operand. */
const char *operand_or_stream(const struct arguments *arguments, int index);

/* Where -o says to write, or else the operand at `index`, or else standard output. Returns false after
 * reporting that both are given. */
bool read_output_operand(struct output_place *place, const struct arguments *arguments, int index);

#endif
