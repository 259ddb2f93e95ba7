/* heapsql_make_report, and the calls on its result. */
#include "reports/commands.h"

#include <stdlib.h>

#include "analysis/graph/preparation.h"
#include "api/handle.h"

static hs_report_command *const commands[] = {
    [HS_COMMAND_REPORT] = hs_draft_report,
    [HS_COMMAND_TOP] = hs_draft_top,
    [HS_COMMAND_WHY] = hs_draft_why,
    [HS_COMMAND_DIFF] = hs_draft_diff,
    [HS_COMMAND_CHECK] = hs_draft_verdict,
    [HS_COMMAND_SHOW] = hs_draft_object,
    [HS_COMMAND_THREADS] = hs_draft_threads,
    [HS_COMMAND_SEARCH] = hs_draft_search,
    [HS_COMMAND_DOMINATORS] = hs_draft_dominators,
};

static void set_dump(struct hs_draft *draft, const char *name, struct hs_wanted_dump dump)
{
    hs_draft_set(draft, name,
                 dump.number ? hs_integer_value(dump.number) : hs_text_value(dump.is_peak ? "peak" : NULL));
}

static void set_options(struct hs_draft *draft)
{
    const heapsql_request *request = draft->request;
    hs_draft_set_text(draft, "process", request->process);
    hs_draft_set_text(draft, "heap", request->heap);
    hs_draft_set_text(draft, "by", request->calls ? "function" : request->by);
    hs_draft_set_text(draft, "sort", request->sort ? request->sort : "size");
    hs_draft_set_text(draft, "measure", request->is_total ? "total" : "unreleased");
    hs_draft_set_texts(draft, "skip", &request->skips);
    hs_draft_set_integer(draft, "keep_allocators", request->keeps_allocators);
    hs_draft_set_integer(draft, "wants_page", request->wants_page);
    hs_draft_set_integer(draft, "is_sortable", request->wants_page && !request->limit);
    hs_draft_set_integer(draft, "is_one_trace", draft->is_one_trace);
    hs_draft_set_text(draft, "baseline",
                      draft->is_one_trace ? NULL
                      : request->baseline ? request->baseline
                                          : "the earlier trace");
    set_dump(draft, "wanted_dump", request->dump);
    set_dump(draft, "baseline_dump", request->baseline_dump);
}

static bool open_session(struct hs_draft *draft, const heapsql *trace, heapsql **session)
{
    heapsql_status status = hs_handle_open_private(trace, draft->owner, session);
    if (status != HEAPSQL_OK)
        hs_draft_fail(draft, status, "%s", heapsql_message(draft->owner));
    return status == HEAPSQL_OK;
}

static void attach_earlier(struct hs_draft *draft, const heapsql *before)
{
    heapsql *session;
    if (!open_session(draft, before, &session))
        return;
    heapsql_status status = heapsql_attach(draft->session, "before", session);
    if (status != HEAPSQL_OK) {
        hs_draft_fail(draft, status, "%s", heapsql_message(draft->session));
        heapsql_close(session);
    }
    hs_buffer_add_text(&draft->report->sql, "-- This needs the earlier trace: --attach before=TRACE\n");
}

static unsigned needs_of(const heapsql_request *request)
{
    if (request->heap && strcmp(request->heap, "java") != 0 && strcmp(request->heap, "javascript") != 0)
        return 0;
    switch (request->command) {
    case HS_COMMAND_REPORT:
        return HS_NEEDS_SUSPECTS | (request->wants_page ? HS_NEEDS_SHAPES : 0);
    case HS_COMMAND_WHY:
        return HS_NEEDS_SHAPES;
    case HS_COMMAND_SHOW:
    case HS_COMMAND_THREADS:
    case HS_COMMAND_SEARCH:
        return HS_NEEDS_PATHS;
    case HS_COMMAND_DIFF:
        return HS_NEEDS_SHAPES | HS_NEEDS_HOLDERS;
    default:
        return request->rules.count ? HS_NEEDS_SHAPES : 0;
    }
}

static void prepare(struct hs_draft *draft, const heapsql *before)
{
    heapsql *session = draft->session;
    if (draft->status != HEAPSQL_OK)
        return;
    hs_status status =
        hs_prepare_graphs(&session->store, before ? &before->store : NULL, needs_of(draft->request));
    if (status != HS_OK)
        hs_draft_fail(draft, (heapsql_status)status, "%s", hs_env_explain(&session->env, status));
}

static void write_report(struct hs_draft *draft, const heapsql *before)
{
    const heapsql_request *request = draft->request;
    if (!before && request->baseline && !(before = hs_handle_find_attached(draft->owner, request->baseline)))
        hs_draft_fail(draft, HEAPSQL_MISUSE, "no trace is attached as '%s'", request->baseline);
    draft->is_one_trace = !before;
    if (draft->status != HEAPSQL_OK || !open_session(draft, draft->owner, &draft->session))
        return;
    if (before)
        attach_earlier(draft, before);
    set_options(draft);
    prepare(draft, before);
    hs_draft_run(draft, "start");
    hs_draft_look_up(draft, "private_session");
    commands[request->command](draft);
    heapsql_close(draft->session);
}

static const char *refusal_of(const heapsql *before, const heapsql_request *request)
{
    if (before && request->command != HS_COMMAND_DIFF && !request->has_max_growth)
        return "only diff, and check with --max-growth, take an earlier trace";
    return hs_request_conflict(request);
}

heapsql_status heapsql_make_report(heapsql *h, heapsql *before, const heapsql_request *request,
                                   heapsql_report **out)
{
    if (out)
        *out = NULL;
    if (!h || !request || !out)
        return h ? hs_handle_fail(h, HEAPSQL_MISUSE, "an argument is a null pointer") : HEAPSQL_MISUSE;
    heapsql_status status = hs_handle_check_sealed(h);
    if (status != HEAPSQL_OK)
        return status;
    if (refusal_of(before, request))
        return hs_handle_fail(h, HEAPSQL_MISUSE, refusal_of(before, request));
    heapsql_report *report = calloc(1, sizeof *report);
    if (!report)
        return hs_handle_fail(h, HEAPSQL_NOMEM, "out of memory");
    hs_env_init(&report->env, 0);
    report->pool = hs_pool_new(&report->env);
    report->sql = report->rendered = hs_buffer_new(&report->pool);
    report->command = hs_command_names[request->command];

    struct hs_draft draft = {request, h, .report = report, .message = hs_buffer_new(&report->pool)};
    hs_handle_begin_work(h);
    write_report(&draft, before);
    if (draft.status == HEAPSQL_OK) {
        *out = report;
        return HEAPSQL_OK;
    }
    hs_buffer_add(hs_buffer_reset(&h->long_message), hs_buffer_bytes(&draft.message));
    const char *message = hs_buffer_string(&h->long_message);
    bool is_whole = draft.message.status == HS_OK && h->long_message.status == HS_OK;
    heapsql_report_free(report);
    return is_whole ? hs_handle_fail(h, draft.status, message)
                    : hs_handle_fail(h, HEAPSQL_NOMEM, "out of memory");
}

void heapsql_report_free(heapsql_report *report)
{
    if (report)
        hs_pool_clear(&report->pool);
    free(report);
}

int heapsql_report_exit_code(const heapsql_report *report)
{
    return report ? report->exit_code : 0;
}

const struct heapsql_section *heapsql_report_section(const heapsql_report *report, size_t index)
{
    return report && index < report->sections.count ? &report->sections.at[index]->rows : NULL;
}
