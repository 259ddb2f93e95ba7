#include "record/driver/recording.h"

#include "record/driver/process_facts.h"
#include "record/driver/process_table.h"
#include "record/driver/profile.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A ledger that has been found is renamed to start with this, so that each is found once. */
#define FOUND_MARK "."

/* The kernel's pids stay below this. */
enum { FIRST_MADE_UP_PID = 1 << 22 };

struct recorded_process {
    char *ledger_name;
    struct process_name name;
    uint64_t birth;
    int pid, parent_pid; /* In heapsql's namespace. Made up, for one that could not be found there. */
    bool has_gone, has_exited;
    uint64_t replaced_at; /* When it went on to another program; 0 if it has not. */
    uint32_t next_module;
    struct profile *profile;
};

bool recording_open(struct recording *recording, struct trace_file *file)
{
    *recording = (struct recording){.file = file, .gaps.file = file, .binaries.pool = &file->pool};
    if (!folder_make(&recording->folder))
        return false;
    recording->binaries.folder = recording->folder.path;
    return true;
}

void recording_close(struct recording *recording)
{
    binaries_close(&recording->binaries);
    folder_remove(&recording->folder);
}

heapsql *recording_name_frames(struct recording *recording)
{
    heapsql_names *names = binaries_search(&recording->binaries);
    heapsql *handle = trace_file_symbolize(recording->file, names);
    heapsql_names_free(names);
    return handle;
}

static struct recorded_process *newest_named(const struct recording *recording, struct process_name name)
{
    for (uint32_t i = recording->processes.count; i--;) {
        struct recorded_process *process = &recording->processes.at[i];
        if (process->name.pid == name.pid && process->name.pid_namespace == name.pid_namespace)
            return process;
    }
    return NULL;
}

static int outer_pid(struct recording *recording, const struct ledger_header *header)
{
    if (!header->name.pid_namespace)
        return header->name.pid;
    int pid = header->exit_time ? 0 : find_outer_pid(header->name, header->birth);
    return pid ? pid : FIRST_MADE_UP_PID + recording->made_up_pids++;
}

static int outer_parent_pid(const struct recording *recording, struct process_name name)
{
    if (!name.pid_namespace)
        return name.pid;
    const struct recorded_process *parent = newest_named(recording, name);
    return parent ? parent->pid : 0;
}

/* A second ledger of one process comes of an exec. */
static void add_process(struct recording *recording, const struct ledger_header *header, const char *name)
{
    struct recorded_process process = {allocated(strdup(name)), header->name, header->birth,
                                       .has_exited = header->exit_time != 0};
    struct recorded_process *earlier = header->is_forked ? NULL : newest_named(recording, process.name);
    if (earlier && earlier->birth == process.birth && !earlier->has_exited) {
        earlier->replaced_at = header->start_time;
        process.pid = earlier->pid;
        process.parent_pid = earlier->parent_pid;
    } else {
        process.pid = outer_pid(recording, header);
        process.parent_pid = outer_parent_pid(recording, header->parent);
    }
    process.profile = profile_new(recording->file, process.pid);
    write_process(recording->file, header, process.pid, process.parent_pid);
    must(HS_PUSH(&recording->file->pool, &recording->processes, process));
}

static void take_ledger(struct recording *recording, const char *name)
{
    struct ledger_view ledger;
    if (!ledger_view_open(&ledger, recording->folder.fd, name))
        return;
    struct hs_buffer new_name = formatted(FOUND_MARK "%s", name);
    if (renameat(recording->folder.fd, name, recording->folder.fd, hs_buffer_string(&new_name)) == 0)
        add_process(recording, ledger.header, hs_buffer_string(&new_name));
    free_buffer(&new_name);
    ledger_view_close(&ledger);
}

static int is_new_ledger(const struct dirent *entry)
{
    return entry->d_name[0] != FOUND_MARK[0];
}

