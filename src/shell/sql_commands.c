/* The commands that load a trace and run the user's SQL on it: query, interactive, and the classic form
 * that has flags but no command. They differ only in where the SQL comes from. */
#include "shell/batch/batch.h"
#include "shell/command.h"
#include "shell/export/commands.h"
#include "shell/packages.h"
#include "shell/perfetto_flags.h"
#include "shell/prompt/prompt.h"
#include "shell/results.h"
#include "shell/trace.h"
#include "shell/util/console.h"
#include "shell/util/interrupt.h"
#include "shell/util/output_file.h"
#include "shell/util/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const struct flag query_string_flag = {"query-string", "Q", "SQL", "Run SQL, before any FILE"};
static const struct flag interactive_flag = {"interactive", "i", NULL,
                                             "Open the prompt once the SQL has succeeded"};
static const struct flag export_flag = {"export", "e", "FILE", "Write the tables to an SQLite database"};
static const struct flag perf_file_flag = {"perf-file", "p", "FILE",
                                           "Write the load and query nanoseconds to FILE"};

struct job {
    const struct arguments *arguments;
    const char *trace_path;
    const char *sql;      /* Runs first. May be NULL. */
    const char *sql_path; /* Runs second. May be NULL. */
    struct script scripts[2];
    size_t script_count;
    struct packages packages;
    FILE *prompt_input; /* NULL if no prompt is to open. */
    struct display display;
};

static bool sql_is_on_stdin(const struct job *job)
{
    return job->sql_path && path_is_stdin(job->sql_path);
}

static bool open_prompt_input(struct job *job)
{
    if ((job->sql || job->sql_path) && !flag_value(job->arguments, &interactive_flag))
        return true;
    if (flag_value(job->arguments, &perf_file_flag)) {
        console_report("--perf-file needs SQL to time, and cannot be used with the prompt");
        return false;
    }
    job->prompt_input =
        path_is_stdin(job->trace_path) || sql_is_on_stdin(job) ? fopen("/dev/tty", "re") : stdin;
    if (!job->prompt_input)
        console_report(
            "standard input is taken and there is no terminal for the prompt; give the SQL with -Q or -q");
    return job->prompt_input != NULL;
}

static bool read_scripts(struct job *job)
{
    if (path_is_stdin(job->trace_path) && sql_is_on_stdin(job)) {
        console_report("the trace and the SQL cannot both come from standard input");
        return false;
    }
    if (job->sql)
        job->scripts[job->script_count++] = script_of_argument(job->sql);
    return !job->sql_path || script_read(&job->scripts[job->script_count++], job->sql_path);
}

static bool write_perf_file(const char *path, int64_t load_nanoseconds, int64_t query_nanoseconds)
{
    struct buffer text = {0};
    buffer_printf(&text, "%" PRId64 ",%" PRId64, load_nanoseconds, query_nanoseconds);
    bool is_saved = output_save(path, OUTPUT_TEXT, text.data, text.size);
    buffer_free(&text);
    return is_saved;
}

static bool run_on_trace(struct job *job, const struct trace *trace)
{
    int64_t start = units_now();
    if (job->script_count && !results_print(trace->handle, &job->display, job->scripts, job->script_count))
        return false;
    if (flag_value(job->arguments, &perf_file_flag))
        return write_perf_file(flag_value(job->arguments, &perf_file_flag), trace->load_nanoseconds,
                               units_now() - start);
    if (!job->prompt_input)
        return true;
    if (!flag_value(job->arguments, &format_flag))
        job->display.format = &table_format;
    return prompt_run(trace, job->display, job->prompt_input);
}

