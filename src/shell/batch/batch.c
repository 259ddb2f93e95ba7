/* Joins the results of the workers into one, in the order of the traces. */
#include "shell/batch/batch.h"

#include "base/machine.h"
#include "host/console.h"
#include "server/cells.h"
#include "shell/batch/reports.h"
#include "shell/batch/traces.h"
#include "shell/output_flags.h"
#include "shell/perfetto/flags.h"
#include "shell/report_commands.h"
#include "shell/results.h"
#include "shell/sql_steps.h"
#include "shell/trace.h"

#include <limits.h>

enum { MOST_JOBS = 512 };

const struct flag jobs_flag = {"jobs", "j", "N", "Load N traces at once; by default, one for each core"};

struct joined_rows {
    struct rows rows;
    struct workers workers;
    int trace;               /* The one being read. */
    Hs__QueryResult *result; /* Its current batch. NULL before its first. */
    struct cell_reader cells;
    struct hs_buffer names;
    struct hs_buffer last_error;
    int failed_count;
    bool has_begun, has_damage, has_warned;
};

static const char *current_path(const struct joined_rows *joined)
{
    return joined->workers.job->arguments->operands[joined->trace];
}

static void drop_batch(struct joined_rows *joined)
{
    if (joined->result)
        hs__query_result__free_unpacked(joined->result, NULL);
    joined->result = NULL;
}

static bool receive_batch(struct joined_rows *joined)
{
    drop_batch(joined);
    struct hs_bytes message;
    if (!workers_receive(&joined->workers, joined->trace, &message))
        return false;
    joined->result = allocated(hs__query_result__unpack(NULL, message.size, message.data));
    joined->cells = (struct cell_reader){.batch = joined->result->batch};
    return true;
}

/* A mistake in the script fails on every trace, so it is shown in full only once. */
static void report_sql_error(struct joined_rows *joined, const char *error)
{
    bool is_repeat = strcmp(error, hs_buffer_string(&joined->last_error)) == 0;
    console_report("%s: the SQL failed%s", current_path(joined), is_repeat ? " in the same way" : ":");
    if (!is_repeat)
        console_note("%s", error);
    hs_buffer_add_text(hs_buffer_reset(&joined->last_error), error);
}

static void warn_of_dropped_rows(struct joined_rows *joined)
{
    const Hs__QueryResult *first = joined->result;
    if (joined->has_warned || first->statements_with_rows <= (first->batch->types.len ? 1 : 0))
        return;
    joined->has_warned = true;
    console_report("warning: only the rows of the script's last statement are printed");
}

static bool begin_trace(struct joined_rows *joined)
{
    struct rows *rows = &joined->rows;
    enum outcome outcome = workers_receive_outcome(&joined->workers, joined->trace);
    joined->has_damage |= outcome == OUTCOME_DAMAGED;
    if (outcome == OUTCOME_NOT_LOADED || !receive_batch(joined))
        return false;
    if (joined->result->error) {
        report_sql_error(joined, joined->result->error);
        return false;
    }
    if (rows->column_count == 0) {
        cells_name_columns(rows, 1, joined->result, &joined->names);
        rows->names[0] = "trace";
    }
    if (joined->result->n_column_names + 1 != (size_t)rows->column_count) {
        console_report("%s: its result has other columns than the first trace's", current_path(joined));
        while (!joined->result->batch->is_last && receive_batch(joined))
            continue;
        return false;
    }
    warn_of_dropped_rows(joined);
    rows->values[0] = (struct heapsql_value){HEAPSQL_TEXT, .text = current_path(joined),
                                             .size = strlen(current_path(joined))};
    return true;
}

/* Returns HEAPSQL_ROW, HEAPSQL_DONE, or a failure that it has reported. */
static heapsql_status step_trace(struct joined_rows *joined)
{
    if (!joined->result && !begin_trace(joined))
        return HEAPSQL_IO;
    for (;;) {
        heapsql_status status =
            cells_read_row(&joined->cells, joined->rows.values + 1, joined->rows.column_count - 1);
        if (status != HEAPSQL_DONE || joined->result->batch->is_last)
            return status;
        if (!receive_batch(joined))
            return HEAPSQL_IO;
    }
}

static heapsql_status step(struct rows *rows)
{
    struct joined_rows *joined = (struct joined_rows *)rows;
    for (; joined->trace < joined->workers.job->arguments->operand_count; joined->trace++) {
        heapsql_status status = step_trace(joined);
        if (status == HEAPSQL_ROW)
            return status;
        joined->failed_count += status != HEAPSQL_DONE;
        drop_batch(joined);
    }
    return rows->column_count ? HEAPSQL_DONE : HEAPSQL_IO;
}

static heapsql_status next_result(struct rows *rows)
{
    struct joined_rows *joined = (struct joined_rows *)rows;
    bool is_first = !joined->has_begun;
    joined->has_begun = true;
    return is_first ? HEAPSQL_OK : HEAPSQL_DONE;
}

