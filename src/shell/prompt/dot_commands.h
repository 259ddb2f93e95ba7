/* The prompt's own commands, such as .tables, and the settings that they change. */
#ifndef SHELL_PROMPT_DOT_COMMANDS_H
#define SHELL_PROMPT_DOT_COMMANDS_H

#include "host/script.h"
#include "host/words.h"
#include "shell/results.h"
#include "shell/trace.h"

struct prompt_state {
    const struct trace *trace;
    struct display display;
    bool shows_time;
    bool has_quit;
    enum exit_code verdict; /* The worst of its checks. */
};

/* Runs SQL with the prompt's settings. */
void run_at_prompt(struct prompt_state *state, struct script *script);

/* `line` starts with the dot, and is changed. */
void dot_command_run(struct prompt_state *state, char *line);

/* Offers the names of the commands, or, given a line that starts with one, what its argument can be. */
void dot_command_offer_names(struct words *words);
void dot_command_offer_arguments(heapsql *handle, const char *line, struct words *words);

#endif
