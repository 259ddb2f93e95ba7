/* The list of the commands that answer a question, in the order of the help. */
#include "shell/reports/question.h"

const struct command *const report_commands[] = {&report_question.command, &top_question.command,
                                                 &why_question.command,    &diff_question.command,
                                                 &check_question.command,  NULL};
