/* The tables of processes, threads, packages, counters and memory maps. Columns that are always NULL are
 * there so that scripts written for Perfetto compile. */
#include "tables/schema.h"

#define UNUSED_COLUMN(name, type)                                                                            \
    {                                                                                                        \
        name, HS_ALWAYS_NULL(type), .doc = "Always NULL."                                                    \
    }
#define MACHINE_COLUMN(row_type)                                                                             \
    {                                                                                                        \
        "machine_id", HS_INTEGER(row_type, machine), .doc = "0, unless the trace covers several machines."   \
    }

static struct hs_cell uid_of(const void *store, uint32_t upid)
{
    return ((const struct hs_store *)store)->system.processes.at[upid].uid;
}

static struct hs_cell process_appid(const void *store, uint32_t upid)
{
    struct hs_cell uid = uid_of(store, upid);
    return hs_integer_if(uid.present, uid.value % HS_UIDS_PER_USER);
}

static struct hs_cell process_user(const void *store, uint32_t upid)
{
    struct hs_cell uid = uid_of(store, upid);
    return hs_integer_if(uid.present, uid.value / HS_UIDS_PER_USER);
}

static const struct hs_column process_columns[] = {
    {"upid", HS_ROW_NUMBER, .doc = "Identifies the process in the other tables."},
    {"id", HS_ROW_NUMBER, .doc = "The same as upid."},
    {"pid", HS_INTEGER(struct hs_process, pid), .doc = "The operating system's id."},
    {"name", HS_TEXT(struct hs_process, name), .doc = "Its name, if the trace has it."},
    {"start_ts", HS_INTEGER(struct hs_process, start_ts), .doc = "When it started, if known."},
    UNUSED_COLUMN("end_ts", HS_TYPE_INTEGER),
    {"parent_upid", HS_ROW_OR_NULL(struct hs_process, parent), .doc = "The process that started it."},
    {"uid", HS_INTEGER(struct hs_process, uid), .doc = "The Unix user that it runs as."},
    {"android_appid", HS_DERIVED(HS_TYPE_INTEGER, process_appid), .doc = "The app's uid in package_list."},
    {"android_user_id", HS_DERIVED(HS_TYPE_INTEGER, process_user), .doc = "The Android user or profile."},
    {"cmdline", HS_TEXT(struct hs_process, cmdline), .doc = "Its arguments, joined by spaces."},
    UNUSED_COLUMN("arg_set_id", HS_TYPE_INTEGER),
    MACHINE_COLUMN(struct hs_process),
};

const struct hs_table hs_process_table = {
    "process",
    "Processes. Row 0 stands for the kernel's idle task.",
    HS_STORE_ROWS(system.processes),
    HS_COLUMNS(process_columns),
};

static const struct hs_column thread_columns[] = {
    {"utid", HS_ROW_NUMBER, .doc = "Identifies the thread in the other tables."},
    {"id", HS_ROW_NUMBER, .doc = "The same as utid."},
    {"tid", HS_INTEGER(struct hs_thread, tid), .doc = "The operating system's id."},
    {"name", HS_TEXT(struct hs_thread, name), .doc = "Its name, if the trace has it."},
    UNUSED_COLUMN("start_ts", HS_TYPE_INTEGER),
    UNUSED_COLUMN("end_ts", HS_TYPE_INTEGER),
    {"upid", HS_INTEGER(struct hs_thread, upid), .refers_to = &hs_process_table, .doc = "Its process."},
    {"is_main_thread", HS_INTEGER(struct hs_thread, is_main), .doc = "1 if its tid is the pid."},
    {"is_idle", HS_INTEGER(struct hs_thread, is_idle), .doc = "1 for the kernel's idle task."},
    MACHINE_COLUMN(struct hs_thread),
    UNUSED_COLUMN("arg_set_id", HS_TYPE_INTEGER),
};

const struct hs_table hs_thread_table = {
    "thread",
    "Threads. Every process has at least its main thread.",
    HS_STORE_ROWS(system.threads),
    HS_COLUMNS(thread_columns),
};

static const struct hs_column package_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"package_name", HS_TEXT(struct hs_package, name), .doc = "Such as com.example.app."},
    {"uid", HS_INTEGER(struct hs_package, uid), .doc = "The android_appid of its processes."},
    {"debuggable", HS_INTEGER(struct hs_package, debuggable), .doc = "1 for a debuggable build."},
    {"profileable_from_shell", HS_INTEGER(struct hs_package, profileable_from_shell),
     .doc = "1 if its manifest allows profiling."},
    {"version_code", HS_INTEGER(struct hs_package, version_code), .doc = "The APK's version code."},
};

