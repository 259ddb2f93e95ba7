#include "shell/sql_steps.h"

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
const struct flag *const step_flags[] = {&interactive_flag, &perf_file_flag, NULL};

struct run {
    const struct arguments *arguments;
    struct sql_steps steps;
    struct script preparation;
    struct metric_choice metrics;
    struct script scripts[2];
    size_t script_count;
    struct packages packages;
    FILE *prompt_input; /* NULL if no prompt is to open. */
    struct display display;
    enum exit_code prompt_code;
};

static int count_stdin_users(const struct run *run)
{
    const char *paths[] = {run->arguments->operands[0], run->steps.preparation_path, run->steps.sql_path};
    int count = 0;
    for (size_t i = 0; i < HS_COUNT(paths); i++)
        count += paths[i] && path_is_stdin(paths[i]);
    return count;
}

static bool open_prompt_input(struct run *run)
{
    const struct sql_steps *steps = &run->steps;
    if ((steps->metric_names || steps->sql || steps->sql_path) &&
        !flag_value(run->arguments, &interactive_flag))
        return true;
    if (flag_value(run->arguments, &perf_file_flag)) {
        console_report("--perf-file needs SQL to time, and cannot be used with the prompt");
        return false;
    }
    run->prompt_input = count_stdin_users(run) ? fopen("/dev/tty", "re") : stdin;
    if (!run->prompt_input)
        console_report(
            "standard input is taken and there is no terminal for the prompt; give the SQL with -Q or -q");
    return run->prompt_input != NULL;
}

static bool read_steps(struct run *run)
{
    const struct sql_steps *steps = &run->steps;
    if (count_stdin_users(run) > 1) {
        console_report("%s cannot both come from standard input",
                       path_is_stdin(run->arguments->operands[0]) ? "the trace and the SQL" : "two scripts");
        return false;
    }
    if (steps->sql)
        run->scripts[run->script_count++] = script_of_argument(steps->sql);
    return (!steps->metric_names ||
            metrics_read_choice(&run->metrics, steps->metric_names, steps->metric_encoding)) &&
           (!steps->preparation_path || script_read(&run->preparation, steps->preparation_path)) &&
           (!steps->sql_path || script_read(&run->scripts[run->script_count++], steps->sql_path));
}

static bool write_perf_file(struct output_place place, int64_t load_nanoseconds, int64_t query_nanoseconds)
{
    struct hs_buffer text = formatted("%" PRId64 ",%" PRId64, load_nanoseconds, query_nanoseconds);
    bool is_saved = output_save(place, FILE_TEXT, text.bytes.at, text.bytes.count);
    free_buffer(&text);
    return is_saved;
}

static bool run_steps(struct run *run, heapsql *handle)
{
    return (!run->steps.preparation_path || metrics_prepare(handle, &run->preparation)) &&
           (!run->steps.metric_names || metrics_print(handle, &run->metrics)) &&
           (!run->script_count || results_print(handle, &run->display, run->scripts, run->script_count));
}

static bool run_on_trace(struct run *run, const struct trace *trace)
{
    int64_t start = clock_now();
    if (!run_steps(run, trace->handle))
        return false;
    if (flag_value(run->arguments, &perf_file_flag))
        return write_perf_file(place_at(flag_value(run->arguments, &perf_file_flag), run->arguments),
                               trace->load_nanoseconds, clock_now() - start);
    if (!run->prompt_input)
        return true;
    if (!flag_value(run->arguments, &format_flag))
        run->display.format = &table_format;
    run->prompt_code = prompt_run(trace, run->display, run->prompt_input);
    return true;
}

enum exit_code run_sql_steps(const struct arguments *arguments, struct sql_steps steps)
{
    struct run run = {arguments, steps};
    struct trace trace = {0};
    /* The load comes last, so that no mistake has to wait for it. */
    bool succeeded =
        display_read(&run.display, arguments, &csv_format) && open_prompt_input(&run) && read_steps(&run) &&
        packages_read_flags(&run.packages, arguments) &&
        trace_load_all(&trace, trace_operands(arguments, 0, steps.is_sql_an_operand), arguments) &&
        packages_add(&run.packages, trace.handle);
    packages_free(&run.packages);
    if (succeeded) {
        inputs_limit_umask();
        interrupt_watch(trace.handle);
        succeeded = run_on_trace(&run, &trace);
        interrupt_watch(NULL);
    }
    free_buffer(&run.preparation.sql);
    for (size_t i = 0; i < run.script_count; i++)
        free_buffer(&run.scripts[i].sql);
    if (run.prompt_input && run.prompt_input != stdin)
        (void)fclose(run.prompt_input);
    return worse_exit_code(trace_finish(&trace, succeeded, arguments), run.prompt_code);
}
