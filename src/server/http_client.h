/* The little of HTTP that query --remote needs: one POST to /rpc, whose reply is the RPC stream. */
#ifndef SERVER_HTTP_CLIENT_H
#define SERVER_HTTP_CLIENT_H

#include "base/bytes.h"

/* It is http://HOST[:PORT] or HOST:PORT, and no name or path of a Unix socket. */
bool is_http_server(const char *server);

/* Returns a descriptor from which the reply's body can be read to its end, or -1 after reporting why not.
 * `token` may be empty. */
int http_post_rpc(const char *server, const char *token, struct hs_bytes body);

#endif
