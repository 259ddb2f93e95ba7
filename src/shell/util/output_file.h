/* An output file that appears whole or not at all: it is written under a temporary name beside its place, and
 * renamed at the end. A symbolic link is followed, and a file that is replaced keeps its permissions.
 * Standard output ("-"), a pipe or a device is written directly.
 *
 *     struct output_file file;
 *     bool is_whole = output_open(&file, path, OUTPUT_TEXT) && output_write(&file, data, size);
 *     return output_finish(&file, is_whole);
 *
 * Every function that returns false has reported why. Open the file before a long load, so that a bad path
 * is found at once. */
#ifndef SHELL_UTIL_OUTPUT_FILE_H
#define SHELL_UTIL_OUTPUT_FILE_H

#include "shell/util/buffer.h"

#include <stdbool.h>

enum output_kind {
    OUTPUT_TEXT,   /* It replaces no binary file. */
    OUTPUT_BINARY, /* A terminal is refused. */
};

/* All zeros is a file that was never opened. */
struct output_file {
    const char *name; /* What messages call it. */
    bool is_open;
    int fd;
    struct buffer target;        /* Where it will appear. Empty if it is written directly. */
    struct temporary *temporary; /* NULL if it is written directly. */
};

/* `path` is borrowed until the file is finished. */
bool output_open(struct output_file *file, const char *path, enum output_kind kind);

/* Not buffered. Also fails, silently, after Ctrl-C at the prompt or when a pipe has been closed. */
bool output_write(struct output_file *file, const void *data, size_t size);

/* Writes all that can be read from `fd`. */
bool output_copy(struct output_file *file, int fd);

/* Gives up the descriptor early, for a caller that finishes many files together. */
bool output_close(struct output_file *file);

/* Puts the file in its place if `is_whole`, and otherwise discards it. Returns whether it is in place. Call
 * it after a failed output_open too. */
bool output_finish(struct output_file *file, bool is_whole);

/* Opens, writes and finishes. */
bool output_save(const char *path, enum output_kind kind, const void *data, size_t size);

/* From now on no output may replace this file, by any name. "-" is standard input. trace_load calls it, and
 * any thread may. */
void output_protect(const char *input_path);

#endif
