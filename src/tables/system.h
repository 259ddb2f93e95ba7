/* Storage of what surrounds the heaps: processes, threads, packages, counters and memory maps. */
#ifndef HS_TABLES_SYSTEM_H
#define HS_TABLES_SYSTEM_H

#include "tables/table.h"

/* An Android uid is user * HS_UIDS_PER_USER + app id. */
enum { HS_UIDS_PER_USER = 100000 };

/* How far to trust the source of a name. A name is replaced only by one trusted at least as far. */
enum hs_name_trust { HS_NAME_GUESSED, HS_NAME_REPORTED, HS_NAME_FIXED };

struct hs_process {
    uint32_t pid, parent, machine;
    hs_string name, cmdline;
    enum hs_name_trust name_trust;
    struct hs_cell start_ts, uid;
};

struct hs_thread {
    uint32_t tid, upid, machine;
    hs_string name;
    enum hs_name_trust name_trust;
    bool is_main, is_idle;
};

struct hs_package {
    hs_string name;
    bool debuggable, profileable_from_shell;
    int64_t uid, version_code;
};

/* Each track is in the list of all tracks and in the list of its kind. */
struct hs_track {
    uint32_t id, machine;
    hs_string name, type;
    uint32_t upid;         /* Process tracks. */
    uint32_t session, cpu; /* Perf tracks. */
    bool is_timebase;
};

struct hs_counter {
    int64_t ts;
    double value;
    uint32_t track;
};

struct hs_smaps_entry {
    uint32_t upid;
    hs_string path, path_trimmed, file_name, module_debugid, module_debug_path;
    bool is_deleted;
    int64_t ts, aggregate_count, start_address, module_timestamp, protection_flags;
    int64_t size_kb, rss_kb, anonymous_kb, swap_kb, locked_kb, pss_kb, pss_dirty_kb, swap_pss_kb;
    int64_t shared_clean_kb, shared_dirty_kb, private_clean_kb, private_dirty_kb;
};

struct hs_system {
    HS_ARRAY(struct hs_process) processes;
    HS_ARRAY(struct hs_thread) threads;
    HS_ARRAY(struct hs_package) packages;
    HS_ARRAY(struct hs_track) tracks, process_tracks, perf_tracks;
    HS_ARRAY(struct hs_counter) counters;
    HS_ARRAY(struct hs_smaps_entry) smaps;
};

#endif
