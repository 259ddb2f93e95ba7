/* The Unix socket of a named server. Both ends make sure that the other belongs to the same user. A call that
 * returns false or -1 has reported why. */
#ifndef SERVER_SOCKET_H
#define SERVER_SOCKET_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/un.h>

bool socket_at_path(struct sockaddr_un *address, const char *path);

/* In the user's own folder of sockets, which it makes if need be. */
bool socket_of_name(struct sockaddr_un *address, const char *name);

/* Takes the place of a server that has died, but of no other file. The descriptor does not block. */
int socket_listen(const struct sockaddr_un *address);

/* Returns -1, silently, if no one is calling or it is another user. The descriptor does not block. */
int socket_accept(int listener);

/* Connects to the server of this name or socket path. */
int socket_connect(const char *server);

/* Stops that server, and returns once it has gone. */
bool socket_kill(const char *server);

#endif
