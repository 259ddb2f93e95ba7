/* Which HTTP requests are served. Any web page can make a browser send some to this machine: they either name
 * the page in Origin or Sec-Fetch-Site, or, if the page has pointed its own name here, carry that in Host. */
#ifndef SHELL_SERVER_ACCESS_H
#define SHELL_SERVER_ACCESS_H

#include "shell/util/buffer.h"

#include <stdbool.h>

struct access {
    struct buffer origins, hosts; /* Comma-separated, besides the built-in ones. */
    bool accepts_addresses;       /* Any IP address will do as the host. */
};

/* Each is NULL if the request lacks the header. */
struct caller {
    const char *host, *origin, *fetch_site;
};

/* Returns why the request is refused, or NULL. */
const char *access_refusal(struct access *access, struct caller caller);

void access_free(struct access *access);

#endif
