/* heapsql_report: makes a report on connections of its own, and gives it as text. */
#include "extension/interrupt.h"
#include "extension/options.h"

static const char *const form_names[] = {
    [HEAPSQL_FORM_TEXT] = "text", [HEAPSQL_FORM_MARKDOWN] = "markdown", [HEAPSQL_FORM_JSON] = "json",
    [HEAPSQL_FORM_CSV] = "csv",   [HEAPSQL_FORM_NDJSON] = "ndjson",     [HEAPSQL_FORM_JUNIT] = "junit",
    [HEAPSQL_FORM_HTML] = "html", [HEAPSQL_FORM_SQL] = "sql",
};

struct job {
    heapsql_request *request;
    heapsql_form form;
    heapsql_report *report;
};

static bool read_form(sqlite3_context *context, sqlite3_value *value, heapsql_form *form)
{
    static const char refusal[] =
        "heapsql_report: the form must be json, text, markdown, csv, ndjson, junit, html or sql";
    const char *name = hs_text_argument(context, value, refusal);
    for (size_t i = 0; name && i < HS_COUNT(form_names); i++) {
        if (strcmp(name, form_names[i]) == 0) {
            *form = (heapsql_form)i;
            return true;
        }
    }
    sqlite3_result_error(context, refusal, -1);
    return false;
}

static bool is_accepted(sqlite3_context *context, const heapsql_request *request, heapsql_status status)
{
    if (status != HEAPSQL_OK)
        hs_fail_call(context, status, "heapsql_report: %s", heapsql_request_message(request));
    return status == HEAPSQL_OK;
}

static bool take_option(sqlite3_context *context, struct hs_option option, void *request)
{
    /* A bare text could be meant as a path or as the contents. */
    bool takes_files = strcmp(option.name, "assert") == 0 || strcmp(option.name, "suppressions") == 0;
    if (takes_files != (option.key != NULL)) {
        hs_fail_call(context, HEAPSQL_MISUSE, "heapsql_report: '%s' takes %s", option.name,
                     takes_files ? "an object of names and texts, as in {\"NAME\": \"TEXT\"}" : "no object");
        return false;
    }
    return is_accepted(context, request,
                       takes_files ? heapsql_request_add(request, option.name, option.key, option.value)
                                   : heapsql_request_set(request, option.name, option.value));
}

static bool read_job(sqlite3_context *context, int count, sqlite3_value **arguments, struct job *job)
{
    static const char refusal[] = "heapsql_report: the command must be report, top, why, show, dominators, "
                                  "threads, search, diff or check";
    const char *command = hs_text_argument(context, arguments[0], refusal);
    if (!command || (count > 2 && !read_form(context, arguments[2], &job->form)))
        return false;
    heapsql_status status = heapsql_request_new(command, &job->request);
    if (status != HEAPSQL_OK) {
        hs_fail_call(context, status, "%s", refusal);
        return false;
    }
    if (job->form == HEAPSQL_FORM_JUNIT && strcmp(command, "check") != 0) {
        sqlite3_result_error(context, "heapsql_report: only check has the form junit", -1);
        return false;
    }
    if (job->form == HEAPSQL_FORM_HTML &&
        !is_accepted(context, job->request, heapsql_request_set(job->request, "page", "1")))
        return false;
    return (count < 2 ||
            hs_read_options(context, "heapsql_report", arguments[1], take_option, job->request)) &&
           is_accepted(context, job->request, heapsql_request_check(job->request));
}

/* Assertions run on it, so they see the traces and nothing of the host's. The caller closes *copy. */
static bool copy_traces(sqlite3_context *context, const struct hs_loaded_traces *loaded, heapsql **copy)
{
    const heapsql *cause = loaded->trace;
    heapsql_status status = hs_handle_open_private(loaded->trace, loaded->trace, copy);
    for (const heapsql *named = loaded->named; named && status == HEAPSQL_OK; named = named->next_attached) {
        heapsql *other;
        cause = *copy;
        status = hs_handle_open_private(named, *copy, &other);
        if (status == HEAPSQL_OK &&
            (status = heapsql_attach(*copy, named->attached_name, other)) != HEAPSQL_OK)
            heapsql_close(other);
    }
    if (status != HEAPSQL_OK)
        hs_fail_call(context, status, "heapsql_report: %s", heapsql_message(cause));
    return status == HEAPSQL_OK;
}

static heapsql_status make_report(heapsql *handle, void *data)
{
    struct job *job = data;
    return heapsql_make_report(handle, NULL, job->request, &job->report);
}

static void answer(sqlite3_context *context, heapsql *handle, struct job *job)
{
    heapsql_status status = hs_call_watched(sqlite3_context_db_handle(context), handle, make_report, job);
    const char *text;
    size_t size;
    if (status != HEAPSQL_OK)
        hs_fail_call(context, status, "heapsql_report: %s", heapsql_message(handle));
    else if (heapsql_render(job->report, job->form, NULL, &text, &size) != HEAPSQL_OK)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_text64(context, text, size, SQLITE_TRANSIENT, SQLITE_UTF8);
}

void hs_call_report(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct hs_loaded_traces *loaded = sqlite3_user_data(context);
    struct job job = {.form = HEAPSQL_FORM_JSON};
    heapsql *copy = NULL;
    if (!loaded->trace)
        sqlite3_result_error(context, "heapsql_report: call heapsql_load(trace) first", -1);
    else if (read_job(context, count, arguments, &job) && copy_traces(context, loaded, &copy))
        answer(context, copy, &job);
    heapsql_close(copy);
    heapsql_report_free(job.report);
    heapsql_request_free(job.request);
}
