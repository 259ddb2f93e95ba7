/* The flags that send a command to a server. */
#ifndef SHELL_REMOTE_FLAGS_H
#define SHELL_REMOTE_FLAGS_H

#include "shell/arguments.h"

extern const struct flag remote_flag, token_flag;
extern const struct flag *const remote_flags[];

#endif
