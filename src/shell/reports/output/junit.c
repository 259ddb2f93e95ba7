/* The rows of check's main section as JUnit XML, which most CI systems show. */
#include "shell/reports/output/output.h"

static size_t count_status(const struct result *checks, const char *status)
{
    size_t count = 0;
    for (size_t row = 0; row < checks->row_count; row++)
        count += strcmp(result_text(checks, row, "status"), status) == 0;
    return count;
}

static void append_case(struct buffer *out, const struct result *checks, size_t row)
{
    const char *status = result_text(checks, row, "status");
    const char *subject = result_text(checks, row, "subject");
    buffer_printf(out, "    <testcase classname='heapsql' name='%s%s", result_text(checks, row, "check"),
                  *subject ? ": " : "");
    append_markup_text(out, subject);
    if (strcmp(status, "pass") == 0) {
        buffer_append_string(out, "'/>\n");
        return;
    }
    const char *element = strcmp(status, "skip") == 0 ? "skipped" : status;
    buffer_printf(out, "'>\n      <%s message='", strcmp(status, "fail") == 0 ? "failure" : element);
    append_markup_text(out, result_text(checks, row, "summary"));
    buffer_append_string(out, "'/>\n    </testcase>\n");
}

void append_junit(struct buffer *out, const struct section *sections, const char *trace)
{
    while (!sections->kind->is_main)
        sections = sections->next;
    const struct result *checks = &sections->rows;
    buffer_append_string(
        out, "<?xml version='1.0' encoding='UTF-8'?>\n<testsuites>\n  <testsuite name='heapsql check ");
    append_markup_text(out, trace);
    buffer_printf(out, "' tests='%zu' failures='%zu' errors='%zu'>\n", checks->row_count,
                  count_status(checks, "fail"), count_status(checks, "error"));
    for (size_t row = 0; row < checks->row_count; row++)
        append_case(out, checks, row);
    buffer_append_string(out, "  </testsuite>\n</testsuites>\n");
}
