/* Payloads that describe processes, threads and packages. */
#include "importers/perfetto/payloads.h"
#include "protos/system.pb-c.h"

enum { KTHREADD_PID = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4 };

hs_status hs_read_packages(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_store *store = importer->store;
    HS_DECODE_OR_RETURN(importer, Hs__PackagesList, hs__packages_list__descriptor, list, payload->bytes);
    *hs_stat(store, HS_STAT_PACKAGES_LIST_HAS_PARSE_ERRORS) = list->parse_error != 0;
    *hs_stat(store, HS_STAT_PACKAGES_LIST_HAS_READ_ERRORS) = list->read_error != 0;
    for (size_t i = 0; i < list->n_packages; i++) {
        const Hs__PackagesList__Package *entry = list->packages[i];
        struct hs_package package = {
            .debuggable = entry->debuggable,
            .profileable_from_shell = entry->profileable_from_shell,
            .uid = (int64_t)entry->uid,
            .version_code = entry->version_code,
        };
        HS_TRY(hs_intern(store, HS_TEXT_FIELD(entry, name), &package.name));
        if (hs_map_get(&importer->machine->listed_packages, package.name) != HS_NONE)
            continue;
        HS_TRY(hs_map_put(importer->pool, &importer->machine->listed_packages, package.name, 0));
        HS_TRY(hs_add_package(&importer->trackers->processes, package));
    }
    return HS_OK;
}

/* The kernel appends the current job to a worker's name, as in `kworker/0:1-events`. */
static struct hs_bytes without_job(struct hs_bytes name)
{
    return hs_starts_with(name, "kworker/") ? hs_before(hs_before(name, "+"), "-") : name;
}

static hs_status name_thread(struct hs_perfetto *importer, uint32_t tid, struct hs_bytes name)
{
    uint32_t utid = hs_newest_thread(&importer->trackers->processes, importer->machine->id, tid);
    return hs_name_thread(importer->store, utid, name, HS_NAME_GUESSED);
}

static hs_status set_command(struct hs_perfetto *importer, const Hs__ProcessTree__Process *entry,
                             uint32_t upid)
{
    struct hs_store *store = importer->store;
    struct hs_bytes first = hs_message_bytes(true, entry->cmdline[0]);
    struct hs_bytes name = entry->ppid == KTHREADD_PID ? without_job(first) : first;
    struct hs_buffer *cmdline = hs_buffer_reset(&importer->text);
    hs_buffer_add(cmdline, name);
    for (size_t i = 1; i < entry->n_cmdline && name.size == first.size; i++) {
        hs_buffer_add_text(cmdline, " ");
        hs_buffer_add(cmdline, hs_message_bytes(true, entry->cmdline[i]));
    }
    HS_TRY(hs_intern_buffer(store, cmdline, &store->system.processes.at[upid].cmdline));
    if (entry->cmdline_is_comm)
        HS_TRY(name_thread(importer, (uint32_t)entry->pid, hs_buffer_bytes(cmdline)));
    /* Some programs rewrite their arguments as one string. */
    return hs_name_process(store, upid, entry->n_cmdline == 1 ? hs_before(name, " ") : name,
                           HS_NAME_REPORTED);
}

static hs_status add_process(struct hs_perfetto *importer, const Hs__ProcessTree__Process *entry)
{
    uint32_t parent;
    uint32_t upid;
    HS_TRY(hs_mention_pid(importer, (uint32_t)entry->ppid, &parent));
    HS_TRY(hs_mention_pid(importer, (uint32_t)entry->pid, &upid));
    HS_TRY(set_command(importer, entry, upid));
    struct hs_process *process = &importer->store->system.processes.at[upid];
    if (process->parent == HS_NONE)
        process->parent = parent;
    else if (process->parent != parent)
        hs_count(importer->store, HS_STAT_PROCESS_TRACKER_PARENT_PID_CHANGED);
    if (entry->has_uid)
        process->uid = hs_integer((uint32_t)entry->uid);
    int64_t start;
    if (entry->has_process_start_from_boot &&
        hs_payload_time(importer, HS_CLOCK_BOOTTIME, (int64_t)entry->process_start_from_boot, &start) &&
        !process->start_ts.present)
        process->start_ts = hs_integer(start);
    return entry->n_nspid ? hs_map_put(importer->pool, &importer->namespaced_processes, upid, 0) : HS_OK;
}

