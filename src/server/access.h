/* Which HTTP requests are served: those that have the token or, without one, those of the server's own user.
 * Any web page can make that user's browser send some: they either name the page in Origin or Sec-Fetch-Site,
 * or, if the page has pointed its own name here, carry that in Host. */
#ifndef SERVER_ACCESS_H
#define SERVER_ACCESS_H

#include "host/memory.h"

#include <stdbool.h>

struct access {
    struct hs_buffer token;      /* Empty if there is none. */
    const char *origins, *hosts; /* Comma-separated, besides the built-in ones. */
    const char *address;         /* The name that the server listens on, or NULL. */
    bool accepts_addresses;      /* Any IP address will do as the host. */
};

struct caller {
    const char *host, *origin, *fetch_site, *authorization; /* NULL if the request lacks the header. */
    bool is_own_user;
};

bool access_lacks_token(const struct access *access, struct caller caller);

/* Whether it is for loopback, at any port, and no page but one from there has sent it. For any thread. */
bool access_is_from_own_page(struct caller caller);

/* Returns why the request is refused, or NULL. */
const char *access_refusal(const struct access *access, struct caller caller);

#endif
