#include "shell/export/dumps.h"

#include "base/units.h"
#include "host/console.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const struct flag alloc_flag = {"alloc", "", NULL, "Take the heap profiles"};
static const struct flag java_heap_flag = {"java-heap", "", NULL, "Take the Java heap dumps"};
static const struct flag perf_flag = {"perf", "", NULL, "Take the CPU samples"};
static const struct flag pid_flag = {"pid", "", "PID", "Only this process"};
static const struct flag heap_flag = {"heap", "", "NAME", "Only this heap of a heap profile"};
static const struct flag timestamps_flag = {"timestamps", "", "TS,TS", "Only the dumps at these times"};
static const struct flag number_flag = {"dump", "", "N|peak", "Only this dump of each heap; -1 is the last"};
const struct flag *const dump_flags[] = {&alloc_flag, &java_heap_flag,  &perf_flag,   &pid_flag,
                                         &heap_flag,  &timestamps_flag, &number_flag, NULL};

static const struct kind {
    const struct flag *flag;
    const char *name;
    const char *table; /* Has rows if the trace has the kind. */
    const char *dumps; /* upid, ts, heap, and a number that orders dumps of one time. */
} kinds[] = {
    [DUMP_ALLOCATIONS] =
        {&alloc_flag, "heap profile", "heap_profile_allocation",
         "SELECT upid, ts, heap_name, min(id) FROM heap_profile_allocation GROUP BY 1, 2, 3"},
    [DUMP_HEAP_GRAPH] =
        {&java_heap_flag, "Java heap dump", "heap_graph_object",
         "SELECT upid, ts, '', id FROM heap_graph AS g WHERE EXISTS (SELECT 1 FROM heap_graph_object AS o"
         "  WHERE o.upid = g.upid AND graph_sample_ts = ts AND root_type IS NOT NULL)"},
    [DUMP_CPU_SAMPLES] = {&perf_flag, "CPU samples", "perf_sample",
                          "SELECT DISTINCT upid, NULL, '', upid FROM perf_sample JOIN thread USING (utid) "
                          "WHERE callsite_id IS NOT NULL AND upid IS NOT NULL"},
    [DUMP_AGGREGATE] = {NULL, "samples", "aggregate_sample",
                        "SELECT max(id), NULL, '', max(id) FROM aggregate_profile GROUP BY scope"},
};

/* Copies the list's numbers to `out`, with commas between them. */
static bool read_numbers(const char *list, struct buffer *out)
{
    for (const char *next = list;;) {
        char *end;
        errno = 0;
        int64_t number = strtoll(next, &end, 10);
        if (errno || end == next)
            return false;
        buffer_append_integer(out, number);
        end += strspn(end, " ");
        if (*end != ',')
            return !*end;
        buffer_append_char(out, ',');
        next = end + 1;
    }
}

bool dumps_read_flags(struct dumps *dumps, const struct arguments *arguments)
{
    *dumps = (struct dumps){.kind = DUMP_ANY_KIND, .heap = flag_value(arguments, &heap_flag)};
    for (size_t kind = 0; kind < HS_COUNT(kinds); kind++) {
        if (!flag_value(arguments, kinds[kind].flag))
            continue;
        if (dumps->kind != DUMP_ANY_KIND) {
            console_report("give only one of --alloc, --java-heap and --perf");
            return false;
        }
        dumps->kind = (enum dump_kind)kind;
    }
    const char *pid = flag_value(arguments, &pid_flag);
    if (pid && (!*pid || pid[strspn(pid, "0123456789")])) {
        console_report("--pid needs a number, not '%s'", pid);
        return false;
    }
    dumps->pid = pid && pid[strspn(pid, "0")] ? pid : NULL; /* To Perfetto, 0 is every process. */
    const char *number = flag_value(arguments, &number_flag);
    dumps->wants_peak = number && strcmp(number, "peak") == 0;
    if (number && !dumps->wants_peak && !(hs_parse_integer(number, &dumps->number) && dumps->number)) {
        console_report("--dump needs a number, 1 for the first dump or -1 for the last, or peak, not '%s'",
                       number);
        return false;
    }
    const char *times = flag_value(arguments, &timestamps_flag);
    if (times && !read_numbers(times, &dumps->times)) {
        console_report("--timestamps needs nanoseconds with commas between them, not '%s'", times);
        return false;
    }
    return true;
}

static bool find_kinds(heapsql *handle, bool *is_present)
{
    struct buffer sql = {0};
    for (size_t kind = 0; kind < HS_COUNT(kinds); kind++)
        buffer_printf(&sql, "%s EXISTS (SELECT 1 FROM %s)", kind ? "," : "SELECT", kinds[kind].table);
    struct lookup row = lookup_start(handle, buffer_string(&sql), NULL);
    lookup_next(&row);
    for (size_t kind = 0; kind < HS_COUNT(kinds); kind++)
        is_present[kind] = heapsql_column_integer(row.cursor, (int)kind);
    buffer_free(&sql);
    return lookup_finish(&row);
}