static hs_status add_thread(struct hs_perfetto *importer, const Hs__ProcessTree__Thread *entry)
{
    struct hs_system *system = &importer->store->system;
    uint32_t utid;
    HS_TRY(hs_mention_tid(importer, (uint32_t)entry->tgid, (uint32_t)entry->tid, &utid));
    uint32_t upid = system->threads.at[utid].upid;
    if (entry->n_nstid && hs_map_get(&importer->namespaced_processes, upid) == HS_NONE)
        hs_count(importer->store, HS_STAT_NAMESPACED_THREAD_MISSING_PROCESS);
    uint32_t parent = system->processes.at[upid].parent;
    bool is_kernel_task =
        entry->tid == entry->tgid && parent != HS_NONE && system->processes.at[parent].pid == KTHREADD_PID;
    struct hs_bytes name = HS_TEXT_FIELD(entry, name);
    return name_thread(importer, (uint32_t)entry->tid, is_kernel_task ? without_job(name) : name);
}

hs_status hs_replay_process_tree(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__ProcessTree, hs__process_tree__descriptor, tree, payload->bytes);
    for (size_t i = 0; i < tree->n_processes; i++)
        if (tree->processes[i]->n_cmdline)
            HS_TRY(add_process(importer, tree->processes[i]));
    for (size_t i = 0; i < tree->n_threads; i++)
        HS_TRY(add_thread(importer, tree->threads[i]));
    return HS_OK;
}

hs_status hs_replay_process_descriptor(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__ProcessDescriptor, hs__process_descriptor__descriptor, entry,
                        payload->bytes);
    uint32_t upid;
    HS_TRY(hs_mention_pid(importer, (uint32_t)entry->pid, &upid));
    struct hs_process *process = &importer->store->system.processes.at[upid];
    if (entry->start_timestamp_ns > 0 && !process->start_ts.present)
        process->start_ts = hs_integer(entry->start_timestamp_ns);
    if (!entry->process_name.len)
        return HS_OK;
    return hs_name_process(importer->store, upid, HS_TEXT_FIELD(entry, process_name), HS_NAME_GUESSED);
}

hs_status hs_replay_thread_descriptor(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__ThreadDescriptor, hs__thread_descriptor__descriptor, entry,
                        payload->bytes);
    uint32_t utid;
    HS_TRY(hs_mention_tid(importer, (uint32_t)entry->pid, (uint64_t)entry->tid, &utid));
    if (!entry->thread_name.len)
        return HS_OK;
    return hs_name_thread(importer->store, utid, HS_TEXT_FIELD(entry, thread_name), HS_NAME_REPORTED);
}

/* It also says whose CPU samples the sequence streams, and starts their clock. */
static hs_status describe_sequence(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__ThreadDescriptor, hs__thread_descriptor__descriptor, entry,
                        payload->bytes);
    struct hs_sequence *sequence = payload->sequence;
    if (sequence->is_valid) {
        sequence->pid = (uint32_t)entry->pid;
        sequence->tid = (uint32_t)entry->tid;
        sequence->sample_clock = hs_wrapping_multiply(entry->reference_timestamp_us, 1000);
    }
    return hs_enqueue(importer, HS_PACKET_THREAD_DESCRIPTOR, payload);
}

hs_status hs_read_thread_descriptor(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    if (payload->sequence->is_valid)
        return describe_sequence(importer, payload);
    hs_count(importer->store, HS_STAT_THREAD_DESCRIPTOR_SKIPPED_INCREMENTAL_STATE_INVALID);
    return HS_OK;
}

hs_status hs_read_track_descriptor(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_payload inner = *payload;
    inner.input_offset = HS_NOT_IN_FILE;
    struct hs_wire wire = hs_wire_open(payload->bytes);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        inner.bytes = field.bytes;
        if (field.tag == HS_BYTES(TRACK_PROCESS))
            HS_TRY(hs_enqueue(importer, HS_PACKET_PROCESS_DESCRIPTOR, &inner));
        else if (field.tag == HS_BYTES(TRACK_THREAD))
            HS_TRY(describe_sequence(importer, &inner));
    }
    return hs_check_wire(importer, &wire, "TrackDescriptor");
}
