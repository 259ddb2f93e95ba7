/* Loading, followed by the warnings and the health report on standard error. */
#include "shell/trace.h"

#include "shell/script.h"
#include "shell/util/console.h"
#include "shell/util/lookup.h"
#include "shell/util/units.h"

#include <unistd.h>

enum { WARNINGS_SHOWN = 5 };

static bool report_warnings(const struct trace *trace)
{
    struct lookup warnings =
        lookup_start(trace->handle, "SELECT message, byte_offset FROM trace_warning", NULL);
    size_t count = 0;
    while (lookup_next(&warnings)) {
        if (++count > WARNINGS_SHOWN)
            continue;
        const char *message = lookup_text(&warnings, 0);
        const char *offset = lookup_text(&warnings, 1);
        if (*offset)
            console_report("%s: warning at byte %s: %s", trace->name, offset, message);
        else
            console_report("%s: warning: %s", trace->name, message);
    }
    if (count > WARNINGS_SHOWN)
        console_report("%s: %zu more in the trace_warning table", trace->name, count - WARNINGS_SHOWN);
    return lookup_finish(&warnings);
}

static bool report_health(struct trace *trace)
{
    static const char *const headings[] = {"Trace errors", "Import errors", "Data losses"};
    static const char sql[] =
        "SELECT iif(severity = 'data_loss', 2, source <> 'trace') AS heading,"
        "  name || ifnull('[' || idx || ']', '') || ': ' || value || ifnull(' | ' || description, '') "
        "FROM stats WHERE value > 0 AND severity IN ('error', 'data_loss') ORDER BY heading, name, idx";
    struct lookup stats = lookup_start(trace->handle, sql, NULL);
    for (int64_t previous = -1; lookup_next(&stats); trace->is_damaged = true) {
        int64_t heading = heapsql_column_integer(stats.cursor, 0);
        if (!trace->is_damaged)
            console_note("Trace health issues:");
        if (heading != previous)
            console_note("  %s", headings[heading]);
        console_note("    %s", lookup_text(&stats, 1));
        previous = heading;
    }
    return lookup_finish(&stats);
}

/* Returns why the path cannot be a trace, or NULL. */
static const char *refusal(const char *path)
{
    if (strncmp(path, "http://", strlen("http://")) == 0 ||
        strncmp(path, "https://", strlen("https://")) == 0)
        return "heapsql does not download traces; save it to a file, or pipe it to 'heapsql -'";
    if (path_is_stdin(path) && isatty(STDIN_FILENO))
        return "is a terminal; pipe a trace in, or name its file";
    return NULL;
}

bool trace_load(struct trace *trace, const char *path, uint64_t memory_limit)
{
    *trace = (struct trace){.name = path_name(path)};
    const char *cause = refusal(path);
    if (cause) {
        console_report("%s: %s", trace->name, cause);
        return false;
    }
    int64_t start = units_now();
    struct heapsql_options options = {.size = sizeof options, .memory_limit = memory_limit};
    progress_start(&trace->progress, &options);
    heapsql_status status = heapsql_open(&options, &trace->handle);
    if (status == HEAPSQL_OK)
        status = path_is_stdin(path) ? heapsql_load_fd(trace->handle, STDIN_FILENO)
                                     : heapsql_load_path(trace->handle, path);
    if (status == HEAPSQL_OK)
        status = heapsql_finish(trace->handle);
    progress_erase(&trace->progress);
    trace->load_nanoseconds = units_now() - start;
    if (status != HEAPSQL_OK) {
        cause = memory_limit ? "the memory limit is too low to start" : "out of memory";
        console_report("%s: %s", trace->name, trace->handle ? heapsql_message(trace->handle) : cause);
        return false;
    }
    return report_warnings(trace) && report_health(trace);
}
