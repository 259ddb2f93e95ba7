#include "loading.h"

#include "importers/format.h"

#include <stdio.h>

#define GRAPH_MODULE(name) "INCLUDE PERFETTO MODULE android.memory.heap_graph." name "; SELECT * FROM "
#define PROFILE_MODULE(name, table)                                                                          \
    ("INCLUDE PERFETTO MODULE android.memory.heap_profile." name "; SELECT * FROM " table)

/* Besides these, every table in heapsql_table gets its turn. */
static const char *const graph_queries[] = {
    GRAPH_MODULE("dominator_tree") "heap_graph_dominator_tree",
    GRAPH_MODULE("dominator_class_tree") "_heap_graph_dominator_class_tree",
    GRAPH_MODULE("class_summary_tree") "android_heap_graph_class_summary_tree",
    GRAPH_MODULE("class_tree") "_heap_graph_path_hashes",
    GRAPH_MODULE("heap_graph_class_aggregation") "android_heap_graph_class_aggregation",
    GRAPH_MODULE("heap_graph_stats") "android_heap_graph_stats",
    GRAPH_MODULE("excluded_refs") "_excluded_refs",
    GRAPH_MODULE("bitmap") "heap_graph_bitmaps",
    "SELECT * FROM heap_graph_object o LEFT JOIN heap_graph_reference r ON r.owned_id = o.id",
    "SELECT * FROM heap_graph_object_data; SELECT * FROM heap_graph_primitive",
    "SELECT p.* FROM heap_graph_object o, heap_graph_root_path(o.id) p",
    "SELECT f.*, heap_graph_display(o.id) FROM heap_graph_object o, heap_graph_fields(o.id) f",
    "SELECT * FROM heap_graph_collection; SELECT * FROM heap_graph_holder_waste",
    "SELECT f.* FROM heap_graph g, heap_graph_accumulations(g.upid, g.ts) f",
    "SELECT h.* FROM heap_graph_object o, heap_graph_holders(o.id, NULL, NULL, NULL, 5) h LIMIT 200",
    "SELECT heap_graph_entries_error(id, 1, 50) FROM heap_graph_object",
    "SELECT s.* FROM heap_graph_object o, heap_graph_source_steps(o.id) s",
    "SELECT w.* FROM heap_graph_object o, heap_graph_without(o.id, NULL, '0,1,2', NULL) w LIMIT 50",
    "SELECT p.* FROM (SELECT name FROM heap_graph_class LIMIT 8) c, heap_graph_class_paths(c.name) p",
    "SELECT f.* FROM heap_graph g, experimental_flamegraph('graph', g.ts, NULL, g.upid, NULL, NULL) f",
};

static const char *const stack_queries[] = {
    PROFILE_MODULE("summary_tree", "android_heap_profile_summary_tree"),
    "INCLUDE PERFETTO MODULE heapsql.jfr; SELECT * FROM jfr_leak_suspect; SELECT * FROM jfr_allocation",
    PROFILE_MODULE("intervals", "_android_heap_profile_intervals"),
    "INCLUDE PERFETTO MODULE stacks.cpu_profiling; SELECT * FROM cpu_profiling_summary_tree",
    "SELECT * FROM heap_profile_function; SELECT * FROM heap_profile_library",
    "SELECT * FROM heap_profile_flame_tree",
    "SELECT *, demangle(name) FROM stack_profile_frame",
    "SELECT a.* FROM stack_profile_callsite c, experimental_annotated_callstack(c.id) a",
    "SELECT experimental_profile(stack_from_stack_profile_callsite(id, 1)) FROM stack_profile_callsite",
    "SELECT f.* FROM heap_profile p, experimental_flamegraph('native', p.ts_end, NULL, p.upid, NULL, NULL) f",
};

static bool is_wanted(struct hs_bytes input, const char *const *trace_types)
{
    struct hs_format format = hs_sniff(hs_head(input, HS_SNIFF_SIZE));
    const char *type = format.kind == HS_FORMAT_TRACE ? format.name : "";
    while (*trace_types && strcmp(*trace_types, type) != 0)
        trace_types++;
    return *trace_types;
}

/* Takes a number below `count` out of `choices`. */
static uint64_t choose(uint64_t *choices, uint64_t count)
{
    uint64_t chosen = *choices % count;
    *choices /= count;
    return chosen;
}

/* Sizes from a trace can overflow a sum or a limit, and an empty dump has no flame graph. No other error is
 * the data's to cause. */
static void run_sound_script(heapsql *handle, const char *sql)
{
    if (run_script(handle, sql) != HEAPSQL_SQL)
        return;
    struct hs_bytes message = hs_text(heapsql_message(handle));
    require(hs_contains(message, "integer overflow") || hs_contains(message, "too big") ||
                hs_contains(message, "interrupted") || hs_contains(message, "Failed to build flamegraph"),
            heapsql_message(handle));
}

/* Gives the first value of `sql`, as text in `room`. */
static void look_up(heapsql *handle, const char *sql, uint64_t parameter, char *room, size_t room_size)
{
    renew_sql_budget();
    heapsql_cursor *row;
    heapsql_query(handle, sql, &row);
    if (heapsql_parameter_count(row))
        heapsql_bind_integer(row, 1, (int64_t)(parameter >> 1));
    heapsql_status status = heapsql_step(row);
    require(status == HEAPSQL_ROW, heapsql_message(handle));
    snprintf(room, room_size, "%s", heapsql_column_text(row, 0, NULL));
    heapsql_cursor_close(row);
}

static void query(heapsql *handle, uint64_t choices)
{
    char text[256];
    look_up(handle,
            "SELECT iif(EXISTS (SELECT 1 FROM heap_graph_object), 'g', '') ||"
            "  iif(EXISTS (SELECT 1 FROM stack_profile_callsite), 's', '')",
            0, text, sizeof text);
    if (strchr(text, 'g'))
        run_sound_script(handle, graph_queries[choose(&choices, HS_COUNT(graph_queries))]);
    if (strchr(text, 's'))
        run_sound_script(handle, stack_queries[choose(&choices, HS_COUNT(stack_queries))]);
    look_up(handle,
            "SELECT 'SELECT * FROM ' || name FROM heapsql_table WHERE kind = 'table' "
            "LIMIT 1 OFFSET ?1 % (SELECT count(*) FROM heapsql_table WHERE kind = 'table')",
            choices, text, sizeof text);
    run_sound_script(handle, text);
}

/* All the queries would take twenty times as long as the load, so the input's hash chooses among them. */
void load_and_query(struct hs_bytes input, const char *const *trace_types)
{
    if (!is_wanted(input, trace_types))
        return;
    uint64_t choices = hs_fnv(HS_FNV_START, input) >> 8;
    size_t cut = choose(&choices, input.size + 1);
    heapsql *handle = open_handle();
    heapsql_feed(handle, input.data, cut);
    heapsql_feed(handle, input.data + cut, input.size - cut);
    if (heapsql_finish(handle) == HEAPSQL_OK)
        query(handle, choices);
    else
        require(*heapsql_message(handle), "a load fails without a message");
    heapsql_close(handle);
}
