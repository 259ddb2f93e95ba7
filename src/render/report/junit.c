/* The rows of check's main section as JUnit XML, which most CI systems show. */
#include "render/report/forms.h"

static size_t count_status(const struct heapsql_section *checks, const char *status)
{
    size_t count = 0;
    for (size_t row = 0; row < checks->row_count; row++)
        count += strcmp(hs_text_at(checks, row, "status"), status) == 0;
    return count;
}

static void add_case(struct hs_buffer *out, const struct heapsql_section *checks, size_t row)
{
    const char *status = hs_text_at(checks, row, "status");
    const char *subject = hs_text_at(checks, row, "subject");
    hs_buffer_format(out, "    <testcase classname='heapsql' name='%s%s", hs_text_at(checks, row, "check"),
                     *subject ? ": " : "");
    hs_text_add_markup(out, hs_text(subject));
    if (strcmp(status, "pass") == 0) {
        hs_buffer_add_text(out, "'/>\n");
        return;
    }
    const char *element = strcmp(status, "skip") == 0 ? "skipped" : status;
    hs_buffer_format(out, "'>\n      <%s message='", strcmp(status, "fail") == 0 ? "failure" : element);
    hs_text_add_markup(out, hs_text(hs_text_at(checks, row, "summary")));
    hs_buffer_add_text(out, "'/>\n    </testcase>\n");
}

static void add_suite(struct hs_buffer *out, const struct heapsql_section *checks, const char *trace)
{
    hs_buffer_add_text(out, "  <testsuite name='heapsql check ");
    hs_text_add_markup(out, hs_text(trace));
    hs_buffer_format(out, "' tests='%zu' failures='%zu' errors='%zu'>\n", checks->row_count,
                     count_status(checks, "fail"), count_status(checks, "error"));
    for (size_t row = 0; row < checks->row_count; row++)
        add_case(out, checks, row);
    hs_buffer_add_text(out, "  </testsuite>\n");
}

void hs_add_junit_suite(struct hs_buffer *out, const heapsql_report *report,
                        const struct heapsql_render_options *options)
{
    for (uint32_t i = 0; i < report->sections.count; i++) {
        if (report->sections.at[i]->is_main)
            add_suite(out, &report->sections.at[i]->rows, options->trace);
    }
}

void hs_add_report_junit(struct hs_buffer *out, const heapsql_report *report,
                         const struct heapsql_render_options *options)
{
    hs_buffer_add_text(out, "<?xml version='1.0' encoding='UTF-8'?>\n<testsuites>\n");
    hs_add_junit_suite(out, report, options);
    hs_buffer_add_text(out, "</testsuites>\n");
}
