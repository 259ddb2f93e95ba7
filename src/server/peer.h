/* Who is at the other end of a TCP connection within this machine. */
#ifndef SERVER_PEER_H
#define SERVER_PEER_H

#include <stdbool.h>

/* Whether the other end is a socket of this user's. False if that cannot be told. For any thread. */
bool peer_is_own_user(int fd);

#endif
