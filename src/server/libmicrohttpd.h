/* Loaded only by the HTTP server: with GnuTLS behind it, linking it would slow every start. */
#ifndef SERVER_LIBMICROHTTPD_H
#define SERVER_LIBMICROHTTPD_H

#include "base/shared_library.h"

#include <microhttpd.h>

#define LIBMICROHTTPD_FUNCTIONS(X)                                                                           \
    X(MHD_add_response_header)                                                                               \
    X(MHD_create_response_from_buffer)                                                                       \
    X(MHD_create_response_from_callback)                                                                     \
    X(MHD_destroy_response)                                                                                  \
    X(MHD_get_connection_info)                                                                               \
    X(MHD_get_fdset2)                                                                                        \
    X(MHD_get_timeout)                                                                                       \
    X(MHD_lookup_connection_value)                                                                           \
    X(MHD_queue_response)                                                                                    \
    X(MHD_run)                                                                                               \
    X(MHD_start_daemon)                                                                                      \
    X(MHD_stop_daemon)

HS_SHARED_LIBRARY(libmicrohttpd, "libmicrohttpd.so.12", LIBMICROHTTPD_FUNCTIONS)

#endif
