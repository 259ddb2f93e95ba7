/* The commands that run the user's SQL or the metrics, and the classic form, which has flags in place of a
 * command's name. */
#include "host/console.h"
#include "server/remote.h"
#include "shell/batch/batch.h"
#include "shell/export/commands.h"
#include "shell/job.h"
#include "shell/output_flags.h"
#include "shell/package_flags.h"
#include "shell/perfetto/flags.h"
#include "shell/results.h"
#include "shell/server_commands.h"
#include "shell/trace.h"

#include <unistd.h>

#define PROMPT_FLAGS display_flags, FLAG_LIST(&strict_flag), load_flags, package_flags, ignored_perfetto_flags

static const flag_list job_flags = FLAG_LIST(&interactive_flag, &perf_file_flag);

static const struct flag remote_flag = {"remote", "", "NAME|URL", "Ask this server, and name no TRACE"};
static const struct flag token_flag = {"token-file", "", "FILE", "With --remote URL: send the token in FILE"};

static bool query_server(const struct arguments *arguments, const char *sql, const char *sql_path)
{
    const flag_list local_flags[] = {job_flags, FLAG_LIST(&strict_flag), load_flags, package_flags};
    for (size_t i = 0; i < HS_COUNT(local_flags); i++) {
        if (!refuse_flags(arguments, local_flags[i], "--remote"))
            return false;
    }
    struct display display;
    struct script script = sql ? script_of_argument(sql) : (struct script){0};
    struct rows *rows = NULL;
    if (display_read(&display, arguments, &csv_format) && (sql || script_read(&script, sql_path)))
        rows = remote_rows_open(flag_value(arguments, &remote_flag), flag_value(arguments, &token_flag),
                                &script);
    bool succeeded = rows && results_print_rows(&display, rows);
    remote_rows_close(rows);
    buffer_free(&script.sql);
    return succeeded;
}

static enum exit_code run_query(const struct arguments *arguments)
{
    bool is_remote = flag_value(arguments, &remote_flag);
    const char *sql = arguments->operands[is_remote ? 0 : 1];
    const char *sql_path = flag_value(arguments, &query_file_flag);
    if (is_remote && arguments->operand_count > 1) {
        console_report("--remote takes the place of the trace; give only the SQL");
        return EXIT_FAILED;
    }
    if (!is_remote && !refuse_flags(arguments, FLAG_LIST(&token_flag), "a query without --remote"))
        return EXIT_FAILED;
    if (sql && sql_path) {
        console_report("give the SQL either as an argument or with --query-file, not both");
        return EXIT_FAILED;
    }
    if (!sql && !sql_path && isatty(STDIN_FILENO)) {
        console_report("no SQL to run; give it as the last argument, with -f FILE or on standard input");
        return EXIT_FAILED;
    }
    sql_path = sql || sql_path ? sql_path : "-";
    if (is_remote)
        return query_server(arguments, sql, sql_path) ? EXIT_OK : EXIT_FAILED;
    return job_run(arguments, (struct job_steps){.sql = sql, .sql_path = sql_path});
}

static const struct command query_command = {
    .name = "query",
    .operands = "TRACE [SQL]",
    .summary = "Run SQL and print the results",
    .details = "The SQL comes from the argument, from -f FILE, or else from standard input.\n"
               "Results are CSV by default. TRACE may be - for standard input. To load a big trace\n"
               "once for many queries, see 'heapsql help server'.\n",
    .flags = {FLAG_LIST(&query_file_flag, &remote_flag, &token_flag), job_flags, FLAG_LIST(&force_flag),
              PROMPT_FLAGS},
    .needs_trace = true,
    .traceless_flags = FLAG_LIST(&remote_flag),
    .most_operands = 2,
    .run = run_query,
};

static enum exit_code run_prompt(const struct arguments *arguments)
{
    return job_run(arguments, (struct job_steps){0});
}

