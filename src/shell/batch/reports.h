/* heapsql batch REPORT: one of the report commands over many traces. */
#ifndef SHELL_BATCH_REPORTS_H
#define SHELL_BATCH_REPORTS_H

#include "shell/batch/workers.h"

/* The report command of this name, or NULL. */
const struct command *batch_find_report(const char *name);

/* The first operand of job.arguments is the report's name. Only the options and names of the job are set. */
enum exit_code batch_run_report(const struct command *command, struct batch_job job, int worker_count);

#endif
