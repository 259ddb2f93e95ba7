/* Turns pids and tids into process and thread rows, and keeps the list of packages. */
#ifndef HS_TRACKERS_PROCESSES_H
#define HS_TRACKERS_PROCESSES_H

#include "tables/store.h"

struct hs_process_tracker {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_map upids;          /* By machine and pid. */
    struct hs_map utids;          /* By upid and tid. */
    struct hs_map newest_threads; /* By machine and tid. */
    struct hs_map first_packages; /* By uid. */
};

/* Adds a machine's idle process and thread, which pid 0 then means. */
hs_status hs_add_idle_task(struct hs_process_tracker *tracker, uint32_t machine);

/* Makes sure of row 0 in both tables, for the formats that know no kernel. */
hs_status hs_add_unnamed_idle_task(struct hs_process_tracker *tracker);

/* A new process with pid 0, for a file that does not say which process it is from. */
hs_status hs_add_unknown_process(struct hs_process_tracker *tracker, uint32_t *upid);

/* Gives such a process the pid and the command line that its file turns out to have. Either may be missing.
 */
hs_status hs_describe_process(struct hs_store *store, uint32_t upid, uint32_t pid, struct hs_bytes command);

/* Gives such a process, and its thread, the pid that has come to light. */
void hs_set_unknown_pid(struct hs_store *store, uint32_t upid, uint32_t pid);

/* The first mention of a pid creates the process and its main thread. */
hs_status hs_mention_process(struct hs_process_tracker *tracker, uint32_t machine, uint32_t pid,
                             uint32_t *upid);
hs_status hs_mention_thread(struct hs_process_tracker *tracker, uint32_t machine, uint32_t pid, uint32_t tid,
                            uint32_t *utid);

/* The thread last created with this tid, in whichever process. It must have been mentioned. */
uint32_t hs_newest_thread(const struct hs_process_tracker *tracker, uint32_t machine, uint32_t tid);

hs_status hs_name_process(struct hs_store *store, uint32_t upid, struct hs_bytes name,
                          enum hs_name_trust trust);
hs_status hs_name_thread(struct hs_store *store, uint32_t utid, struct hs_bytes name,
                         enum hs_name_trust trust);

hs_status hs_add_package(struct hs_process_tracker *tracker, struct hs_package package);

/* Tells a new tracker of the packages that the store has. */
hs_status hs_recall_packages(struct hs_process_tracker *tracker);

/* The first package listed under the process's app id, or 0. */
hs_string hs_package_of_process(const struct hs_process_tracker *tracker, uint32_t upid);

#endif
