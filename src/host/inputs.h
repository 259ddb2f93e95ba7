/* The files that this run has read. No output replaces one, and no output is open to anyone who cannot read
 * them all. Whatever opens one notes it here. For the main thread only. */
#ifndef HOST_INPUTS_H
#define HOST_INPUTS_H

#include <stdbool.h>
#include <sys/stat.h>

/* "-" is standard input. A pipe counts as private, because nothing says where its bytes came from. */
void inputs_note(const char *path);

/* The same for a trace, which may be a folder of files. */
void inputs_note_trace(const char *path);

/* For an input that is no file here, such as a server's trace. */
void inputs_note_private(void);

bool inputs_include(const struct stat *file);

bool is_same_file(const struct stat *a, const struct stat *b);

/* `mode`, less what would open `fd`, a file or folder in `folder`, to someone who cannot read every input. */
mode_t inputs_limit_mode(mode_t mode, int fd, const char *folder);

/* For the files that SQL makes, as with ATTACH: sets a private umask unless all may read the inputs. */
void inputs_limit_umask(void);

#endif
