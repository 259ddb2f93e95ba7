/* The flags that say where an output goes, and what it may replace. */
#ifndef SHELL_OUTPUT_FLAGS_H
#define SHELL_OUTPUT_FLAGS_H

#include "host/output_file.h"
#include "shell/arguments.h"

/* Every command that writes a file takes --force. */
extern const struct flag force_flag, output_file_flag;

/* `path`, with the leave that --force gives. */
struct output_place place_at(const char *path, const struct arguments *arguments);

/* The same for a path that -o or --output-dir gave. */
struct output_place place_named(const char *path, const struct arguments *arguments);

#endif
