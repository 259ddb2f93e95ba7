/* One client's side of the RPC stream: bytes in, replies out. It uses no descriptor. */
#ifndef SERVER_STREAM_H
#define SERVER_STREAM_H

#include "server/frames.h"
#include "server/service.h"

struct stream {
    struct service *service;
    struct frames input; /* The transport adds to it. */
    bool has_all_input;  /* The transport sets it. */
    bool is_broken;      /* A fatal error has been sent. */
    int64_t last_seq;
    struct open_query *open; /* Whose result is being sent. */
    Hs__Rpc__Method method;  /* Of that query. */
    bool goes_on;
};

/* Appends the next reply. Returns false if there is none until more input comes. */
bool stream_reply(struct stream *stream, struct hs_buffer *out);

void stream_free(struct stream *stream);

#endif
