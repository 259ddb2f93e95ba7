/* Follows the processes of a recording by the ledgers that they leave in its folder. */
#ifndef SHELL_RECORD_RECORDING_H
#define SHELL_RECORD_RECORDING_H

#include "shell/record/trace_file.h"

struct recording {
    struct trace_file *file;
    char *folder; /* An absolute path. */
    int folder_fd;
    int first_pid;
    HS_ARRAY(struct recorded_process) processes; /* Those that may still be running, oldest first. */
    /* Of the processes that are done with. */
    uint64_t process_count, error_count, outliving_count;
    unsigned troubles;
    bool has_damaged_ledger, has_seen_first_exit;
};

enum recording_step {
    STEP_POLL, /* Memory counters, and the last dump of each process that has gone. */
    STEP_DUMP, /* Also a dump of the others. */
    STEP_END,  /* The same, for the last time. */
};

/* Makes the folder. Returns false after reporting why it could not. */
bool recording_open(struct recording *recording, struct trace_file *file);
void recording_advance(struct recording *recording, enum recording_step step);

/* Removes the folder. The counts stay. */
void recording_close(struct recording *recording);

#endif
