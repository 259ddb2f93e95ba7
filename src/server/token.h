/* The secret that an HTTP server shares with its clients. It is in a file, because every user can read a
 * command line. */
#ifndef SERVER_TOKEN_H
#define SERVER_TOKEN_H

#include "host/memory.h"

#include <stdbool.h>

/* Leaves `token` empty if `path` is NULL. Returns false after reporting why the file will not do. */
bool token_read(struct hs_buffer *token, const char *path);

/* Makes a random one. Returns false after reporting why it could not. */
bool token_make(struct hs_buffer *token);

/* The time that it takes does not tell how much of a guess is right. */
bool token_equals(const struct hs_buffer *token, struct hs_bytes given);

/* `authorization` is the header of that name, or NULL. */
bool token_is_in(const struct hs_buffer *token, const char *authorization);

#endif
