/* One run over one trace: the load, then the metrics, the user's SQL and the prompt, each if it is asked for.
 */
#ifndef SHELL_JOB_H
#define SHELL_JOB_H

#include "shell/command.h"

extern const struct flag query_string_flag, query_file_flag, interactive_flag, perf_file_flag;

/* In the order in which they run. Each may be NULL; with no metrics and no SQL, the prompt opens. */
struct job_steps {
    const char *preparation_path;
    const char *metric_names, *metric_encoding;
    const char *sql;
    const char *sql_path;
};

/* The trace is the first operand. The arguments also give the flags above, --strict, and the display, load
 * and package flags. */
enum exit_code job_run(const struct arguments *arguments, struct job_steps steps);

#endif
