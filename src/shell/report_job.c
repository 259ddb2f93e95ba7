#include "shell/report_job.h"

#include "host/console.h"
#include "host/inputs.h"
#include "host/interrupt.h"
#include "server/remote.h"
#include "shell/output_flags.h"
#include "shell/remote_flags.h"
#include "shell/report_commands.h"

#include <stdlib.h>
#include <unistd.h>

#define BLANKS " \t\n"

static void add_option(Hs__ReportRequest *request, const char *name, const char *value, const char *file_name)
{
    Hs__ReportRequest__Option *option = allocated(malloc(sizeof *option));
    hs__report_request__option__init(option);
    option->name = allocated(strdup(name));
    option->value = allocated(strdup(value));
    option->file_name = file_name ? allocated(strdup(file_name)) : NULL;
    request->options = allocated(reallocarray(request->options, request->n_options + 1, sizeof(void *)));
    request->options[request->n_options++] = option;
}

static bool add_flag(Hs__ReportRequest *request, struct given_flag given)
{
    if (flag_is_among(given.flag, report_option_flags))
        add_option(request, given.flag->name, given.flag->value_name ? given.value : "1", NULL);
    if (!flag_is_among(given.flag, report_file_flags))
        return true;
    struct script file;
    bool is_read = script_read(&file, given.value);
    if (is_read)
        add_option(request, given.flag->name, hs_buffer_string(&file.sql), file.name);
    free_buffer(&file.sql);
    return is_read;
}

/* Returns the path of the file to save, or NULL. */
static const char *choose_forms(Hs__ReportRequest *request, const struct arguments *arguments,
                                const struct display *display)
{
    const char *page = flag_value(arguments, &html_flag);
    const char *path = page ? page : flag_value(arguments, &junit_flag);
    bool shows_sql = flag_value(arguments, &show_sql_flag);
    bool file_is_enough = (path && strcmp(path, "-") == 0) || (page && !flag_value(arguments, &format_flag));
    if (page)
        add_option(request, "page", "1", NULL);
    request->has_saved_form = path != NULL;
    request->saved_form = page ? HEAPSQL_FORM_HTML : HEAPSQL_FORM_JUNIT;
    request->has_printed_form = shows_sql || !file_is_enough;
    request->printed_form = shows_sql ? HEAPSQL_FORM_SQL : display->format->form;
    request->has_width = request->has_wide = true;
    request->width = (uint32_t)display_width();
    request->wide = display->wide;
    return path;
}

bool report_was_made(const Hs__ReportResult *result, const char *trace_name)
{
    const char *error = result->error;
    if (!error)
        return true;
    int first_size = (int)strcspn(error, "\n");
    if (interrupt_is_pending()) {
        results_report_interrupt();
    } else if (result->is_sql_error && !trace_name) {
        console_note("%s", error);
    } else {
        console_report("%s%s%.*s", trace_name ? trace_name : "", trace_name ? ": " : "", first_size, error);
        if (error[first_size] && error[first_size + 1])
            console_note("%s", error + first_size + 1);
    }
    return false;
}

bool report_job_open(struct report_job *job, const struct command *command, const struct arguments *arguments,
                     const char *operand, const struct display *display)
{
    Hs__ReportRequest *request = allocated(malloc(sizeof *request));
    hs__report_request__init(request);
    request->command = allocated(strdup(command->name));
    *job = (struct report_job){command, arguments, request, flag_value(arguments, &baseline_flag)};
    if (operand && (takes_target(command) || command == &dominators_command))
        add_option(request, "target", operand, NULL);
    else if (operand)
        job->baseline = operand;
    if (job->baseline)
        add_option(request, "baseline", path_name(job->baseline), NULL);
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (!add_flag(request, arguments->given[i]))
            return false;
    }
    const char *path = choose_forms(request, arguments, display);
    Hs__ReportResult *mistake = reports_find_mistake(request);
    bool is_sound = !mistake || report_was_made(mistake, NULL);
    hs__report_result__free_unpacked(mistake, NULL);
    return is_sound && (!path || output_open(&job->file, place_at(path, arguments), FILE_TEXT));
}

bool report_job_close(struct report_job *job, bool succeeded)
{
    heapsql_close(job->before.handle);
    hs__report_request__free_unpacked(job->request, NULL);
    return job->file.name ? output_finish(&job->file, succeeded) : succeeded;
}

/* It asks a session, which has none of the user's tables. */
static bool is_attached(heapsql *handle, const char *name)
{
    static const char name_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    heapsql *session;
    if (name[strspn(name, name_characters)] || heapsql_open_session(handle, &session) != HEAPSQL_OK)
        return false;
    struct hs_buffer sql = formatted("SELECT 1 FROM \"%s_heap_graph_object\"", name);
    heapsql_cursor *cursor;
    bool exists = heapsql_query(session, hs_buffer_string(&sql), &cursor) == HEAPSQL_OK;
    heapsql_close(session);
    free_buffer(&sql);
    return exists;
}

bool report_job_load_baseline(struct report_job *job, const struct trace *trace)
{
    if (!job->baseline || job->before.handle || is_attached(trace->handle, job->baseline) ||
        trace_load_alone(&job->before, job->baseline, job->arguments))
        return true;
    heapsql_close(job->before.handle);
    job->before.handle = NULL;
    return false;
}

/* NULL after a failure that has been reported. It leaves the trace watched for Ctrl-C. */
static Hs__ReportResult *ask_trace(struct report_job *job, const struct trace *trace)
{
    interrupt_watch(NULL);
    bool has_baseline = report_job_load_baseline(job, trace);
    interrupt_watch(trace->handle);
    return has_baseline ? reports_answer(trace->handle, job->before.handle, trace->name, job->request) : NULL;
}