/* Ledgers are named by their start time, so this takes them oldest first. */
static void take_new_ledgers(struct recording *recording)
{
    struct dirent **entries = NULL;
    int count = scandirat(recording->folder.fd, ".", &entries, is_new_ledger, versionsort);
    for (int i = 0; i < count; i++) {
        take_ledger(recording, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

static bool has_gone(const struct recorded_process *process)
{
    if (process->pid >= FIRST_MADE_UP_PID)
        return process->has_exited;
    return process->pid <= 0 || (kill(process->pid, 0) != 0 && errno == ESRCH);
}

static void note_damage(struct recording *recording)
{
    gaps_add(&recording->gaps, "allocations are missing: the recorder's files were overwritten or removed");
}

static void tally(struct recording *recording, const struct recorded_process *process,
                  const struct ledger_header *header)
{
    recording->process_count++;
    recording->error_count += header->error_count;
    recording->lacks_unwinder |= (header->troubles & TROUBLE_NO_UNWINDER) != 0;
    recording->has_seen_first_exit |= process->pid == recording->first_pid && header->exit_time;
    if (header->troubles & TROUBLE_NO_ROOM)
        gaps_add(&recording->gaps, "allocations are missing: %.*s ran out of memory, or of room in $TMPDIR",
                 LONGEST_NAME, header->command);
    if (!process->replaced_at && !header->exit_time && process->pid < FIRST_MADE_UP_PID &&
        !has_gone(process)) {
        recording->outliving_count++;
        gaps_add(&recording->gaps, "the recording ended while process %d (%.*s) ran on", process->pid,
                 LONGEST_NAME, header->command);
    }
}

static void look_at(struct recording *recording, struct recorded_process *process, uint64_t now,
                    enum recording_step step)
{
    struct ledger_view ledger;
    if (!ledger_view_open(&ledger, recording->folder.fd, process->ledger_name)) {
        note_damage(recording);
        return;
    }
    binaries_take(&recording->binaries, &ledger, &process->next_module, &recording->gaps);
    uint64_t exit_time = ledger.header->exit_time;
    uint64_t end = exit_time ? exit_time : process->replaced_at;
    process->has_exited = exit_time != 0;
    if (step == STEP_END || (step == STEP_DUMP && !exit_time)) {
        recording->file->has_dump = true;
        if (!profile_dump(process->profile, &ledger, end ? end : now, !exit_time && process->replaced_at))
            note_damage(recording);
    }
    if (step == STEP_END && exit_time)
        write_memory_at_exit(recording->file, ledger.header, process->pid);
    if (step == STEP_END)
        tally(recording, process, ledger.header);
    ledger_view_close(&ledger);
}

static void take_board(struct recording *recording)
{
    struct board board;
    if (folder_read_board(&recording->folder, &board))
        gaps_add_board(&recording->gaps, &board);
    else
        note_damage(recording);
}

void recording_advance(struct recording *recording, enum recording_step step)
{
    /* Before the folder is read, so that any exec of a process that has gone is seen too. */
    for (uint32_t i = 0; i < recording->processes.count; i++)
        recording->processes.at[i].has_gone = has_gone(&recording->processes.at[i]);
    take_new_ledgers(recording);
    uint64_t now = ledger_now();
    uint32_t kept = 0;
    for (uint32_t i = 0; i < recording->processes.count; i++) {
        struct recorded_process process = recording->processes.at[i];
        bool is_over = process.has_gone || process.replaced_at;
        if (!is_over)
            write_memory_now(recording->file, process.pid, now);
        look_at(recording, &process, now, is_over ? STEP_END : step);
        if (is_over || step == STEP_END) {
            unlinkat(recording->folder.fd, process.ledger_name, 0);
            free(process.ledger_name);
            profile_free(process.profile);
        } else {
            recording->processes.at[kept++] = process;
        }
    }
    recording->processes.count = kept;
    if (step == STEP_END)
        take_board(recording);
    trace_file_flush(recording->file);
}
