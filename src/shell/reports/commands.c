#include "shell/command.h"

const struct command *const report_commands[] = {NULL};
