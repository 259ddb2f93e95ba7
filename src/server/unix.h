/* heapsql server unix: a trace that stays loaded behind a socket, in the foreground or as a daemon. */
#ifndef SERVER_UNIX_H
#define SERVER_UNIX_H

#include "server/service.h"

struct unix_options {
    const char *name, *path; /* Of the socket; at most one. With neither, the name is made from the pid. */
    bool is_daemon;
};

/* Returns false after reporting why it could not serve. A daemon returns in both processes. */
bool unix_serve(const struct unix_options *options, const struct service_options *service);

#endif
