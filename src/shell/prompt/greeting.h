/* The few lines that open the prompt: what the trace holds, and a first query to try. */
#ifndef SHELL_PROMPT_GREETING_H
#define SHELL_PROMPT_GREETING_H

#include "shell/trace.h"

void greeting_print(const struct trace *trace);

#endif
