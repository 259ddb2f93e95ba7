/* libmicrohttpd's callbacks, which run on a thread for each connection. Every path starts with the token.
 *
 *     GET  /TOKEN/          the page, and beside it its assets
 *     GET  /TOKEN/status    how far the load is
 *     POST /TOKEN/query     runs the body, which is SQL; takes ?console=NAME, ?rows=N and ?format=csv
 *     GET  /TICKET/         leads the server's own user to the page */
#ifndef EXPLORER_REQUESTS_H
#define EXPLORER_REQUESTS_H

#include "explorer/sessions.h"
#include "host/memory.h"
#include "server/libmicrohttpd.h"

#include <stdatomic.h>

struct site {
    struct libmicrohttpd call;
    /* Every user can read the browser's command line, so that gets the ticket, which is of no use to them. */
    struct hs_buffer token, ticket;
    const char *trace_name, *before_name; /* The second may be NULL. */
    atomic_int stage;
    atomic_uint_least64_t done, total;
    atomic_bool is_ready; /* The sessions have their trace. */
    struct sessions sessions;
};

/* The first argument of each is the struct site. */
enum MHD_Result explorer_request_advance(void *site, struct MHD_Connection *connection, const char *path,
                                         const char *method, const char *version, const char *data,
                                         size_t *size, void **state);
void explorer_request_end(void *site, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode cause);

#endif