static enum exit_code print_results(const struct batch_job *job, const struct display *display, int jobs)
{
    struct joined_rows joined = {.rows = {.next_result = next_result, .step = step},
                                 .names = new_buffer(),
                                 .last_error = new_buffer()};
    bool is_printed = workers_start(&joined.workers, job, jobs) && results_print_rows(display, &joined.rows);
    workers_stop(&joined.workers);
    drop_batch(&joined);
    free_buffer(&joined.names);
    free_buffer(&joined.last_error);
    rows_free(&joined.rows);
    if (joined.failed_count)
        console_report("%d of %d traces failed", joined.failed_count, job->arguments->operand_count);
    if (!is_printed || joined.failed_count)
        return EXIT_FAILED;
    return joined.has_damage && flag_value(job->arguments, &strict_flag) ? EXIT_DAMAGED_TRACE : EXIT_OK;
}

static bool read_jobs(const struct arguments *arguments, long *jobs)
{
    *jobs = HS_MIN(hs_usable_cores(), MOST_JOBS);
    return flag_number(arguments, &jobs_flag, 1, MOST_JOBS, jobs);
}

static const flag_list script_flags = FLAG_LIST(&query_file_flag, &query_string_flag);
static const flag_list other_report_flags = FLAG_LIST(&baseline_flag, &junit_flag, &force_flag);

static bool has_only_files(const struct arguments *arguments)
{
    const char *baseline = flag_value(arguments, &baseline_flag);
    bool uses_stdin = baseline && path_is_stdin(baseline);
    for (int i = 0; i < arguments->operand_count; i++)
        uses_stdin |= path_is_stdin(arguments->operands[i]);
    if (uses_stdin)
        console_report("a batch reads its traces from files, not from standard input");
    return !uses_stdin;
}

static bool read_script(struct script *script, const struct arguments *arguments)
{
    const char *sql = flag_value(arguments, &query_string_flag);
    const char *path = flag_value(arguments, &query_file_flag);
    if (!sql == !path) {
        console_report(
            "give the SQL either with -q FILE or with -Q SQL, or name a report; see 'heapsql help batch'");
        return false;
    }
    if (!refuse_flags(arguments, report_option_flags, "SQL") ||
        !refuse_flags(arguments, report_file_flags, "SQL") ||
        !refuse_flags(arguments, other_report_flags, "SQL"))
        return false;
    if (path)
        return script_read(script, path);
    *script = script_of_argument(sql);
    return true;
}

static enum exit_code run_script(struct batch_job job, int jobs)
{
    struct display display = {0};
    struct arguments arguments = *job.arguments;
    path_list paths = {0};
    bool is_ready =
        display_read(&display, job.arguments, &csv_format) && read_script(&job.script, job.arguments) &&
        packages_read_flags(&job.packages, job.arguments) && batch_list_traces(&paths, &arguments, 0);
    arguments.operands = paths.at;
    arguments.operand_count = (int)paths.count;
    job.arguments = &arguments;
    enum exit_code code = is_ready ? print_results(&job, &display, jobs) : EXIT_FAILED;
    batch_free_traces(&paths);
    packages_free(&job.packages);
    free_buffer(&job.script.sql);
    return code;
}

static enum exit_code run_batch(const struct arguments *arguments)
{
    const struct command *report =
        flag_given_among(arguments, script_flags) ? NULL : batch_find_report(arguments->operands[0]);
    struct names names;
    names_open(&names);
    struct batch_job job = {.arguments = arguments, .names = &names};
    long jobs;
    enum exit_code code = EXIT_FAILED;
    if (read_jobs(arguments, &jobs) && has_only_files(arguments) &&
        trace_read_options(&job.options, arguments) && trace_read_names(&names, arguments))
        code = report ? batch_run_report(report, job, (int)jobs) : run_script(job, (int)jobs);
    names_close(&names);
    return code;
}

const struct command batch_command = {
    .name = "batch",
    .operands = "[REPORT] TRACE...",
    .summary = "Run one script or report over many traces",
    .details = "The rows of the script's last statement make one result, in the order of the traces,\n"
               "with the path in a first column named trace. A trace that fails is reported and\n"
               "the rest go on; the exit code is then 1. A folder stands for its files.\n"
               "\n"
               "REPORT is report, top, why, show, dominators, threads, search, diff or check,\n"
               "with its operand and flags, in place of a script; diff also takes --baseline. The\n"
               "exit code is the worst of the traces': 1, then 3, then 2.\n"
               "\n"
               "  heapsql batch check --max-size 200MB dumps/\n",
    .flags = {script_flags, FLAG_LIST(&jobs_flag), display_flags, FLAG_LIST(&strict_flag), load_flags,
              package_flags, report_option_flags, report_file_flags, other_report_flags,
              ignored_perfetto_flags},
    .needs_trace = true,
    .most_operands = INT_MAX,
    .run = run_batch,
};