const struct hs_table hs_package_table = {
    "package_list",
    "Android packages installed on the device.",
    HS_STORE_ROWS(system.packages),
    HS_COLUMNS(package_columns),
};

static const struct hs_column counter_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the reading."},
    {"ts", HS_INTEGER(struct hs_counter, ts), .sorted = true, .doc = "When it was taken."},
    {"track_id", HS_INTEGER(struct hs_counter, track), .refers_to = &hs_counter_track_table,
     .doc = "The counter_track that says what was measured."},
    {"value", HS_REAL(struct hs_counter, value), .doc = "The reading. Memory is in bytes."},
    UNUSED_COLUMN("arg_set_id", HS_TYPE_INTEGER),
};

const struct hs_table hs_counter_table = {
    "counter",
    "Readings over time, such as a process's resident memory.",
    HS_STORE_ROWS(system.counters),
    HS_COLUMNS(counter_columns),
};

#define TRACK_NAME_COLUMN                                                                                    \
    {                                                                                                        \
        "name", HS_TEXT(struct hs_track, name), .doc = "What is measured, such as mem.rss or cpu-clock."     \
    }
#define TRACK_TYPE_COLUMN                                                                                    \
    {                                                                                                        \
        "type", HS_TEXT(struct hs_track, type),                                                              \
            .doc = "Its family, such as process_memory or perf_cpu_counter."                                 \
    }
#define TRACK_SOURCE_COLUMNS                                                                                 \
    UNUSED_COLUMN("source_arg_set_id", HS_TYPE_INTEGER), MACHINE_COLUMN(struct hs_track),                    \
        UNUSED_COLUMN("unit", HS_TYPE_TEXT), UNUSED_COLUMN("description", HS_TYPE_TEXT)
#define TRACK_SUBSET_COLUMNS                                                                                 \
    {"id", HS_INTEGER(struct hs_track, id), .sorted = true, .refers_to = &hs_counter_track_table,            \
     .doc = "A counter's track_id."},                                                                        \
        TRACK_NAME_COLUMN, TRACK_TYPE_COLUMN, UNUSED_COLUMN("parent_id", HS_TYPE_INTEGER),                   \
        TRACK_SOURCE_COLUMNS

static const struct hs_column counter_track_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "A counter's track_id."},
    TRACK_NAME_COLUMN,
    UNUSED_COLUMN("parent_id", HS_TYPE_INTEGER),
    TRACK_TYPE_COLUMN,
    UNUSED_COLUMN("dimension_arg_set_id", HS_TYPE_INTEGER),
    TRACK_SOURCE_COLUMNS,
};

const struct hs_table hs_counter_track_table = {
    "counter_track",
    "Everything that counters measure.",
    HS_STORE_ROWS(system.tracks),
    HS_COLUMNS(counter_track_columns),
};

static const struct hs_column process_track_columns[] = {
    TRACK_SUBSET_COLUMNS,
    {"upid", HS_INTEGER(struct hs_track, upid), .refers_to = &hs_process_table, .doc = "The process."},
};

const struct hs_table hs_process_track_table = {
    "process_counter_track",
    "The counter tracks that measure one process.",
    HS_STORE_ROWS(system.process_tracks),
    HS_COLUMNS(process_track_columns),
};

static const struct hs_column perf_track_columns[] = {
    TRACK_SUBSET_COLUMNS,
    {"perf_session_id", HS_INTEGER(struct hs_track, session), .doc = "The perf_session."},
    {"cpu", HS_INTEGER(struct hs_track, cpu), .doc = "The CPU."},
    {"is_timebase", HS_INTEGER(struct hs_track, is_timebase), .doc = "1 if this event triggers the samples."},
};

const struct hs_table hs_perf_track_table = {
    "perf_counter_track",
    "The counter tracks that count perf events on one CPU.",
    HS_STORE_ROWS(system.perf_tracks),
    HS_COLUMNS(perf_track_columns),
};

/* The two tables of memory maps show the same rows under different names. */
#define SMAPS_NUMBER(name, member, meaning)                                                                  \
    {                                                                                                        \
        name, HS_INTEGER(struct hs_smaps_entry, member), .doc = (meaning)                                    \
    }
#define SMAPS_TEXT(name, member, meaning)                                                                    \
    {                                                                                                        \
        name, HS_TEXT(struct hs_smaps_entry, member), .doc = (meaning)                                       \
    }
