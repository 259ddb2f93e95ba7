/* SQL text as users supply it: in an argument, a file or a pipe. */
#ifndef HOST_SCRIPT_H
#define HOST_SCRIPT_H

#include "host/memory.h"

struct script {
    const char *name; /* For error messages; NULL for what is typed at the prompt. Not owned. */
    struct hs_buffer sql;
};

/* The caller frees its sql. */
struct script script_of_argument(const char *sql);

/* Reads and tidies a file, or standard input for "-". Returns false after reporting why it could not.
 * Either way the caller frees script->sql. */
bool script_read(struct script *script, const char *path);

/* Decodes the bytes and makes every line end in \n. Returns false, after reporting it under `name`,
 * if the bytes cannot be SQL. */
bool script_tidy(struct hs_buffer *sql, const char *name);

/* Whether there is nothing but white space, semicolons and finished comments. */
bool script_is_blank(const char *sql);

/* Whether a path from the command line stands for standard input, and what messages call it. */
bool path_is_stdin(const char *path);
const char *path_name(const char *path);

#endif
