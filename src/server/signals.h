/* How a server is stopped, and how it notices in mid-query that the client has gone. */
#ifndef SERVER_SIGNALS_H
#define SERVER_SIGNALS_H

#include <heapsql.h>

/* From now on SIGINT, SIGTERM and SIGHUP remove `socket_path`, unless it is NULL, and exit with 0. */
void signals_stop_server(const char *socket_path);

/* The same, and starts the timer behind the watch below. */
void signals_start(const char *socket_path);

/* The handle's query is cancelled once poll() finds `events` or a hang-up on the client's descriptor. NULL
 * and -1 end the watch. */
void signals_watch_handle(heapsql *handle);
void signals_watch_client(int fd, short events);

#endif