#define SMAPS_FIRST_COLUMNS                                                                                  \
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."}, SMAPS_NUMBER("upid", upid, "The process."),         \
        SMAPS_NUMBER("ts", ts, "When the map was read.")
#define SMAPS_SIZE_COLUMNS                                                                                   \
    SMAPS_NUMBER("aggregate_count", aggregate_count, "How many regions the row sums."),                      \
        SMAPS_NUMBER("is_deleted", is_deleted, "1 if the file has been deleted."),                           \
        SMAPS_NUMBER("size_kb", size_kb, "Address space, in KiB like all sizes here.")

static const struct hs_column smaps_columns[] = {
    SMAPS_FIRST_COLUMNS,
    SMAPS_TEXT("path", path, "The mapped file, or the region's name."),
    SMAPS_TEXT("path_trimmed", path_trimmed, "The path without a final ` (deleted)`."),
    SMAPS_SIZE_COLUMNS,
    SMAPS_NUMBER("private_dirty_kb", private_dirty_kb, "Resident, modified and not shared."),
    SMAPS_NUMBER("swap_kb", swap_kb, "Swapped out."),
    SMAPS_TEXT("file_name", file_name, "The module's file, if recorded."),
    SMAPS_NUMBER("start_address", start_address, "The first address."),
    SMAPS_NUMBER("module_timestamp", module_timestamp, "When the module was built, if recorded."),
    SMAPS_TEXT("module_debugid", module_debugid, "The id of the module's debug data."),
    SMAPS_TEXT("module_debug_path", module_debug_path, "The path of the module's debug data."),
    SMAPS_NUMBER("protection_flags", protection_flags, "Access bits, as recorded."),
    SMAPS_NUMBER("private_clean_resident_kb", private_clean_kb, "Resident, unmodified and not shared."),
    SMAPS_NUMBER("shared_dirty_resident_kb", shared_dirty_kb, "Resident, modified and shared."),
    SMAPS_NUMBER("shared_clean_resident_kb", shared_clean_kb, "Resident, unmodified and shared."),
    SMAPS_NUMBER("locked_kb", locked_kb, "Locked in memory."),
    SMAPS_NUMBER("proportional_resident_kb", pss_kb, "Resident, with shared pages split among their users."),
    SMAPS_NUMBER("rss_kb", rss_kb, "Resident."),
    SMAPS_NUMBER("anonymous_kb", anonymous_kb, "Resident and backed by no file."),
    SMAPS_NUMBER("pss_dirty_kb", pss_dirty_kb, "The modified part of the proportional size."),
    SMAPS_NUMBER("swap_pss_kb", swap_pss_kb, "Swapped out, with shared pages split among their users."),
};

const struct hs_table hs_smaps_table = {
    "profiler_smaps",
    "A process's memory map, as read from /proc/PID/smaps.",
    HS_STORE_ROWS(system.smaps),
    HS_COLUMNS(smaps_columns),
};

static const struct hs_column memory_mappings_columns[] = {
    SMAPS_FIRST_COLUMNS,
    SMAPS_TEXT("path", path_trimmed, "The mapped file without a final ` (deleted)`, or the region's name."),
    SMAPS_SIZE_COLUMNS,
    SMAPS_NUMBER("rss_kb", rss_kb, "The kernel's Rss."),
    SMAPS_NUMBER("anonymous_kb", anonymous_kb, "The kernel's Anonymous."),
    SMAPS_NUMBER("swap_kb", swap_kb, "The kernel's Swap."),
    SMAPS_NUMBER("shared_clean_kb", shared_clean_kb, "The kernel's Shared_Clean."),
    SMAPS_NUMBER("shared_dirty_kb", shared_dirty_kb, "The kernel's Shared_Dirty."),
    SMAPS_NUMBER("private_clean_kb", private_clean_kb, "The kernel's Private_Clean."),
    SMAPS_NUMBER("private_dirty_kb", private_dirty_kb, "The kernel's Private_Dirty."),
    SMAPS_NUMBER("locked_kb", locked_kb, "The kernel's Locked."),
    SMAPS_NUMBER("pss_kb", pss_kb, "The kernel's Pss."),
    SMAPS_NUMBER("pss_dirty_kb", pss_dirty_kb, "The kernel's Pss_Dirty."),
    SMAPS_NUMBER("swap_pss_kb", swap_pss_kb, "The kernel's SwapPss."),
};

const struct hs_table hs_memory_mappings_table = {
    "process_memory_mappings",
    "The rows of profiler_smaps, under the kernel's names.",
    HS_STORE_ROWS(system.smaps),
    HS_COLUMNS(memory_mappings_columns),
};
