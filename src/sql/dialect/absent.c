#include "sql/dialect/absent.h"

#include <sqlite3.h>

/* Patterns for LIKE, in which _ matching any character does no harm. */
/* clang-format off */
static const char *const tables[] = {
    "%slice", "slices", "instant", "%flow", "args", "track", "%state_track", "process_track", "thread_track",
    "thread_counter_track", "counters", "sched", "thread_state", "spurious_sched_wakeup", "ftrace_event", "raw",
    "cpu", "cpu_track", "cpu_counter_track", "cpu_available_frequencies",
    "gpu", "gpu_track", "gpu_counter_%", "vulkan_memory_allocations", "memory_snapshot%",
    "process_memory_snapshot", "stack_sample%", "instruments_sample", "android_dumpstate",
    "android_game_intervention_list", "android_logs", "logs", "protolog", "surfaceflinger_%",
    "window_manager_shell_%", "clock_snapshot", "machine", "filedescriptor", "state", "sqlstats",
    "trace_metrics", "perfetto_tables", "perfetto_table_info", "experimental_proto_%",
    "experimental_slice_layout", "experimental_missing_chrome_processes",
};

static const char *const packages[] = {
    "android", "appleos", "callstacks", "chrome", "counters", "export", "graphs", "intervals", "linux", "pixel",
    "pkvm", "prelude", "proto_path", "sched", "slices", "stack_trace", "stacks", "std", "time", "traced", "v8",
    "viz", "wattson",
};
/* clang-format on */

bool hs_is_absent_table(const char *name)
{
    for (size_t i = 0; i < HS_COUNT(tables); i++)
        if (sqlite3_strlike(tables[i], name, 0) == 0)
            return true;
    return false;
}

bool hs_is_perfetto_package(struct hs_bytes name)
{
    for (size_t i = 0; i < HS_COUNT(packages); i++)
        if (hs_equal(hs_text(packages[i]), name))
            return true;
    return false;
}
