#include "record/driver/process_facts.h"

#include "record/identity.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PROCESSES = 1,
    PROCESS_PID = 1,
    PROCESS_PARENT = 2,
    PROCESS_COMMAND = 3,
    PROCESS_UID = 5,
    PROCESS_START = 7
};

static void write_entry(struct trace_file *file, uint64_t time, enum trace_payload payload,
                        struct hs_buffer *process)
{
    struct hs_buffer list = hs_buffer_new(&file->pool);
    hs_wire_add_nested(&list, PROCESSES, process);
    trace_file_add(file, NULL, time, payload, &list);
    hs_free(&file->pool, list.bytes.at);
    hs_free(&file->pool, process->bytes.at);
}

void write_process(struct trace_file *file, const struct ledger_header *header, int pid, int parent_pid)
{
    struct hs_buffer process = hs_buffer_new(&file->pool);
    hs_wire_add_integer(&process, PROCESS_PID, (uint32_t)pid);
    hs_wire_add_integer(&process, PROCESS_PARENT, (uint32_t)parent_pid);
    struct hs_bytes rest =
        hs_head(hs_bytes_at(header->command, sizeof header->command), header->command_size);
    while (rest.size) {
        size_t size = strnlen((const char *)rest.data, rest.size);
        hs_wire_add_bytes(&process, PROCESS_COMMAND, hs_head(rest, size));
        rest = hs_skip(rest, size + 1);
    }
    hs_wire_add_integer(&process, PROCESS_UID, header->uid);
    hs_wire_add_integer(&process, PROCESS_START, header->start_time);
    write_entry(file, header->start_time, PAYLOAD_PROCESS_TREE, &process);
}

/* `status` is the text of /proc/PID/status. */
static void write_memory(struct trace_file *file, int pid, uint64_t time, const char *status)
{
    /* By field of ProcessStats.Process. */
    static const char *const labels[] = {
        [2] = "\nVmSize:",   [3] = "\nVmRSS:",  [4] = "\nRssAnon:", [5] = "\nRssFile:",
        [6] = "\nRssShmem:", [7] = "\nVmSwap:", [8] = "\nVmLck:",   [9] = "\nVmHWM:",
    };
    if (!strstr(status, "\nVmRSS:"))
        return;
    struct hs_buffer process = hs_buffer_new(&file->pool);
    hs_wire_add_integer(&process, PROCESS_PID, (uint32_t)pid);
    for (uint32_t field = 0; field < HS_COUNT(labels); field++) {
        const char *line = labels[field] ? strstr(status, labels[field]) : NULL;
        if (line)
            hs_wire_add_integer(&process, field, strtoull(line + strlen(labels[field]), NULL, 10));
    }
    write_entry(file, time, PAYLOAD_PROCESS_STATS, &process);
}

void write_memory_now(struct trace_file *file, int pid, uint64_t time)
{
    char folder[sizeof "/proc/-2147483648"];
    snprintf(folder, sizeof folder, "/proc/%d", pid);
    char status[STATUS_SIZE] = "";
    process_read(folder, "status", status, sizeof status - 1);
    write_memory(file, pid, time, status);
}

void write_memory_at_exit(struct trace_file *file, const struct ledger_header *header, int pid)
{
    char status[STATUS_SIZE] = "";
    memcpy(status, header->status, sizeof status - 1);
    write_memory(file, pid, header->exit_time, status);
}
