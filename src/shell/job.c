#include "shell/job.h"

#include "host/clock.h"
#include "host/console.h"
#include "host/inputs.h"
#include "host/interrupt.h"
#include "shell/output_flags.h"
#include "shell/package_flags.h"
#include "shell/perfetto/metrics.h"
#include "shell/prompt/prompt.h"
#include "shell/results.h"
#include "shell/trace.h"

#include <inttypes.h>
#include <stdio.h>

const struct flag query_string_flag = {"query-string", "Q", "SQL", "Run SQL"};
const struct flag query_file_flag = {"query-file", "qf", "FILE", "Run the SQL in FILE; - is standard input"};
static const struct flag interactive_flag = {"interactive", "i", NULL,
                                             "Open the prompt once the SQL has succeeded"};
static const struct flag perf_file_flag = {"perf-file", "p", "FILE",
                                           "Write the load and query nanoseconds to FILE"};
const struct flag *const job_flags[] = {&interactive_flag, &perf_file_flag, NULL};

struct job {
    const struct arguments *arguments;
    struct job_steps steps;
    struct script preparation;
    struct metric_choice metrics;
    struct script scripts[2];
    size_t script_count;
    struct packages packages;
    FILE *prompt_input; /* NULL if no prompt is to open. */
    struct display display;
    enum exit_code prompt_code;
};

static int count_stdin_users(const struct job *job)
{
    const char *paths[] = {job->arguments->operands[0], job->steps.preparation_path, job->steps.sql_path};
    int count = 0;
    for (size_t i = 0; i < HS_COUNT(paths); i++)
        count += paths[i] && path_is_stdin(paths[i]);
    return count;
}

static bool open_prompt_input(struct job *job)
{
    const struct job_steps *steps = &job->steps;
    if ((steps->metric_names || steps->sql || steps->sql_path) &&
        !flag_value(job->arguments, &interactive_flag))
        return true;
    if (flag_value(job->arguments, &perf_file_flag)) {
        console_report("--perf-file needs SQL to time, and cannot be used with the prompt");
        return false;
    }
    job->prompt_input = count_stdin_users(job) ? fopen("/dev/tty", "re") : stdin;
    if (!job->prompt_input)
        console_report(
            "standard input is taken and there is no terminal for the prompt; give the SQL with -Q or -q");
    return job->prompt_input != NULL;
}

static bool read_steps(struct job *job)
{
    const struct job_steps *steps = &job->steps;
    if (count_stdin_users(job) > 1) {
        console_report("%s cannot both come from standard input",
                       path_is_stdin(job->arguments->operands[0]) ? "the trace and the SQL" : "two scripts");
        return false;
    }
    if (steps->sql)
        job->scripts[job->script_count++] = script_of_argument(steps->sql);
    return (!steps->metric_names ||
            metrics_read_choice(&job->metrics, steps->metric_names, steps->metric_encoding)) &&
           (!steps->preparation_path || script_read(&job->preparation, steps->preparation_path)) &&
           (!steps->sql_path || script_read(&job->scripts[job->script_count++], steps->sql_path));
}

static bool write_perf_file(struct output_place place, int64_t load_nanoseconds, int64_t query_nanoseconds)
{
    struct hs_buffer text = formatted("%" PRId64 ",%" PRId64, load_nanoseconds, query_nanoseconds);
    bool is_saved = output_save(place, FILE_TEXT, text.bytes.at, text.bytes.count);
    free_buffer(&text);
    return is_saved;
}

static bool run_steps(struct job *job, heapsql *handle)
{
    return (!job->steps.preparation_path || metrics_prepare(handle, &job->preparation)) &&
           (!job->steps.metric_names || metrics_print(handle, &job->metrics)) &&
           (!job->script_count || results_print(handle, &job->display, job->scripts, job->script_count));
}

static bool run_on_trace(struct job *job, const struct trace *trace)
{
    int64_t start = clock_now();
    if (!run_steps(job, trace->handle))
        return false;
    if (flag_value(job->arguments, &perf_file_flag))
        return write_perf_file(place_at(flag_value(job->arguments, &perf_file_flag), job->arguments),
                               trace->load_nanoseconds, clock_now() - start);
    if (!job->prompt_input)
        return true;
    if (!flag_value(job->arguments, &format_flag))
        job->display.format = &table_format;
    job->prompt_code = prompt_run(trace, job->display, job->prompt_input);
    return true;
}

enum exit_code job_run(const struct arguments *arguments, struct job_steps steps)
{
    struct job job = {arguments, steps};
    struct trace trace = {0};
    /* The load comes last, so that no mistake has to wait for it. */
    bool succeeded = display_read(&job.display, arguments, &csv_format) && open_prompt_input(&job) &&
                     read_steps(&job) && packages_read_flags(&job.packages, arguments) &&
                     trace_load(&trace, arguments->operands[0], arguments) &&
                     packages_add(&job.packages, trace.handle);
    packages_free(&job.packages);
    if (succeeded) {
        inputs_limit_umask();
        interrupt_watch(trace.handle);
        succeeded = run_on_trace(&job, &trace);
        interrupt_watch(NULL);
    }
    free_buffer(&job.preparation.sql);
    for (size_t i = 0; i < job.script_count; i++)
        free_buffer(&job.scripts[i].sql);
    if (job.prompt_input && job.prompt_input != stdin)
        (void)fclose(job.prompt_input);
    return worse_exit_code(trace_finish(&trace, succeeded, arguments), job.prompt_code);
}
