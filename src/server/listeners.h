/* The TCP sockets on which the HTTP server listens. */
#ifndef SERVER_LISTENERS_H
#define SERVER_LISTENERS_H

#include "host/memory.h"

#include <netinet/in.h>
#include <stdbool.h>

enum { MOST_LISTENERS = 8, DEFAULT_HTTP_PORT = 9001 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct listeners {
    int fds[MOST_LISTENERS]; /* They do not block. The caller closes them. */
    size_t count;
    bool is_exposed;       /* One of them is not on loopback. */
    struct hs_buffer urls; /* For people to read. The caller frees it. */
};

/* Listens on every address of `host`, or on loopback for NULL. Port 0 is any that is free. Without a token,
 * only loopback will do. Returns false after reporting why it could not. */
bool listeners_open(struct listeners *listeners, const char *host, uint16_t port, bool has_token);

#endif
