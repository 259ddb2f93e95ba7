#include "shell/record/recording.h"

#include "shell/record/process_facts.h"
#include "shell/record/profile.h"
#include "shell/util/console.h"
#include "shell/util/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A ledger that has been found is renamed to start with this, so that each is found once. */
#define FOUND_MARK "."

struct recorded_process {
    char *ledger_name;
    int pid, parent_pid;
    bool has_gone;
    uint64_t replaced_at; /* When it went on to another program; 0 if it has not. */
    struct profile *profile;
};

bool recording_open(struct recording *recording, struct trace_file *file)
{
    *recording = (struct recording){.file = file, .folder_fd = -1};
    struct buffer path = {0};
    buffer_printf(&path, "%s/heapsql-record-XXXXXX", temporary_folder());
    if (mkdtemp(buffer_string(&path)) && (recording->folder = realpath(path.data, NULL)))
        recording->folder_fd = open(recording->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (recording->folder_fd < 0) {
        console_report("%s: cannot make a folder there: %s", temporary_folder(), strerror(errno));
        free(recording->folder);
    }
    buffer_free(&path);
    return recording->folder_fd >= 0;
}

/* Ledgers are named by their start time, so this visits them oldest first. */
static void for_each_file(struct recording *recording, int (*is_wanted)(const struct dirent *),
                          void (*visit)(struct recording *, const char *))
{
    struct dirent **entries = NULL;
    int count = scandirat(recording->folder_fd, ".", &entries, is_wanted, versionsort);
    for (int i = 0; i < count; i++) {
        visit(recording, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

static void remove_file(struct recording *recording, const char *name)
{
    unlinkat(recording->folder_fd, name, 0);
}

/* A process that outlives the program may add a ledger at any moment. */
void recording_close(struct recording *recording)
{
    for (int tries = 0; tries < 10 && rmdir(recording->folder) != 0; tries++)
        for_each_file(recording, NULL, remove_file);
    close(recording->folder_fd);
    free(recording->folder);
}

static int is_new_ledger(const struct dirent *entry)
{
    return entry->d_name[0] != FOUND_MARK[0];
}

/* A second ledger of one pid comes of an exec. */
static void add_process(struct recording *recording, const struct ledger_header *header, const char *name)
{
    struct recorded_process process = {allocated(strdup(name)), header->pid, header->parent_pid,
                                       .profile = profile_new(recording->file)};
    for (uint32_t i = recording->processes.count; i-- && !header->is_forked;) {
        struct recorded_process *earlier = &recording->processes.at[i];
        if (earlier->pid == process.pid) {
            earlier->replaced_at = header->start_time;
            process.parent_pid = earlier->parent_pid;
            break;
        }
    }
    write_process(recording->file, header, process.parent_pid);
    must(HS_PUSH(&recording->file->pool, &recording->processes, process));
}

static void take_ledger(struct recording *recording, const char *name)
{
    struct ledger_view ledger;
    if (!ledger_view_open(&ledger, recording->folder_fd, name))
        return;
    struct buffer new_name = {0};
    buffer_printf(&new_name, FOUND_MARK "%s", name);
    if (renameat(recording->folder_fd, name, recording->folder_fd, buffer_string(&new_name)) == 0)
        add_process(recording, ledger.header, new_name.data);
    buffer_free(&new_name);
    ledger_view_close(&ledger);
}

static bool has_gone(int pid)
{
    return pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH);
}

static void tally(struct recording *recording, const struct recorded_process *process,
                  const struct ledger_header *header)
{
    recording->process_count++;
    recording->error_count += header->error_count;
    recording->troubles |= header->troubles;
    recording->has_seen_first_exit |= process->pid == recording->first_pid && header->exit_time;
    recording->outliving_count += !process->replaced_at && !header->exit_time && !has_gone(process->pid);
}

static void dump(struct recording *recording, const struct recorded_process *process, uint64_t now,
                 bool is_last)
{
    struct ledger_view ledger;
    if (!ledger_view_open(&ledger, recording->folder_fd, process->ledger_name)) {
        recording->has_damaged_ledger = true;
        return;
    }
    uint64_t exit_time = ledger.header->exit_time;
    uint64_t end = exit_time ? exit_time : process->replaced_at;
    if (is_last || !exit_time)
        recording->has_damaged_ledger |=
            !profile_dump(process->profile, &ledger, end ? end : now, !exit_time && process->replaced_at);
    if (is_last && exit_time)
        write_memory_at_exit(recording->file, ledger.header);
    if (is_last)
        tally(recording, process, ledger.header);
    ledger_view_close(&ledger);
}

void recording_advance(struct recording *recording, enum recording_step step)
{
    /* Before the folder is read, so that any exec of a process that has gone is seen too. */
    for (uint32_t i = 0; i < recording->processes.count; i++)
        recording->processes.at[i].has_gone = has_gone(recording->processes.at[i].pid);
    for_each_file(recording, is_new_ledger, take_ledger);
    uint64_t now = ledger_now();
    uint32_t kept = 0;
    for (uint32_t i = 0; i < recording->processes.count; i++) {
        struct recorded_process process = recording->processes.at[i];
        bool is_over = process.has_gone || process.replaced_at;
        bool is_last = is_over || step == STEP_END;
        if (!is_over)
            write_memory_now(recording->file, process.pid, now);
        if (is_last || step == STEP_DUMP)
            dump(recording, &process, now, is_last);
        if (is_last) {
            remove_file(recording, process.ledger_name);
            free(process.ledger_name);
            profile_free(process.profile);
        } else {
            recording->processes.at[kept++] = process;
        }
    }
    recording->processes.count = kept;
    trace_file_flush(recording->file);
}
