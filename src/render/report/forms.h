/* The forms in which a report is given out. Each adds to `out`. */
#ifndef HS_RENDER_REPORT_FORMS_H
#define HS_RENDER_REPORT_FORMS_H

#include "render/values.h"
#include "reports/document.h"

/* options->trace is never NULL here. */
typedef void hs_report_form(struct hs_buffer *out, const heapsql_report *report,
                            const struct heapsql_render_options *options);

hs_report_form hs_add_report_text, hs_add_report_markdown, hs_add_report_json, hs_add_report_junit,
    hs_add_report_page;

/* The same as one of several, labelled with its trace. */
hs_report_form hs_add_labelled_text, hs_add_labelled_markdown, hs_add_labelled_json, hs_add_junit_suite;

/* Adds the `wanted` ones among the main sections, as CSV or NDJSON. With `label` each row
 * names its trace and dump. Returns how many it added. */
size_t hs_add_main_rows(struct hs_buffer *out, const heapsql_report *report, heapsql_form form, size_t width,
                        struct hs_range wanted, const char *label);

/* Adds the steps of a path or stack as an array of objects. */
void hs_add_json_steps(struct hs_buffer *out, const struct heapsql_value *value);

static inline bool hs_is_heap(const struct hs_section *section)
{
    return section->rows.heap == &section->rows;
}

#endif
