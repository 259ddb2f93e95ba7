/* The HTTP server, for Perfetto's Python client and others that speak its RPC. */
#ifndef SERVER_HTTP_H
#define SERVER_HTTP_H

#include "shell/arguments.h"

/* The flags have one set of names under `server http`, and another beside -D. */
enum { HTTP_PORT, HTTP_ADDRESS, HTTP_ORIGINS, HTTP_HOSTS, HTTP_TOKEN };

/* `flags` is in the order above. `trace_path` may be NULL. Returns false after reporting why it could not
 * serve. */
bool http_serve(const struct arguments *arguments, flag_list flags, const char *trace_path,
                int64_t idle_limit);

#endif
