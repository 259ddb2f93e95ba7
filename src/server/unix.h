/* heapsql server unix: a trace that stays loaded behind a socket, in the foreground or as a daemon. */
#ifndef SERVER_UNIX_H
#define SERVER_UNIX_H

#include "shell/arguments.h"

#include <stdint.h>

extern const struct flag *const unix_flags[];

/* `trace_path` may be NULL. Returns false after reporting why it could not serve. */
bool unix_serve(const struct arguments *arguments, const char *trace_path, int64_t idle_limit);

#endif
