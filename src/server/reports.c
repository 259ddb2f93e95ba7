#include "server/reports.h"

#include "host/memory.h"

#include <heapsql.h>

#include <stdlib.h>

static Hs__ReportResult *new_result(void)
{
    Hs__ReportResult *result = allocated(malloc(sizeof *result));
    hs__report_result__init(result);
    return result;
}

Hs__ReportResult *reports_refuse(const char *why)
{
    Hs__ReportResult *result = new_result();
    result->error = allocated(strdup(why));
    return result;
}

/* Returns a refusal, or NULL. Either way the caller frees *made. */
static Hs__ReportResult *read_request(const Hs__ReportRequest *request, heapsql_request **made)
{
    heapsql_status status = heapsql_request_new(request->command, made);
    if (status != HEAPSQL_OK)
        return reports_refuse(status == HEAPSQL_NOMEM ? "out of memory" : "there is no such report");
    for (size_t i = 0; i < request->n_options && status == HEAPSQL_OK; i++) {
        const Hs__ReportRequest__Option *option = request->options[i];
        status = option->file_name
                     ? heapsql_request_add(*made, option->name, option->file_name, option->value)
                     : heapsql_request_set(*made, option->name, option->value);
    }
    if (status == HEAPSQL_OK)
        status = heapsql_request_check(*made);
    return status == HEAPSQL_OK ? NULL : reports_refuse(heapsql_request_message(*made));
}

Hs__ReportResult *reports_find_mistake(const Hs__ReportRequest *request)
{
    heapsql_request *made;
    Hs__ReportResult *refusal = read_request(request, &made);
    heapsql_request_free(made);
    return refusal;
}

static void add_copy(ProtobufCBinaryData **list, size_t *count, const char *text, size_t size)
{
    *list = allocated(reallocarray(*list, *count + 1, sizeof **list));
    (*list)[(*count)++] = (ProtobufCBinaryData){size, memcpy(allocated(malloc(size + 1)), text, size)};
}

/* A page is passed around, so it does not tell where the trace is kept. A folder may end with a slash. */
static const char *last_part(const char *path)
{
    const char *part = path;
    for (const char *at = path; *at; at++)
        if (at[0] == '/' && at[1] && at[1] != '/')
            part = at + 1;
    return part;
}

static heapsql_status render(heapsql_report *report, const Hs__ReportRequest *request, heapsql_form form,
                             const char *trace_name, ProtobufCBinaryData **parts, size_t *count)
{
    struct heapsql_render_options options = {.size = sizeof options,
                                             .trace = form == HEAPSQL_FORM_HTML ? last_part(trace_name)
                                                                                : trace_name,
                                             .width = request->width,
                                             .wide = request->wide};
    bool is_rows = form == HEAPSQL_FORM_CSV || form == HEAPSQL_FORM_NDJSON;
    bool has_parts = is_rows || request->is_one_of_many;
    if (is_rows && !request->is_one_of_many)
        options.trace = NULL;
    heapsql_status status;
    do {
        const char *text;
        size_t size;
        status = has_parts ? heapsql_render_part(report, *count, form, &options, &text, &size)
                           : heapsql_render(report, form, &options, &text, &size);
        if (status == HEAPSQL_OK)
            add_copy(parts, count, text, size);
    } while (status == HEAPSQL_OK && has_parts);
    return status == HEAPSQL_DONE ? HEAPSQL_OK : status;
}

static void add_titles(Hs__ReportResult *result, const heapsql_report *report)
{
    const struct heapsql_section *section;
    for (size_t i = 0; (section = heapsql_report_section(report, i)); i++) {
        for (size_t column = 0; section->heap == section && column < section->column_count; column++) {
            if (section->row_count && strcmp(section->column_names[column], "title") == 0)
                add_copy(&result->dump_titles, &result->n_dump_titles, section->values[column].text,
                         section->values[column].size);
        }
    }
}

static Hs__ReportResult *give_out(heapsql_report *report, const Hs__ReportRequest *request,
                                  const char *trace_name)
{
    Hs__ReportResult *result = new_result();
    result->has_exit_code = true;
    result->exit_code = heapsql_report_exit_code(report);
    add_titles(result, report);
    heapsql_status status = HEAPSQL_OK;
    if (request->has_printed_form)
        status = render(report, request, (heapsql_form)request->printed_form, trace_name, &result->printed,
                        &result->n_printed);
    if (request->has_saved_form && status == HEAPSQL_OK)
        status = render(report, request, (heapsql_form)request->saved_form, trace_name, &result->saved,
                        &result->n_saved);
    if (status == HEAPSQL_OK)
        return result;
    hs__report_result__free_unpacked(result, NULL);
    return reports_refuse(status == HEAPSQL_NOMEM ? "out of memory" : "the report has no such form");
}

Hs__ReportResult *reports_answer(heapsql *handle, heapsql *before, const char *trace_name,
                                 const Hs__ReportRequest *request)
{
    heapsql_request *made;
    heapsql_report *report = NULL;
    Hs__ReportResult *result = read_request(request, &made);
    if (!result) {
        heapsql_status status = heapsql_make_report(handle, before, made, &report);
        result = report ? give_out(report, request, trace_name) : reports_refuse(heapsql_message(handle));
        result->has_is_sql_error = result->is_sql_error = status == HEAPSQL_SQL;
    }
    heapsql_report_free(report);
    heapsql_request_free(made);
    return result;
}
