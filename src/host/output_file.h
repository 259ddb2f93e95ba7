/* An output file that appears whole or not at all: it is written under a temporary name beside its place, and
 * renamed at the end. A symbolic link is followed. Standard output ("-"), a pipe or a device is written
 * directly.
 *
 *     struct output_file file;
 *     bool is_whole = output_open(&file, place, FILE_TEXT) && output_write(&file, data, size);
 *     return output_finish(&file, is_whole);
 *
 * Two rules hold for every output. It is no more readable than the inputs (inputs.h) or the file that it
 * replaces. And it replaces only:
 *
 *  - text that heapsql does not read, or a database if it is one itself;
 *  - a file of its own kind, if the place is named or the bytes are the same;
 *  - any file but an input, if the place is forced.
 *
 * Every function that returns false has reported why. Open the file before a long load, so that a bad path
 * is found at once. */
#ifndef HOST_OUTPUT_FILE_H
#define HOST_OUTPUT_FILE_H

#include "host/file_kind.h"
#include "host/memory.h"

#include <stdbool.h>
#include <sys/types.h>

struct output_place {
    const char *path;
    bool is_named; /* By -o, and not by an operand, which a shell pattern may have supplied. */
    bool is_forced;
};

/* All zeros is a file that was never opened. */
struct output_file {
    const char *name; /* What messages call it. */
    struct output_place place;
    enum file_kind kind;
    bool is_open;
    int fd;
    mode_t mode;                 /* What it would have if all could read the inputs. */
    struct hs_buffer target;     /* Where it will appear. Empty if it is written directly. */
    struct temporary *temporary; /* NULL if it is written directly. */
};

/* The path is borrowed until the file is finished. A terminal is refused unless the kind is text. */
bool output_open(struct output_file *file, struct output_place place, enum file_kind kind);

/* Not buffered. Also fails, silently, after Ctrl-C at the prompt or when a pipe has been closed. */
bool output_write(struct output_file *file, const void *data, size_t size);

/* Writes all that can be read from `fd`. */
bool output_copy(struct output_file *file, int fd);

/* Sets the permissions and gives up the descriptor early, for a caller that finishes many files together. */
bool output_close(struct output_file *file);

/* Puts the file in its place if `is_whole`, and otherwise discards it. Returns whether it is in place. Call
 * it after a failed output_open too. */
bool output_finish(struct output_file *file, bool is_whole);

/* Opens, writes and finishes. */
bool output_save(struct output_place place, enum file_kind kind, const void *data, size_t size);

/* The permissions that the file will have, given the inputs so far. Private if it is written directly. */
mode_t output_mode(const struct output_file *file);

/* Like mkdir, for a folder of outputs. It reports nothing. */
bool output_make_folder(const char *path);

#endif
