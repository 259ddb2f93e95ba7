#include "export/metrics/queries.h"

#define HEAP_GRAPH_MODULE "INCLUDE PERFETTO MODULE android.memory.heap_graph."

static const char stats_sql[] = HEAP_GRAPH_MODULE
    "heap_graph_stats;\n"
    "SELECT upid, graph_sample_ts AS ts, process_uptime / 1000000 AS process_uptime_ms,\n"
    "  total_heap_size AS heap_size, total_native_alloc_registry_size AS heap_native_size,\n"
    "  total_obj_count AS obj_count, reachable_heap_size,\n"
    "  reachable_native_alloc_registry_size AS reachable_heap_native_size, reachable_obj_count,\n"
    "  oom_score_adj, anon_rss_and_swap_size, dmabuf_rss_size, art_bytes_allocated, is_out_of_memory_error,\n"
    "  oome_failing_allocation_size, oome_remaining_art_free_bytes\n"
    "FROM android_heap_graph_stats ORDER BY upid, ts";

static const char histogram_sql[] = HEAP_GRAPH_MODULE
    "class_relationship;\n" HEAP_GRAPH_MODULE "heap_graph_class_aggregation;\n"
    "WITH notable AS (\n"
    "  SELECT id FROM heap_graph_class WHERE name IN (\n"
    "    'android.app.Activity', 'android.app.Fragment', 'android.content.ContentProviderClient',\n"
    "    'android.os.Binder', 'android.os.BinderProxy', 'android.os.Parcel', 'android.view.View',\n"
    "    'com.android.server.am.ConnectionRecord', 'com.android.server.am.PendingIntentRecord')\n"
    "), categorized AS (\n"
    "  SELECT id AS type_id, min(ancestor_class_name) AS category\n"
    "  FROM android_heap_graph_class_find_descendants!(notable) GROUP BY id\n"
    ")\n"
    "SELECT upid, graph_sample_ts AS ts, type_name, category, obj_count, reachable_obj_count,\n"
    "  size_bytes / 1024 AS size_kb, reachable_size_bytes / 1024 AS reachable_size_kb,\n"
    "  native_size_bytes / 1024 AS native_size_kb,\n"
    "  reachable_native_size_bytes / 1024 AS reachable_native_size_kb\n"
    "FROM android_heap_graph_class_aggregation LEFT JOIN categorized USING (type_id)\n"
    "ORDER BY upid, ts, type_id";

static const char class_stats_sql[] = HEAP_GRAPH_MODULE
    "heap_graph_class_aggregation;\n"
    "SELECT upid, graph_sample_ts AS ts, type_name, is_libcore_or_array, obj_count, size_bytes,\n"
    "  native_size_bytes, reachable_obj_count, reachable_size_bytes, reachable_native_size_bytes,\n"
    "  dominated_obj_count, dominated_size_bytes, dominated_native_size_bytes\n"
    "FROM android_heap_graph_class_aggregation ORDER BY upid, ts, type_id";

static const char frames_sql[] = "INCLUDE PERFETTO MODULE stacks.symbolization_candidates;\n"
                                 "SELECT DISTINCT module, build_id, rel_pc AS address,\n"
                                 "  ifnull(breakpad_module_id, build_id) AS google_lookup_id\n"
                                 "FROM _stacks_symbolization_candidates";

const struct hs_metric hs_metrics[HS_METRIC_COUNT] = {
    {"java_heap_stats", stats_sql, .is_by_dump = true},
    {"java_heap_histogram", histogram_sql, .is_by_dump = true, .row_field = "type_count"},
    {"java_heap_class_stats", class_stats_sql, .is_by_dump = true, .row_field = "type_count"},
    {"unsymbolized_frames", frames_sql, .row_field = "frames"},
};

/* The kernel keeps only the last 15 characters of the name that an app gives itself. */
const char hs_metric_process_sql[] =
    "SELECT\n"
    "  iif(length(self.name) = 15 AND (substr(self.cmdline, -15) = self.name\n"
    "      OR self.cmdline IN ('zygote', 'zygote64', '<pre-initialized>')), self.cmdline, self.name) AS "
    "name,\n"
    "  self.android_appid AS uid, self.android_user_id AS android_user_id, self.pid AS pid,\n"
    "  self.pid IS 0 OR parent.pid IS 0 OR parent.name IS 'kthreadd' AS is_kernel_task\n"
    "FROM process AS self LEFT JOIN process AS parent ON parent.upid = self.parent_upid\n"
    "WHERE self.upid = ?1";

/* Ids from 20000 to 39999 are an app's own, moved up by tens of thousands. Those from 90000 are isolated
 * processes, which only their name ties to a package. */
const char hs_metric_package_sql[] =
    "WITH app AS (\n"
    "  SELECT name, iif(android_appid BETWEEN 20000 AND 39999, 10000 + android_appid % 10000, android_appid) "
    "AS id\n"
    "  FROM process WHERE upid = ?1\n"
    ")\n"
    "SELECT package_name, version_code AS apk_version_code, debuggable FROM app JOIN package_list\n"
    "WHERE uid = app.id AND (SELECT count(*) FROM package_list WHERE uid = app.id) = 1\n"
    "  OR instr(app.name, package_name) = 1 AND (uid = app.id OR app.id BETWEEN 90000 AND 99999)\n"
    "ORDER BY length(package_name) DESC, package_list.id LIMIT 1";