static enum exit_code run_job(const struct arguments *arguments, const char *sql, const char *sql_path)
{
    struct job job = {
        .arguments = arguments, .trace_path = arguments->operands[0], .sql = sql, .sql_path = sql_path};
    struct trace trace = {0};
    /* The load comes last, so that no mistake has to wait for it. */
    bool succeeded = display_read(&job.display, arguments, &csv_format) && open_prompt_input(&job) &&
                     read_scripts(&job) && packages_read(&job.packages, arguments) &&
                     trace_load(&trace, job.trace_path, arguments) &&
                     packages_add(&job.packages, trace.handle);
    packages_free(&job.packages);
    if (succeeded) {
        interrupt_watch(trace.handle);
        succeeded = run_on_trace(&job, &trace);
        interrupt_watch(NULL);
    }
    heapsql_close(trace.handle);
    for (size_t i = 0; i < job.script_count; i++)
        buffer_free(&job.scripts[i].sql);
    if (job.prompt_input && job.prompt_input != stdin)
        (void)fclose(job.prompt_input);
    if (!succeeded)
        return EXIT_FAILED;
    return trace.is_damaged && flag_value(arguments, &strict_flag) ? EXIT_DAMAGED_TRACE : EXIT_OK;
}

static enum exit_code run_from_flags(const struct arguments *arguments)
{
    return run_job(arguments, flag_value(arguments, &query_string_flag),
                   flag_value(arguments, &query_file_flag));
}

static enum exit_code run_query(const struct arguments *arguments)
{
    const char *sql = arguments->operand_count > 1 ? arguments->operands[1] : NULL;
    const char *sql_path = flag_value(arguments, &query_file_flag);
    if (sql && sql_path) {
        console_report("give the SQL either as an argument or with --query-file, not both");
        return EXIT_FAILED;
    }
    if (!sql && !sql_path && isatty(STDIN_FILENO)) {
        console_report("no SQL to run; give it after the trace, with -f FILE or on standard input");
        return EXIT_FAILED;
    }
    return run_job(arguments, sql, sql || sql_path ? sql_path : "-");
}

static const struct flag *const script_flags[] = {&query_file_flag, &interactive_flag, &perf_file_flag, NULL};

static enum exit_code run_classic(const struct arguments *arguments)
{
    const char *database = flag_value(arguments, &export_flag);
    if (!database)
        return run_from_flags(arguments);
    if (!refuse_flags(arguments, FLAG_LIST(&query_string_flag), "--export") ||
        !refuse_flags(arguments, script_flags, "--export"))
        return EXIT_FAILED;
    return export_trace(arguments->operands[0], database, arguments);
}

#define PROMPT_FLAGS display_flags, FLAG_LIST(&strict_flag), load_flags, package_flags, ignored_perfetto_flags

const struct command classic_command = {
    .operands = "TRACE",
    .summary = "Load a heap trace and query it in SQL",
    .details = "With -Q or -q the results are printed, as CSV by default. With neither, a prompt\n"
               "opens. TRACE may be - for standard input.\n",
    .flags = {FLAG_LIST(&query_string_flag, &export_flag), script_flags, PROMPT_FLAGS,
              unsupported_perfetto_flags},
    .needs_trace = true,
    .most_operands = 1,
    .run = run_classic,
};

static const struct command query_command = {
    .name = "query",
    .operands = "TRACE [SQL]",
    .summary = "Run SQL and print the results",
    .details = "The SQL comes from the argument, from -f FILE, or else from standard input.\n"
               "Results are CSV by default. TRACE may be - for standard input.\n",
    .flags = {script_flags, PROMPT_FLAGS},
    .needs_trace = true,
    .most_operands = 2,
    .run = run_query,
};

static const struct command interactive_command = {
    .name = "interactive",
    .operands = "TRACE",
    .summary = "Open an SQL prompt",
    .details = "Type .help at the prompt for its commands. TRACE may be - for standard input.\n",
    .flags = {PROMPT_FLAGS},
    .needs_trace = true,
    .most_operands = 1,
    .run = run_from_flags,
};

const struct command *const sql_commands[] = {&query_command, &interactive_command, &batch_command, NULL};