static bool choose_kind(struct dumps *dumps, const struct trace *trace)
{
    bool is_present[HS_COUNT(kinds)];
    if (!find_kinds(trace->handle, is_present))
        return false;
    if (dumps->kind != DUMP_ANY_KIND) {
        if (!is_present[dumps->kind])
            console_report("%s: the trace has no %s", trace->name, kinds[dumps->kind].name);
        return is_present[dumps->kind];
    }
    struct buffer choices = {0};
    size_t count = 0;
    for (size_t kind = 0; kind < DUMP_AGGREGATE; kind++) {
        if (!is_present[kind])
            continue;
        buffer_printf(&choices, "%s--%s", count++ ? " or " : "", kinds[kind].flag->name);
        dumps->kind = (enum dump_kind)kind;
    }
    if (count > 1)
        console_report("%s: the trace has several kinds of data; choose %s", trace->name,
                       buffer_string(&choices));
    else if (!count && is_present[DUMP_AGGREGATE])
        dumps->kind = DUMP_AGGREGATE;
    else if (!count)
        console_report("%s: the trace has no heap profile, Java heap dump or CPU samples", trace->name);
    buffer_free(&choices);
    return count <= 1 && dumps->kind != DUMP_ANY_KIND;
}

/* Appends a query like kind.dumps. The peaks that the recorder adds are taken only if they are asked for. */
static void append_chosen(struct buffer *sql, const struct dumps *dumps)
{
    static const char added_peaks[] = "SELECT upid, ts, heap_name FROM heap_profile_sampling WHERE is_peak";
    const char *sizes =
        dumps->kind == DUMP_ALLOCATIONS
            ? "SELECT upid, ts, heap_name, unreleased_size FROM heap_profile_total"
        : dumps->kind == DUMP_HEAP_GRAPH
            ? "SELECT upid, graph_sample_ts, '', total(self_size + native_size) FROM heap_graph_object "
              "WHERE reachable GROUP BY 1, 2"
            : NULL;
    if (sizes && (dumps->wants_peak || dumps->number))
        buffer_printf(
            sql,
            "WITH sized(upid, ts, heap, size) AS (%s) SELECT upid, ts, heap, 0 FROM ("
            "  SELECT *, row_number() OVER (PARTITION BY upid, heap ORDER BY %s) AS place FROM sized"
            "  WHERE %d OR (upid, ts, heap) NOT IN (%s)) WHERE place = max(abs(%" PRId64 " * 1.0), 1)",
            sizes,
            dumps->wants_peak   ? "size DESC, ts DESC"
            : dumps->number > 0 ? "ts"
                                : "ts DESC",
            dumps->wants_peak, added_peaks, dumps->number);
    else if (dumps->kind == DUMP_ALLOCATIONS && !dumps->times.size)
        buffer_printf(sql, "SELECT * FROM (%s) WHERE (upid, ts, heap_name) NOT IN (%s)",
                      kinds[dumps->kind].dumps, added_peaks);
    else
        buffer_append_string(sql, kinds[dumps->kind].dumps);
}

bool dumps_find(struct dumps *dumps, const struct trace *trace)
{
    if (!choose_kind(dumps, trace))
        return false;
    struct buffer sql = {0};
    buffer_append_string(&sql, "WITH dump(upid, ts, heap, place) AS (");
    append_chosen(&sql, dumps);
    buffer_printf(
        &sql,
        ") SELECT dump.upid, pid, ts, lag(ts, 1, ts) OVER series, lead(0, 1, 1) OVER series, heap, name, "
        "  NOT has_frees, NOT has_counts "
        "FROM dump LEFT JOIN process ON process.upid = dump.upid AND %d "
        "LEFT JOIN (SELECT upid, heap_name, min(has_frees) AS has_frees, min(has_counts) AS has_counts"
        "  FROM heap_profile_sampling GROUP BY 1, 2) AS facts ON facts.upid = dump.upid AND heap_name = heap "
        "WHERE heap = ifnull(?1, heap)",
        dumps->kind != DUMP_AGGREGATE);
    if (dumps->pid)
        buffer_printf(&sql, " AND pid = %s", dumps->pid);
    if (dumps->times.size)
        buffer_printf(&sql, " AND (ts IS NULL OR ts IN (%s))", buffer_string(&dumps->times));
    buffer_append_string(&sql,
                         " WINDOW series AS (PARTITION BY dump.upid, heap ORDER BY ts) ORDER BY ts, place");
    struct lookup rows = lookup_start(trace->handle, buffer_string(&sql), dumps->heap);
    while (lookup_next(&rows)) {
        dumps->items = allocated(reallocarray(dumps->items, dumps->count + 1, sizeof *dumps->items));
        dumps->items[dumps->count++] = (struct dump){
            .upid = heapsql_column_integer(rows.cursor, 0),
            .pid = heapsql_column_integer(rows.cursor, 1),
            .ts = heapsql_column_integer(rows.cursor, 2),
            .previous_ts = heapsql_column_integer(rows.cursor, 3),
            .is_last = heapsql_column_integer(rows.cursor, 4),
            .lacks_frees = heapsql_column_integer(rows.cursor, 7),
            .lacks_counts = heapsql_column_integer(rows.cursor, 8),
            .heap = allocated(strdup(lookup_text(&rows, 5))),
            .process = allocated(strdup(lookup_text(&rows, 6))),
        };
    }
    buffer_free(&sql);
    return lookup_finish(&rows);
}

void dumps_free(struct dumps *dumps)
{
    for (size_t i = 0; i < dumps->count; i++) {
        free(dumps->items[i].heap);
        free(dumps->items[i].process);
    }
    free(dumps->items);
    buffer_free(&dumps->times);
}

/* A query need not use every parameter, so binding one may fail. */
struct lookup dump_lookup(heapsql *handle, const char *sql, const struct dump *dump)
{
    struct lookup lookup = lookup_start(handle, sql, dump->heap);
    const int64_t values[] = {dump->upid, dump->ts, dump->previous_ts};
    for (size_t i = 0; lookup.status == HEAPSQL_OK && i < HS_COUNT(values); i++)
        heapsql_bind_integer(lookup.cursor, (int)i + 2, values[i]);
    return lookup;
}
