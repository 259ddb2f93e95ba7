/* Picks the form of a report. */
#include "heapsql.h"
#include "render/report/forms.h"

static void add_sql(struct hs_buffer *out, const heapsql_report *report,
                    const struct heapsql_render_options *options)
{
    (void)options;
    hs_buffer_add(out, hs_buffer_bytes(&report->sql));
}

static const struct {
    hs_report_form *whole, *part;
} forms[] = {
    [HEAPSQL_FORM_TEXT] = {hs_add_report_text, hs_add_labelled_text},
    [HEAPSQL_FORM_MARKDOWN] = {hs_add_report_markdown, hs_add_labelled_markdown},
    [HEAPSQL_FORM_JSON] = {hs_add_report_json, hs_add_labelled_json},
    [HEAPSQL_FORM_JUNIT] = {hs_add_report_junit, hs_add_junit_suite},
    [HEAPSQL_FORM_HTML] = {hs_add_report_page},
    [HEAPSQL_FORM_SQL] = {add_sql},
};

/* `part` is NULL for the whole. A failure to add is left in `out`. */
static heapsql_status add_form(struct hs_buffer *out, const heapsql_report *report, const size_t *part,
                               heapsql_form form, const struct heapsql_render_options *options)
{
    if (form == HEAPSQL_FORM_CSV || form == HEAPSQL_FORM_NDJSON) {
        uint32_t first = part ? (uint32_t)HS_MIN(*part, report->sections.count) : 0;
        size_t added = hs_add_main_rows(out, report, form, options->width,
                                        (struct hs_range){first, part ? first + 1 : HS_NONE},
                                        part ? options->trace : NULL);
        return part && !added ? HEAPSQL_DONE : HEAPSQL_OK;
    }
    if ((size_t)form >= HS_COUNT(forms) || (part && !forms[form].part) ||
        (form == HEAPSQL_FORM_JUNIT && strcmp(report->command, "check") != 0))
        return HEAPSQL_MISUSE;
    if (part && *part)
        return HEAPSQL_DONE;
    struct heapsql_render_options named = *options;
    named.trace = named.trace ? named.trace : "trace";
    (part ? forms[form].part : forms[form].whole)(out, report, &named);
    return HEAPSQL_OK;
}

static heapsql_status render(heapsql_report *report, const size_t *part, heapsql_form form,
                             const struct heapsql_render_options *given, const char **text, size_t *size)
{
    *text = "";
    if (size)
        *size = 0;
    struct heapsql_render_options options = {0};
    if (!report || !hs_copy_options(&options, sizeof options, (const size_t *)given))
        return HEAPSQL_MISUSE;
    /* The forms take their working memory from the pool of `out`. */
    struct hs_pool scratch = hs_pool_new(&report->env);
    struct hs_buffer out = hs_buffer_new(&scratch);
    locale_t callers = hs_use_plain_numbers(&out);
    heapsql_status status = add_form(&out, report, part, form, &options);
    hs_restore_numbers(callers);

    struct hs_buffer *rendered = hs_buffer_reset(&report->rendered);
    hs_pass_on_failure(rendered, &out);
    hs_buffer_add(rendered, hs_buffer_bytes(&out));
    hs_pool_clear(&scratch);
    *text = hs_buffer_string(rendered);
    if (rendered->status != HS_OK)
        return (heapsql_status)rendered->status;
    if (size)
        *size = rendered->bytes.count;
    return status;
}

heapsql_status heapsql_render(heapsql_report *report, heapsql_form form,
                              const struct heapsql_render_options *options, const char **text, size_t *size)
{
    return render(report, NULL, form, options, text, size);
}

heapsql_status heapsql_render_part(heapsql_report *report, size_t index, heapsql_form form,
                                   const struct heapsql_render_options *options, const char **text,
                                   size_t *size)
{
    return render(report, &index, form, options, text, size);
}
