/* The interactive prompt. */
#ifndef SHELL_PROMPT_PROMPT_H
#define SHELL_PROMPT_PROMPT_H

#include "shell/results.h"
#include "shell/trace.h"

#include <stdio.h>

/* Runs statements and dot commands from `input`, which need not be a terminal, until it ends or the user
 * quits. Their errors do not end it; it fails if it could not read or write. A script, which is not typed at
 * a terminal, also gives the worst exit code of its checks. */
enum exit_code prompt_run(const struct trace *trace, struct display display, FILE *input);

#endif
