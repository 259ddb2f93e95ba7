/* query --remote: the client of a server's Unix socket, or of its HTTP port. */
#ifndef SERVER_REMOTE_H
#define SERVER_REMOTE_H

#include "shell/formats/format.h"

/* Runs the script on the server of this name, socket path or URL, and prints as results_print does.
 * `token_path` may be NULL. */
bool remote_print(const char *server, const char *token_path, const struct display *display,
                  struct script *script);

#endif