static bool print(struct report_job *job, const Hs__ReportResult *result)
{
    const Hs__ReportRequest *request = job->request;
    /* These two forms cannot say which dumps their rows are about. Those of `check` say so themselves. */
    bool names_dumps = job->command != &check_command && (request->printed_form == HEAPSQL_FORM_CSV ||
                                                          request->printed_form == HEAPSQL_FORM_NDJSON);
    for (size_t i = 0; i < result->n_printed; i++) {
        if (names_dumps && i < result->n_dump_titles)
            console_report("%.*s", (int)result->dump_titles[i].len, result->dump_titles[i].data);
        if (!console_print(hs_text(i && request->printed_form == HEAPSQL_FORM_CSV ? "\n" : "")) ||
            !console_print(hs_bytes_at(result->printed[i].data, result->printed[i].len)))
            return false;
    }
    return !job->file.name ||
           (result->n_saved && output_write(&job->file, result->saved->data, result->saved->len));
}

/* Frees the result, which is NULL after a failure, and closes the job. */
static enum exit_code conclude(struct report_job *job, Hs__ReportResult *result)
{
    bool succeeded = result && report_was_made(result, NULL) && print(job, result);
    enum exit_code code = succeeded ? (enum exit_code)result->exit_code : EXIT_FAILED;
    hs__report_result__free_unpacked(result, NULL);
    return report_job_close(job, succeeded) ? code : EXIT_FAILED;
}

static enum exit_code run_on_server(const struct command *command, const struct arguments *arguments,
                                    const struct display *display)
{
    if (!refuse_flags(arguments, FLAG_LIST(&strict_flag), "--remote") ||
        !refuse_flags(arguments, load_flags, "--remote"))
        return EXIT_FAILED;
    if (arguments->operand_count == command->most_operands) {
        console_report("--remote takes the place of the trace; see 'heapsql help %s'", command->name);
        return EXIT_FAILED;
    }
    inputs_note_private();
    struct report_job job;
    if (!report_job_open(&job, command, arguments, arguments->operands[0], display))
        return conclude(&job, NULL);
    return conclude(&job, remote_report(flag_value(arguments, &remote_flag),
                                        flag_value(arguments, &token_flag), job.request));
}

/* Whether the last operand is what the report is about, and not a file of the trace. */
static bool ends_with_target(const struct command *command, const struct arguments *arguments)
{
    const int count = arguments->operand_count;
    if (command == &dominators_command && count > 2)
        return access(arguments->operands[count - 1], F_OK) != 0;
    return count > 1 && (takes_target(command) || command == &dominators_command);
}

enum exit_code report_run(const struct command *command, const struct arguments *arguments)
{
    struct display display = {0};
    if (!display_read(&display, arguments, &table_format))
        return EXIT_FAILED;
    if (flag_value(arguments, &remote_flag))
        return run_on_server(command, arguments, &display);
    if (!refuse_flags(arguments, remote_flags, "a report without --remote"))
        return EXIT_FAILED;
    bool has_baseline = command == &diff_command && arguments->operand_count == 2;
    bool has_target = ends_with_target(command, arguments);
    struct trace_paths paths = trace_operands(arguments, has_baseline, has_target);
    const char *operand = arguments->operands[has_baseline ? 0 : paths.count];
    trace_note_inputs(paths);
    struct report_job job;
    struct trace trace = {0};
    /* The load comes last, so that no mistake has to wait for it. */
    bool is_ready =
        report_job_open(&job, command, arguments, has_baseline || has_target ? operand : NULL, &display) &&
        trace_load_all(&trace, paths, arguments);
    enum exit_code code = conclude(&job, is_ready ? ask_trace(&job, &trace) : NULL);
    interrupt_watch(NULL);
    trace.is_damaged |= job.before.is_damaged;
    enum exit_code strict_code = trace_finish(&trace, true, arguments);
    return code ? code : strict_code;
}

/* Splits at blanks outside quotes, and drops the quotes. `words` has room for all. Returns their number. */
static int split_words(char *line, char **words)
{
    int count = 0;
    for (char *from = line + strspn(line, BLANKS); *from; from += strspn(from, BLANKS)) {
        char *to = words[count++] = from;
        for (char quote = '\0'; *from && (quote || !strchr(BLANKS, *from)); from++) {
            if (*from == quote)
                quote = '\0';
            else if (!quote && strchr("'\"", *from))
                quote = *from;
            else
                *to++ = *from;
        }
        from += *from != '\0';
        *to = '\0';
    }
    return count;
}

bool report_run_at_prompt(const struct command *command, const struct trace *trace, struct display display,
                          char *line, enum exit_code *code)
{
    char **words = allocated(calloc(strlen(line) / 2 + 2, sizeof *words));
    int count = split_words(line, words);
    struct arguments arguments = arguments_parse(count, words, command->flags, count);
    bool has_its_operands =
        arguments.operand_count < command->most_operands && arguments.operand_count >= takes_target(command);
    bool was_wide = display.wide;
    *code = EXIT_FAILED;
    if (arguments.mistake.bytes.count) {
        console_report("%s; see 'heapsql help %s'", hs_buffer_string(&arguments.mistake), command->name);
        has_its_operands = true;
    } else if (has_its_operands && refuse_flags(&arguments, remote_flags, "the prompt") &&
               display_read(&display, &arguments, display.format)) {
        display.wide |= was_wide;
        struct report_job job;
        bool is_ready = report_job_open(&job, command, &arguments, arguments.operands[0], &display);
        *code = conclude(&job, is_ready ? ask_trace(&job, trace) : NULL);
    }
    arguments_free(&arguments);
    free(words);
    return has_its_operands;
}
