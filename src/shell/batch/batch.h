/* heapsql batch: one script, or one report, over many traces. */
#ifndef SHELL_BATCH_BATCH_H
#define SHELL_BATCH_BATCH_H

#include "shell/command.h"

extern const struct command batch_command;
extern const struct flag jobs_flag;

#endif
