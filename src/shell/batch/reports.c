/* Each worker renders its trace's report, labelled, and the parts are joined here into one document. A trace
 * that fails is in the JSON and the JUnit too, so that neither can pass for a clean run. */
#include "shell/batch/reports.h"

#include "base/text.h"
#include "host/console.h"
#include "shell/batch/batch.h"
#include "shell/batch/traces.h"
#include "shell/report_commands.h"

#include <stdlib.h>

struct joint {
    heapsql_form form;
    bool has_begun;
    struct hs_buffer out;
    struct hs_buffer header; /* The last one of a CSV. */
};

const struct command *batch_find_report(const char *name)
{
    const struct command *const *command = report_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static void join_csv(struct joint *joint, struct hs_bytes part)
{
    struct hs_bytes header = hs_before(part, "\n");
    if (hs_equal(header, hs_buffer_bytes(&joint->header))) {
        part = hs_after(part, "\n");
    } else {
        hs_buffer_add_text(&joint->out, joint->has_begun ? "\n" : "");
        hs_buffer_add(hs_buffer_reset(&joint->header), header);
    }
    hs_buffer_add(&joint->out, part);
}

static void join(struct joint *joint, struct hs_bytes part)
{
    static const char *const openings[HEAPSQL_FORM_SQL + 1] = {
        [HEAPSQL_FORM_JSON] = "[",
        [HEAPSQL_FORM_JUNIT] = "<?xml version='1.0' encoding='UTF-8'?>\n<testsuites>\n"};
    static const char *const separators[HEAPSQL_FORM_SQL + 1] = {
        [HEAPSQL_FORM_TEXT] = "\n", [HEAPSQL_FORM_MARKDOWN] = "\n", [HEAPSQL_FORM_JSON] = ","};
    hs_buffer_add(&joint->out, hs_text((joint->has_begun ? separators : openings)[joint->form]));
    if (joint->form == HEAPSQL_FORM_CSV)
        join_csv(joint, part);
    else
        hs_buffer_add(&joint->out, part);
    joint->has_begun = true;
}

static void join_failure(struct joint *joint, const char *path, const char *error)
{
    struct hs_buffer part = new_buffer();
    if (joint->form == HEAPSQL_FORM_JSON) {
        hs_buffer_add_text(&part, "{\n  \"trace\":\"");
        hs_text_add_json(&part, hs_text(path));
        hs_buffer_add_text(&part, "\",\n  \"error\":\"");
        hs_text_add_json(&part, hs_text(error));
        hs_buffer_add_text(&part, "\"\n}");
    } else if (joint->form == HEAPSQL_FORM_JUNIT) {
        hs_buffer_add_text(&part, "  <testsuite name='heapsql check ");
        hs_text_add_markup(&part, hs_text(path));
        hs_buffer_add_text(&part, "' tests='1' failures='0' errors='1'>\n"
                                  "    <testcase classname='heapsql' name='run'>\n      <error message='");
        hs_text_add_markup(&part, hs_text(error));
        hs_buffer_add_text(&part, "'/>\n    </testcase>\n  </testsuite>\n");
    }
    if (part.bytes.count)
        join(joint, hs_buffer_bytes(&part));
    free_buffer(&part);
}

static void join_parts(struct joint *joint, const ProtobufCBinaryData *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        join(joint, hs_bytes_at(parts[i].data, parts[i].len));
}

static enum exit_code join_trace(struct workers *workers, int trace, struct joint *printed,
                                 struct joint *saved)
{
    const struct arguments *arguments = workers->job->arguments;
    const char *path = arguments->operands[trace];
    enum outcome outcome = workers_receive_outcome(workers, trace);
    struct hs_bytes message;
    Hs__ReportResult *result = NULL;
    if (outcome != OUTCOME_NOT_LOADED && workers_receive(workers, trace, &message))
        result = allocated(hs__report_result__unpack(NULL, message.size, message.data));
    enum exit_code code = EXIT_FAILED;
    if (result && report_was_made(result, path)) {
        join_parts(printed, result->printed, result->n_printed);
        join_parts(saved, result->saved, result->n_saved);
        bool is_refused = outcome == OUTCOME_DAMAGED && flag_value(arguments, &strict_flag);
        code = is_refused ? EXIT_DAMAGED_TRACE : (enum exit_code)result->exit_code;
    } else {
        const char *error = result ? result->error : "the trace or its baseline could not be loaded";
        join_failure(printed, path, error);
        join_failure(saved, path, error);
    }
    hs__report_result__free_unpacked(result, NULL);
    return code;
}

static enum exit_code print_reports(struct workers *workers, struct report_job *job)
{
    struct joint printed = {(heapsql_form)job->request->printed_form, .out = new_buffer(),
                            .header = new_buffer()};
    struct joint saved = {HEAPSQL_FORM_JUNIT, .out = new_buffer()};
    int trace_count = workers->job->arguments->operand_count;
    int failed_count = 0;
    enum exit_code worst = EXIT_OK;
    bool is_written = true;
    for (int trace = 0; is_written && trace < trace_count; trace++) {
        enum exit_code code = join_trace(workers, trace, &printed, &saved);
        failed_count += code != EXIT_OK;
        worst = worse_exit_code(worst, code);
        if (trace + 1 == trace_count && printed.form == HEAPSQL_FORM_JSON)
            hs_buffer_add_text(&printed.out, "]\n");
        is_written = !job->request->has_printed_form || console_print(hs_buffer_bytes(&printed.out));
        hs_buffer_reset(&printed.out);
    }
    hs_buffer_add_text(&saved.out, "</testsuites>\n");
    is_written = is_written &&
                 (!job->file.name || output_write(&job->file, saved.out.bytes.at, saved.out.bytes.count));
    if (failed_count)
        console_report("%d of %d traces failed", failed_count, trace_count);
    free_buffer(&printed.out);
    free_buffer(&printed.header);
    free_buffer(&saved.out);
    return report_job_close(job, is_written) ? worst : EXIT_FAILED;
}

static bool takes_flags(const struct command *command, const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        const struct flag *flag = arguments->given[i].flag;
        bool is_taken = flag == &jobs_flag || (flag == &baseline_flag && command == &diff_command);
        for (const flag_list *list = command->flags; *list; list++)
            is_taken |= flag_is_among(flag, *list);
        if (!is_taken)
            return refuse_flags(arguments, FLAG_LIST(flag), command->name);
    }
    return true;
}

static enum exit_code run_on_traces(struct batch_job *job, int worker_count)
{
    struct workers workers;
    job->report->request->has_is_one_of_many = job->report->request->is_one_of_many = true;
    enum exit_code code = EXIT_FAILED;
    if (workers_start(&workers, job, worker_count))
        code = print_reports(&workers, job->report);
    else
        report_job_close(job->report, false);
    workers_stop(&workers);
    return code;
}

enum exit_code batch_run_report(const struct command *command, struct batch_job job, int worker_count)
{
    struct arguments arguments = *job.arguments;
    const char *target = takes_target(command) ? arguments.operands[1] : NULL;
    struct display display = {0};
    path_list paths = {0};
    enum exit_code code = EXIT_FAILED;
    if (takes_flags(command, &arguments) && display_read(&display, &arguments, &table_format) &&
        batch_list_traces(&paths, &arguments, target ? 2 : 1)) {
        struct report_job report;
        arguments.operands = paths.at;
        arguments.operand_count = (int)paths.count;
        job.arguments = &arguments;
        job.report = &report;
        if (report_job_open(&report, command, &arguments, target, &display))
            code = run_on_traces(&job, worker_count);
        else
            report_job_close(&report, false);
    }
    batch_free_traces(&paths);
    return code;
}
