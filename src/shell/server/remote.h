/* query --remote: the client of a server's Unix socket. */
#ifndef SHELL_SERVER_REMOTE_H
#define SHELL_SERVER_REMOTE_H

#include "shell/formats/format.h"

/* Runs the script on the server of this name or socket path, and prints as results_print does. */
bool remote_print(const char *server, const struct display *display, struct script *script);

#endif
