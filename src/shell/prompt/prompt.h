/* The interactive prompt. */
#ifndef SHELL_PROMPT_PROMPT_H
#define SHELL_PROMPT_PROMPT_H

#include "shell/formats/format.h"
#include "shell/trace.h"

#include <stdio.h>

/* Runs statements and dot commands from `input`, which need not be a terminal, until it ends or the user
 * quits. Their errors do not end it; it returns false only if it could not read or write. */
bool prompt_run(const struct trace *trace, struct display display, FILE *input);

#endif
