#include "shell/command.h"

const struct command *const export_commands[] = {NULL};
