#include "shell/command.h"

const struct command *const record_commands[] = {NULL};
