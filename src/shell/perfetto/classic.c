/* The form without a command, as Perfetto's shell has it: flags say what to do. */
#include "shell/export.h"
#include "shell/output_flags.h"
#include "shell/server_commands.h"
#include "shell/sql_steps.h"

static const struct flag export_flag = {"export", "e", "FILE", "The same as export sqlite -o FILE"};
static const struct flag run_metrics_flag = {"run-metrics", "", "A,B", "The same as metrics --run"};
static const struct flag metrics_output_flag = {"metrics-output", "", "FORMAT",
                                                "The same as metrics --output"};
static const struct flag pre_metrics_flag = {"pre-metrics", "", "FILE", "The same as metrics --pre"};
/* Known here so that it may come before the word "query". */
static const struct flag classic_remote_flag = {"remote", "", "NAME"};

static const flag_list classic_sql_flags = FLAG_LIST(&query_string_flag, &query_file_flag);
static const flag_list classic_metric_flags =
    FLAG_LIST(&run_metrics_flag, &metrics_output_flag, &pre_metrics_flag);

static bool refuse_step_flags(const struct arguments *arguments, const char *mode)
{
    return refuse_flags(arguments, classic_sql_flags, mode) && refuse_flags(arguments, step_flags, mode) &&
           refuse_flags(arguments, classic_metric_flags, mode);
}

static bool flags_belong_together(const struct arguments *arguments)
{
    bool is_http = flag_value(arguments, &httpd_flag);
    if (!refuse_flags(arguments, FLAG_LIST(&classic_remote_flag),
                      "this form; use 'heapsql query --remote'") ||
        (!is_http && !refuse_flags(arguments, classic_http_flags, "a run without -D")))
        return false;
    if (is_http || flag_value(arguments, &stdiod_flag))
        return refuse_step_flags(arguments, "a server") &&
               refuse_flags(arguments, FLAG_LIST(&export_flag, &strict_flag), "a server");
    if (flag_value(arguments, &export_flag))
        return refuse_step_flags(arguments, "--export");
    return flag_value(arguments, &run_metrics_flag) ||
           refuse_flags(arguments, classic_metric_flags, "a run without --run-metrics");
}

static enum exit_code run_classic(const struct arguments *arguments)
{
    if (!flags_belong_together(arguments))
        return EXIT_FAILED;
    if (flag_value(arguments, &httpd_flag) || flag_value(arguments, &stdiod_flag))
        return server_run_classic(arguments);
    if (flag_value(arguments, &export_flag))
        return export_trace(trace_operands(arguments, 0, 0),
                            place_at(flag_value(arguments, &export_flag), arguments), arguments);
    return run_sql_steps(arguments,
                         (struct sql_steps){.preparation_path = flag_value(arguments, &pre_metrics_flag),
                                            .metric_names = flag_value(arguments, &run_metrics_flag),
                                            .metric_encoding = flag_value(arguments, &metrics_output_flag),
                                            .sql = flag_value(arguments, &query_string_flag),
                                            .sql_path = flag_value(arguments, &query_file_flag)});
}

const struct command classic_command = {
    .operands = "TRACE...",
    .summary = "Load a heap trace and query it in SQL",
    .details = "With -Q or -q the results are printed, as CSV by default. With neither, a prompt\n"
               "opens. TRACE is a Perfetto trace, an HPROF dump, a JFR recording, a V8 heap\n"
               "snapshot or profile, collapsed stacks, or a profile from pprof, gperftools,\n"
               "jemalloc, heaptrack, massif or DHAT. It may be compressed, a zip or tar archive,\n"
               "or a folder; - is standard input. Several files of one process are one heap.\n"
               "'heapsql help COMMAND' describes a command and its own flags.\n"
               "\n"
               "  heapsql report app.hprof\n"
               "  heapsql app.hprof -Q 'SELECT name, description FROM heapsql_table'\n",
    .flags = {classic_sql_flags, step_flags, FLAG_LIST(&force_flag), PROMPT_FLAGS, classic_metric_flags,
              FLAG_LIST(&export_flag, &stdiod_flag, &httpd_flag, &classic_remote_flag), classic_http_flags,
              unsupported_perfetto_flags},
    .needs_trace = true,
    .traceless_flags = FLAG_LIST(&httpd_flag, &stdiod_flag, &classic_remote_flag),
    .most_operands = 1,
    .takes_series = true,
    .run = run_classic,
};
