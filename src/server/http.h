/* The HTTP server, for Perfetto's Python client and others that speak its RPC. */
#ifndef SERVER_HTTP_H
#define SERVER_HTTP_H

#include "server/service.h"

struct http_options {
    const char *address;         /* NULL for loopback. */
    uint16_t port;               /* 0 for any that is free. */
    const char *token_path;      /* May be NULL. */
    const char *origins, *hosts; /* Comma-separated, besides the built-in ones and the address. */
};

/* Returns false after reporting why it could not serve. */
bool http_serve(const struct http_options *options, const struct service_options *service);

#endif
