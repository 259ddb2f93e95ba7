#include "export/dumps.h"

#include <inttypes.h>

#include "base/arena.h"

static const struct kind {
    const char *flag;
    const char *name;
    const char *table; /* Has rows if the trace has the kind. */
    const char *dumps; /* upid, ts, heap, and a number that orders dumps of one time. */
} kinds[] = {
    [HS_DUMP_ALLOCATIONS] =
        {"--alloc", "heap profile", "heap_profile_allocation",
         "SELECT upid, ts, heap_name, min(id) FROM heap_profile_allocation GROUP BY 1, 2, 3"},
    [HS_DUMP_HEAP_GRAPH] =
        {"--java-heap", "Java heap dump", "heap_graph_object",
         "SELECT upid, ts, '', id FROM heap_graph AS g WHERE EXISTS (SELECT 1 FROM heap_graph_object AS o"
         "  WHERE o.upid = g.upid AND graph_sample_ts = ts AND root_type IS NOT NULL)"},
    [HS_DUMP_CPU_SAMPLES] = {"--perf", "CPU samples", "perf_sample",
                             "SELECT DISTINCT upid, NULL, '', upid FROM perf_sample JOIN thread USING (utid) "
                             "WHERE callsite_id IS NOT NULL AND upid IS NOT NULL"},
    [HS_DUMP_AGGREGATE] = {NULL, "samples", "aggregate_sample",
                           "SELECT max(id), NULL, '', max(id) FROM aggregate_profile GROUP BY scope"},
};

static hs_status find_kinds(struct hs_export *export, bool *is_present)
{
    struct hs_buffer sql = hs_buffer_new(&export->pool);
    for (size_t kind = 0; kind < HS_COUNT(kinds); kind++)
        hs_buffer_format(&sql, "%s EXISTS (SELECT 1 FROM %s)", kind ? "," : "SELECT", kinds[kind].table);
    heapsql_cursor *row = hs_export_query_built(export, &sql);
    hs_export_step(export, row);
    for (size_t kind = 0; kind < HS_COUNT(kinds); kind++)
        is_present[kind] = heapsql_column_integer(row, (int)kind);
    return hs_export_close(export, row);
}

/* Aggregate samples cannot be asked for: they are taken if there is nothing else. */
static hs_status choose_kind(struct hs_export *export, struct hs_dump_choice *choice)
{
    bool is_present[HS_COUNT(kinds)];
    HS_TRY(find_kinds(export, is_present));
    choice->kind = (enum hs_dump_kind)choice->options.kind;
    if (choice->options.kind != HEAPSQL_DUMPS_ONLY_KIND)
        return is_present[choice->kind]
                   ? HS_OK
                   : hs_export_fail(export, HS_MISUSE, "the trace has no %s", kinds[choice->kind].name);
    struct hs_buffer flags = hs_buffer_new(&export->pool);
    size_t count = 0;
    for (size_t kind = HS_DUMP_ALLOCATIONS; kind < HS_COUNT(kinds); kind++) {
        if (!is_present[kind])
            continue;
        hs_buffer_format(&flags, "%s%s", count++ ? " or " : "", kinds[kind].flag);
        choice->kind = (enum hs_dump_kind)kind;
    }
    HS_TRY(flags.status);
    if (count > 1)
        return hs_export_fail(export, HS_MISUSE, "the trace has several kinds of data; choose %s",
                              hs_buffer_string(&flags));
    if (!is_present[choice->kind])
        return hs_export_fail(export, HS_MISUSE,
                              "the trace has no heap profile, Java heap dump or CPU samples");
    return HS_OK;
}

/* Appends a query like kind.dumps. The peaks that the recorder adds are taken only if they are asked for, and
 * so are massif's snapshots without stacks. */
static void append_chosen(struct hs_buffer *sql, const struct hs_dump_choice *choice)
{
    static const char added_peaks[] = "SELECT upid, ts, heap_name FROM heap_profile_sampling WHERE is_peak";
    static const char stackless[] =
        "SELECT upid, ts, heap_name FROM ("
        "  SELECT upid, ts, heap_name, sum(size) OVER (PARTITION BY upid ORDER BY ts) AS held"
        "  FROM (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'massif' LIMIT 1)"
        "  CROSS JOIN heap_profile_allocation WHERE callsite_id IN ("
        "    SELECT c.id FROM stack_profile_frame AS f JOIN stack_profile_callsite AS c ON frame_id = f.id"
        "    WHERE name = '[no stacks in this snapshot]')) WHERE held > 0";
    const struct heapsql_export_options *options = &choice->options;
    int64_t number = options->peak ? 0 : options->dump;
    const char *sizes =
        choice->kind == HS_DUMP_ALLOCATIONS
            ? "SELECT upid, ts, heap_name, unreleased_size FROM heap_profile_total"
        : choice->kind == HS_DUMP_HEAP_GRAPH
            ? "SELECT upid, graph_sample_ts, '', total(self_size + native_size) FROM heap_graph_object "
              "WHERE reachable GROUP BY 1, 2"
            : NULL;
    if (sizes && (options->peak || number))
        hs_buffer_format(
            sql,
            "WITH sized(upid, ts, heap, size) AS (%s) SELECT upid, ts, heap, 0 FROM ("
            "  SELECT *, row_number() OVER (PARTITION BY upid, heap ORDER BY %s) AS place FROM sized"
            "  WHERE %d OR (upid, ts, heap) NOT IN (%s)) WHERE place = max(abs(%" PRId64 " * 1.0), 1)",
            sizes,
            options->peak ? "size DESC, ts DESC"
            : number > 0  ? "ts"
                          : "ts DESC",
            options->peak, added_peaks, number);
    else if (choice->kind == HS_DUMP_ALLOCATIONS && !options->timestamp_count)
        hs_buffer_format(sql, "SELECT * FROM (%s) WHERE (upid, ts, heap_name) NOT IN (%s UNION ALL %s)",
                         kinds[choice->kind].dumps, added_peaks, stackless);
    else
        hs_buffer_add_text(sql, kinds[choice->kind].dumps);
}

