/* libmicrohttpd's callbacks: they check a request's headers, gather its body, and stream the reply. */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include "server/access.h"
#include "server/libmicrohttpd.h"
#include "server/service.h"

struct http_server {
    struct libmicrohttpd call;
    struct access access;
    struct service service;
};

/* The first argument of each is the struct http_server. */
void http_connection_note(void *server, struct MHD_Connection *connection, void **own_user_mark,
                          enum MHD_ConnectionNotificationCode event);
enum MHD_Result http_request_advance(void *server, struct MHD_Connection *connection, const char *path,
                                     const char *method, const char *version, const char *data, size_t *size,
                                     void **state);
void http_request_end(void *server, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode cause);

#endif
