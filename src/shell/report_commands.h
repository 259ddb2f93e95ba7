/* The commands that answer a question about a trace with no SQL from the user. Each is also a dot command,
 * and can be run by a server or over a batch. */
#ifndef SHELL_REPORT_COMMANDS_H
#define SHELL_REPORT_COMMANDS_H

#include "shell/command.h"

extern const struct command report_command, top_command, why_command, diff_command, check_command,
    show_command, threads_command, search_command, dominators_command;

static inline bool takes_target(const struct command *command)
{
    return command == &why_command || command == &show_command || command == &search_command;
}

/* The flags that the library takes as options of the same name, and those of which it takes the file. */
extern const struct flag *const report_option_flags[], *const report_file_flags[];
extern const struct flag baseline_flag, html_flag, junit_flag, show_sql_flag;

#endif