static heapsql_cursor *query_dumps(struct hs_export *export, const struct hs_dump_choice *choice)
{
    const struct heapsql_export_options *options = &choice->options;
    struct hs_buffer sql = hs_buffer_new(&export->pool);
    hs_buffer_add_text(&sql, "WITH dump(upid, ts, heap, place) AS (");
    append_chosen(&sql, choice);
    hs_buffer_format(
        &sql,
        ") SELECT dump.upid, pid, ts, lag(ts, 1, ts) OVER series, lead(0, 1, 1) OVER series, heap, name, "
        "  NOT has_frees, NOT has_counts "
        "FROM dump LEFT JOIN process ON process.upid = dump.upid AND %d "
        "LEFT JOIN (SELECT upid, heap_name, min(has_frees) AS has_frees, min(has_counts) AS has_counts"
        "  FROM heap_profile_sampling GROUP BY 1, 2) AS facts ON facts.upid = dump.upid AND heap_name = heap "
        "WHERE ifnull(heap = ?1, heap <> 'heaptrack.temporary')",
        choice->kind != HS_DUMP_AGGREGATE);
    if (options->pid)
        hs_buffer_format(&sql, " AND pid = %" PRId64, options->pid);
    for (size_t i = 0; i < options->timestamp_count; i++)
        hs_buffer_format(&sql, "%s%" PRId64, i ? ", " : " AND (ts IS NULL OR ts IN (",
                         options->timestamps[i]);
    hs_buffer_add_text(&sql, options->timestamp_count ? "))" : "");
    hs_buffer_add_text(&sql,
                       " WINDOW series AS (PARTITION BY dump.upid, heap ORDER BY ts) ORDER BY ts, place");
    heapsql_cursor *rows = hs_export_query_built(export, &sql);
    hs_export_bind_text(export, rows, 1, hs_text(options->heap));
    return rows;
}

/* Where a profile has only live bytes, the rows add up to their rises, which is not what was allocated. */
static hs_status check_totals(struct hs_export *export, const struct hs_dump_choice *choice)
{
    if (!choice->options.total || choice->kind != HS_DUMP_ALLOCATIONS)
        return HS_OK;
    heapsql_cursor *row = hs_export_query(
        export,
        "INCLUDE PERFETTO MODULE heapsql.dumps; SELECT heap FROM heap_dump "
        "WHERE dump = 1 AND ifnull(heap = ?1, 1) AND ?2 IN (0, pid) AND NOT _heap_has_totals(heap_id)");
    hs_export_bind_text(export, row, 1, hs_text(choice->options.heap));
    hs_export_bind_integer(export, row, 2, choice->options.pid);
    if (hs_export_step(export, row))
        hs_export_fail(export, HS_MISUSE, "the heap %s has only what is live, and no totals",
                       (const char *)hs_export_text(export, row, 0).data);
    return hs_export_close(export, row);
}

static hs_status keep_text(struct hs_export *export, struct hs_arena *texts, struct hs_bytes *text)
{
    text->data = hs_arena_copy(&export->pool, texts, *text);
    return text->data ? HS_OK : HS_NOMEM;
}

hs_status hs_choose_exported(struct hs_export *export, const struct heapsql_export_options *options,
                             struct hs_dump_choice *choice)
{
    *choice = (struct hs_dump_choice){0};
    HS_TRY(hs_export_read_struct(export, &choice->options, sizeof choice->options, options));
    if ((unsigned)choice->options.kind >= HS_COUNT(kinds))
        return hs_export_fail(export, HS_MISUSE, "there is no such kind of dump");
    if (choice->options.timestamp_count && !choice->options.timestamps)
        return hs_export_fail(export, HS_MISUSE, "the timestamps are a null pointer");
    HS_TRY(choose_kind(export, choice));
    HS_TRY(check_totals(export, choice));
    struct hs_arena texts = {0};
    heapsql_cursor *rows = query_dumps(export, choice);
    while (hs_export_step(export, rows)) {
        struct hs_chosen_dump dump = {
            .upid = heapsql_column_integer(rows, 0),
            .pid = heapsql_column_integer(rows, 1),
            .ts = heapsql_column_integer(rows, 2),
            .previous_ts = heapsql_column_integer(rows, 3),
            .is_last = heapsql_column_integer(rows, 4),
            .heap = hs_export_text(export, rows, 5),
            .process = hs_export_text(export, rows, 6),
            .lacks_frees = heapsql_column_integer(rows, 7),
            .lacks_counts = heapsql_column_integer(rows, 8),
        };
        HS_TRY(keep_text(export, &texts, &dump.heap));
        HS_TRY(keep_text(export, &texts, &dump.process));
        HS_TRY(HS_PUSH(&export->pool, &choice->dumps, dump));
    }
    return hs_export_close(export, rows);
}

heapsql_cursor *hs_bind_dump(struct hs_export *export, heapsql_cursor *cursor,
                             const struct hs_chosen_dump *dump)
{
    hs_export_bind_text(export, cursor, 1, dump->heap);
    hs_export_bind_integer(export, cursor, 2, dump->upid);
    hs_export_bind_integer(export, cursor, 3, dump->ts);
    hs_export_bind_integer(export, cursor, 4, dump->previous_ts);
    return cursor;
}
