/* The servers as the classic form starts them: with -D or --stdiod. */
#ifndef SHELL_SERVER_COMMANDS_H
#define SHELL_SERVER_COMMANDS_H

#include "shell/command.h"

extern const struct flag httpd_flag, stdiod_flag;
extern const struct flag *const classic_http_flags[];

/* One of the two flags is given. */
enum exit_code server_run_classic(const struct arguments *arguments);

#endif
