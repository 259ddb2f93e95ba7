/* Serves the RPC stream on descriptors: to the clients of a Unix socket, or on standard input and output. */
#ifndef SERVER_CLIENTS_H
#define SERVER_CLIENTS_H

#include "server/service.h"

/* Returns once the server has been idle for its limit. `listener` does not block. */
void clients_serve_socket(struct service *service, int listener);

/* Opens a service, and returns at the end of the input: false after reporting that it was no RPC stream, or
 * could not be answered. */
bool clients_serve_stdio(const struct service_options *options);

#endif
