#include "trackers/processes.h"

static hs_status add_thread(struct hs_process_tracker *tracker, uint32_t upid, uint32_t tid)
{
    struct hs_system *system = &tracker->store->system;
    const struct hs_process *process = &system->processes.at[upid];
    struct hs_thread thread = {
        .tid = tid, .upid = upid, .machine = process->machine, .is_main = tid == process->pid};
    uint32_t utid = system->threads.count;
    HS_TRY(HS_PUSH(&tracker->store->pool, &system->threads, thread));
    HS_TRY(hs_map_put(tracker->pool, &tracker->utids, hs_pair(upid, tid), utid));
    return hs_map_put(tracker->pool, &tracker->newest_threads, hs_pair(thread.machine, tid), utid);
}

hs_status hs_mention_process(struct hs_process_tracker *tracker, uint32_t machine, uint32_t pid,
                             uint32_t *upid)
{
    *upid = hs_map_get(&tracker->upids, hs_pair(machine, pid));
    if (*upid != HS_NONE)
        return HS_OK;
    struct hs_system *system = &tracker->store->system;
    *upid = system->processes.count;
    struct hs_process process = {.pid = pid, .parent = HS_NONE, .machine = machine};
    HS_TRY(HS_PUSH(&tracker->store->pool, &system->processes, process));
    HS_TRY(hs_map_put(tracker->pool, &tracker->upids, hs_pair(machine, pid), *upid));
    return add_thread(tracker, *upid, pid);
}

hs_status hs_mention_thread(struct hs_process_tracker *tracker, uint32_t machine, uint32_t pid, uint32_t tid,
                            uint32_t *utid)
{
    uint32_t upid;
    HS_TRY(hs_mention_process(tracker, machine, pid, &upid));
    *utid = hs_map_get(&tracker->utids, hs_pair(upid, tid));
    if (*utid != HS_NONE)
        return HS_OK;
    *utid = tracker->store->system.threads.count;
    return add_thread(tracker, upid, tid);
}

static hs_status mention_idle_task(struct hs_process_tracker *tracker, uint32_t machine, uint32_t *utid)
{
    HS_TRY(hs_mention_thread(tracker, machine, 0, 0, utid));
    tracker->store->system.threads.at[*utid].is_idle = true;
    return HS_OK;
}

hs_status hs_add_idle_task(struct hs_process_tracker *tracker, uint32_t machine)
{
    uint32_t utid;
    HS_TRY(mention_idle_task(tracker, machine, &utid));
    return hs_name_thread(tracker->store, utid, hs_text("swapper"), HS_NAME_FIXED);
}

hs_status hs_add_unnamed_idle_task(struct hs_process_tracker *tracker)
{
    uint32_t utid;
    return mention_idle_task(tracker, 0, &utid);
}

hs_status hs_add_unknown_process(struct hs_process_tracker *tracker, uint32_t *upid)
{
    struct hs_system *system = &tracker->store->system;
    HS_TRY(hs_add_unnamed_idle_task(tracker));
    *upid = system->processes.count;
    HS_TRY(HS_PUSH(&tracker->store->pool, &system->processes, (struct hs_process){.parent = HS_NONE}));
    return add_thread(tracker, *upid, 0);
}

hs_status hs_describe_process(struct hs_store *store, uint32_t upid, uint32_t pid, struct hs_bytes command)
{
    struct hs_system *system = &store->system;
    system->processes.at[upid].pid = pid;
    for (uint32_t utid = 0; utid < system->threads.count; utid++)
        if (system->threads.at[utid].upid == upid)
            system->threads.at[utid].tid = pid;
    if (!command.size)
        return HS_OK;
    HS_TRY(hs_intern(store, command, &system->processes.at[upid].cmdline));
    return hs_name_process(store, upid, hs_before(command, " "), HS_NAME_REPORTED);
}

void hs_set_unknown_pid(struct hs_store *store, uint32_t upid, uint32_t pid)
{
    struct hs_system *system = &store->system;
    uint32_t utid = system->threads.count - 1;
    while (utid && system->threads.at[utid].upid != upid)
        utid--;
    system->processes.at[upid].pid = system->threads.at[utid].tid = pid;
}

uint32_t hs_newest_thread(const struct hs_process_tracker *tracker, uint32_t machine, uint32_t tid)
{
    return hs_map_get(&tracker->newest_threads, hs_pair(machine, tid));
}

static hs_status rename_if_trusted(struct hs_store *store, hs_string *name, enum hs_name_trust *trust,
                                   struct hs_bytes new_name, enum hs_name_trust new_trust)
{
    if (!new_name.data || new_trust < *trust)
        return HS_OK;
    *trust = new_trust;
    return hs_intern(store, new_name, name);
}

hs_status hs_name_process(struct hs_store *store, uint32_t upid, struct hs_bytes name,
                          enum hs_name_trust trust)
{
    struct hs_process *process = &store->system.processes.at[upid];
    return rename_if_trusted(store, &process->name, &process->name_trust, name, trust);
}

hs_status hs_name_thread(struct hs_store *store, uint32_t utid, struct hs_bytes name,
                         enum hs_name_trust trust)
{
    struct hs_thread *thread = &store->system.threads.at[utid];
    return rename_if_trusted(store, &thread->name, &thread->name_trust, name, trust);
}

static hs_status index_package(struct hs_process_tracker *tracker, uint32_t row)
{
    uint64_t uid = (uint64_t)tracker->store->system.packages.at[row].uid;
    return hs_map_get(&tracker->first_packages, uid) == HS_NONE
               ? hs_map_put(tracker->pool, &tracker->first_packages, uid, row)
               : HS_OK;
}

hs_status hs_add_package(struct hs_process_tracker *tracker, struct hs_package package)
{
    struct hs_system *system = &tracker->store->system;
    HS_TRY(HS_PUSH(&tracker->store->pool, &system->packages, package));
    return index_package(tracker, system->packages.count - 1);
}

hs_status hs_recall_packages(struct hs_process_tracker *tracker)
{
    for (uint32_t row = 0; row < tracker->store->system.packages.count; row++)
        HS_TRY(index_package(tracker, row));
    return HS_OK;
}

hs_string hs_package_of_process(const struct hs_process_tracker *tracker, uint32_t upid)
{
    const struct hs_system *system = &tracker->store->system;
    struct hs_cell uid = system->processes.at[upid].uid;
    if (!uid.present)
        return 0;
    uint32_t row = hs_map_get(&tracker->first_packages, (uint64_t)(uid.value % HS_UIDS_PER_USER));
    return row == HS_NONE ? 0 : system->packages.at[row].name;
}
