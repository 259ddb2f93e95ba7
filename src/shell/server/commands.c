#include "shell/command.h"

const struct command *const server_commands[] = {NULL};
