/* Each kind of content has a query that describes it. None of them scans a table that can be large: such a
 * table is counted with max(id), which costs nothing. */
#include "shell/prompt/greeting.h"

#include "base/text.h"
#include "host/clock.h"
#include "host/console.h"
#include "host/lookup.h"

#include <unistd.h>

enum { LABEL_WIDTH = 15, LINES_PER_KIND = 3 };

#define COUNTED(number, noun) "printf('%,d " noun "%s', " number ", iif(" number " = 1, '', 's'))"
#define ROW_COUNT(table) "(SELECT ifnull(max(id) + 1, 0) FROM " table ")"
#define PROCESS "ifnull(p.name || ' (pid ' || p.pid || ')', 'pid ' || p.pid)"

struct content {
    const char *label;
    const char *description; /* Gives a line of text per row, and no rows if the trace has none of this. */
    const char *suggestion;  /* That of the first kind present is shown. May be NULL. */
};

/* clang-format off */
static const struct content contents[] = {
    {"Heap dump",
     "SELECT " PROCESS " || ': ' || " COUNTED("count(*)", "dump")
     " FROM heap_graph JOIN process p USING (upid) GROUP BY upid",
     NULL},
    {"Objects",
     "SELECT " COUNTED("objects", "object") " || ', ' || " COUNTED("refs", "reference")
     " FROM (SELECT " ROW_COUNT("heap_graph_object") " AS objects, "
                      ROW_COUNT("heap_graph_reference") " AS refs) WHERE objects",
     "  SELECT c.name, count(*) AS objects, sum(o.self_size) AS bytes\n"
     "  FROM heap_graph_object o JOIN heap_graph_class c ON c.id = o.type_id\n"
     "  WHERE o.reachable GROUP BY o.upid, o.graph_sample_ts, c.name\n"
     "  ORDER BY bytes DESC LIMIT 10;"},
    {"Heap profile",
     "SELECT " PROCESS " || ifnull(', ' || heap_name, '') || ': ' || " COUNTED("count(*)", "dump")
     " FROM heap_profile JOIN process p USING (upid) GROUP BY upid, heap_name",
     NULL},
    {"Allocations",
     "SELECT " COUNTED("n", "row") " || ', ' || " COUNTED("callsites", "callsite")
     " FROM (SELECT " ROW_COUNT("heap_profile_allocation") " AS n, "
                      ROW_COUNT("stack_profile_callsite") " AS callsites) WHERE n",
     "  SELECT sum(a.size) AS bytes, iif(f.name <> '', f.name, m.name) AS function,\n"
     "    g.name AS caller\n"
     "  FROM heap_profile_allocation a\n"
     "  JOIN stack_profile_callsite c ON c.id = a.callsite_id\n"
     "  JOIN stack_profile_frame f ON f.id = c.frame_id\n"
     "  JOIN stack_profile_mapping m ON m.id = f.mapping\n"
     "  LEFT JOIN stack_profile_callsite p ON p.id = c.parent_id\n"
     "  LEFT JOIN stack_profile_frame g ON g.id = p.frame_id\n"
     "  GROUP BY function, caller ORDER BY bytes DESC LIMIT 10;"},
    {"CPU samples",
     "SELECT " COUNTED("n", "sample") " FROM (SELECT count(*) AS n FROM perf_sample) WHERE n",
     "  SELECT count(*) AS samples, f.name FROM perf_sample s\n"
     "  JOIN stack_profile_callsite c ON c.id = s.callsite_id\n"
     "  JOIN stack_profile_frame f ON f.id = c.frame_id\n"
     "  GROUP BY f.name ORDER BY samples DESC LIMIT 10;"},
    {"Memory maps",
     "SELECT " COUNTED("n", "mapping") " FROM (SELECT " ROW_COUNT("profiler_smaps") " AS n) WHERE n",
     "  SELECT upid, ts, path, sum(size_kb) AS kb FROM profiler_smaps\n"
     "  GROUP BY upid, ts, path ORDER BY kb DESC LIMIT 10;"},
    {"Counters",
     "SELECT " COUNTED("n", "value") " || ' on ' || " COUNTED("tracks", "track")
     " FROM (SELECT " ROW_COUNT("counter") " AS n, (SELECT count(*) FROM counter_track) AS tracks) WHERE n",
     "  SELECT p.name AS process, t.name AS counter, max(c.value) AS peak\n"
     "  FROM counter c JOIN process_counter_track t ON t.id = c.track_id\n"
     "  JOIN process p USING (upid) WHERE t.name GLOB 'mem.rss*'\n"
     "  GROUP BY t.id ORDER BY peak DESC LIMIT 10;"},
};
/* clang-format on */

/* Returns whether the trace has any of this content. */
static bool describe(heapsql *handle, const struct content *content)
{
    struct lookup rows = lookup_start(handle, content->description, NULL);
    struct hs_buffer line = new_buffer();
    size_t count = 0;
    while (lookup_next(&rows)) {
        if (++count > LINES_PER_KIND)
            continue;
        hs_buffer_reset(&line);
        lookup_append(&line, &rows, 0);
        console_note("  %-*s%s", LABEL_WIDTH, count == 1 ? content->label : "", hs_buffer_string(&line));
    }
    if (count > LINES_PER_KIND)
        console_note("  %-*sand %zu more", LABEL_WIDTH, "", count - LINES_PER_KIND);
    free_buffer(&line);
    return lookup_finish(&rows) && count > 0;
}

void greeting_print(const struct trace *trace)
{
    console_report("loaded %s in %.0f ms", basename(trace->name),
                   (double)trace->load_nanoseconds / NANOSECONDS_PER_MILLISECOND);
    const char *suggestion = NULL;
    bool has_content = false;
    for (size_t i = 0; i < HS_COUNT(contents); i++) {
        if (describe(trace->handle, &contents[i])) {
            has_content = true;
            suggestion = suggestion ? suggestion : contents[i].suggestion;
        }
    }
    if (!has_content)
        console_note("  It has no heap dump, heap profile or memory counters.");
    console_note("\nTry:\n%s\n\n.tables lists the tables, .schema NAME explains one, and .help has the rest.",
                 suggestion ? suggestion : "  SELECT pid, name FROM process;");
}
