/* One request to an HTTP endpoint, and its reply: a path and a body in, bytes out. It uses no descriptor. */
#ifndef SERVER_EXCHANGE_H
#define SERVER_EXCHANGE_H

#include "server/stream.h"

struct exchange {
    const struct endpoint *endpoint;
    struct stream stream; /* Its input is the body, whatever the endpoint. */
};

enum reply_kind {
    REPLY_PROTOBUF,
    REPLY_TEXT,
    REPLY_UNSUPPORTED, /* Text that says so, for an endpoint of Perfetto's that has no field for an error. */
};

struct endpoint {
    const char *path;
    /* Appends the next piece of the reply, and returns whether there may be another. */
    bool (*reply)(struct exchange *exchange, struct hs_buffer *out);
    bool takes_body;
    enum reply_kind kind;
};

/* Returns false if no endpoint has this path. Either way, close the exchange. */
bool exchange_open(struct exchange *exchange, struct service *service, const char *path);
void exchange_close(struct exchange *exchange);

void exchange_add_body(struct exchange *exchange, struct hs_bytes bytes);

/* Once the body is whole, call it until it returns false. Each call appends a piece, which may be empty. */
bool exchange_reply(struct exchange *exchange, struct hs_buffer *out);

#endif
