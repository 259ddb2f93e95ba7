/* One run over one trace: the load, then the metrics, the user's SQL and the prompt, each if it is asked for.
 */
#ifndef SHELL_SQL_STEPS_H
#define SHELL_SQL_STEPS_H

#include "shell/package_flags.h"
#include "shell/perfetto/flags.h"
#include "shell/results.h"
#include "shell/trace.h"

extern const struct flag query_string_flag, query_file_flag;
extern const struct flag *const step_flags[]; /* --interactive and --perf-file. */

/* The lists that every command takes which can open the prompt. */
#define PROMPT_FLAGS display_flags, FLAG_LIST(&strict_flag), load_flags, package_flags, ignored_perfetto_flags

/* In the order in which they run. Each may be NULL; with no metrics and no SQL, the prompt opens. */
struct sql_steps {
    const char *preparation_path;
    const char *metric_names, *metric_encoding;
    const char *sql;
    const char *sql_path;
    bool is_sql_an_operand; /* The last. */
};

/* The other operands are the trace. The arguments also give the flags above, --strict, and the display, load
 * and package flags. */
enum exit_code run_sql_steps(const struct arguments *arguments, struct sql_steps steps);

#endif
