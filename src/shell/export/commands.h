/* The commands that write a trace, or what belongs with it, to a file. */
#ifndef SHELL_EXPORT_COMMANDS_H
#define SHELL_EXPORT_COMMANDS_H

#include "shell/command.h"
#include "shell/output_flags.h"

extern const struct command convert_command, bundle_command, util_command;

/* All that `export sqlite` does. The arguments give the load_flags and --strict. */
enum exit_code export_trace(const char *input, struct output_place output, const struct arguments *arguments);

/* "-" if there is no such operand. */
const char *operand_or_stream(const struct arguments *arguments, int index);

/* Where -o says to write, or else the operand at `index`, or else standard output. Returns false after
 * reporting that both are given. */
bool read_output_operand(struct output_place *place, const struct arguments *arguments, int index);

#endif