static const struct command interactive_command = {
    .name = "interactive",
    .operands = "TRACE",
    .summary = "Open an SQL prompt",
    .details = "Type .help at the prompt for its commands. TRACE may be - for standard input.\n",
    .flags = {PROMPT_FLAGS},
    .needs_trace = true,
    .most_operands = 1,
    .run = run_prompt,
};

static const struct flag run_flag = {"run", "", "A,B", "The metrics to compute"};
static const struct flag output_flag = {"output", "", "FORMAT", "text, json or binary; text by default"};
static const struct flag pre_flag = {"pre", "", "FILE", "Run the SQL in FILE first; it must give no rows"};
static const struct flag post_flag = {"post-query", "", "FILE",
                                      "Run the SQL in FILE last, and print its rows"};

static enum exit_code run_metrics(const struct arguments *arguments)
{
    const char *names = flag_value(arguments, &run_flag);
    return job_run(arguments, (struct job_steps){.preparation_path = flag_value(arguments, &pre_flag),
                                                 .metric_names = names ? names : "",
                                                 .metric_encoding = flag_value(arguments, &output_flag),
                                                 .sql_path = flag_value(arguments, &post_flag)});
}

static const struct command metrics_command = {
    .name = "metrics",
    .operands = "--run A,B TRACE",
    .summary = "Print Perfetto's memory metrics",
    .details = "\n"
               "  java_heap_stats        The size of each heap dump, and its process's memory\n"
               "  java_heap_histogram    Objects and KiB by class\n"
               "  java_heap_class_stats  Objects and bytes by class, with what they dominate\n"
               "  unsymbolized_frames    The addresses that have no symbols yet\n",
    .flags = {FLAG_LIST(&run_flag, &output_flag, &pre_flag, &post_flag), job_flags, FLAG_LIST(&force_flag),
              PROMPT_FLAGS},
    .needs_trace = true,
    .most_operands = 1,
    .run = run_metrics,
};

const struct command *const sql_commands[] = {&query_command, &interactive_command, &batch_command,
                                              &metrics_command, NULL};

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

static bool refuse_job_flags(const struct arguments *arguments, const char *mode)
{
    return refuse_flags(arguments, classic_sql_flags, mode) && refuse_flags(arguments, job_flags, mode) &&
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
        return refuse_job_flags(arguments, "a server") &&
               refuse_flags(arguments, FLAG_LIST(&export_flag, &strict_flag), "a server");
    if (flag_value(arguments, &export_flag))
        return refuse_job_flags(arguments, "--export");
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
        return export_trace(arguments->operands[0], place_at(flag_value(arguments, &export_flag), arguments),
                            arguments);
    return job_run(arguments,
                   (struct job_steps){.preparation_path = flag_value(arguments, &pre_metrics_flag),
                                      .metric_names = flag_value(arguments, &run_metrics_flag),
                                      .metric_encoding = flag_value(arguments, &metrics_output_flag),
                                      .sql = flag_value(arguments, &query_string_flag),
                                      .sql_path = flag_value(arguments, &query_file_flag)});
}

const struct command classic_command = {
    .operands = "TRACE",
    .summary = "Load a heap trace and query it in SQL",
    .details = "With -Q or -q the results are printed, as CSV by default. With neither, a prompt\n"
               "opens. TRACE is a Perfetto trace, an HPROF dump, a pprof profile or collapsed\n"
               "stacks, and may be compressed or in a zip or tar archive; - is standard input.\n"
               "'heapsql help COMMAND' describes a command and its own flags.\n"
               "\n"
               "  heapsql report app.hprof\n"
               "  heapsql app.hprof -Q 'SELECT name, description FROM heapsql_table'\n",
    .flags = {classic_sql_flags, job_flags, FLAG_LIST(&force_flag), PROMPT_FLAGS, classic_metric_flags,
              FLAG_LIST(&export_flag, &stdiod_flag, &httpd_flag, &classic_remote_flag), classic_http_flags,
              unsupported_perfetto_flags},
    .needs_trace = true,
    .traceless_flags = FLAG_LIST(&httpd_flag, &stdiod_flag, &classic_remote_flag),
    .most_operands = 1,
    .run = run_classic,
};
