/* Follows the processes of a recording by the ledgers that they leave in its folder. */
#ifndef RECORD_DRIVER_RECORDING_H
#define RECORD_DRIVER_RECORDING_H

#include "record/driver/binaries.h"
#include "record/driver/folder.h"
#include "record/driver/gaps.h"

/* It must not move once it is open. */
struct recording {
    struct trace_file *file;
    struct recording_folder folder;
    struct gaps gaps;
    struct binaries binaries;
    int first_pid;
    int made_up_pids;
    HS_ARRAY(struct recorded_process) processes; /* Those that may still be running, oldest first. */
    /* Of the processes that are done with. */
    uint64_t process_count, error_count, outliving_count;
    bool lacks_unwinder, has_seen_first_exit;
};

enum recording_step {
    STEP_POLL, /* Memory counters, and the last dump of each process that has gone. */
    STEP_DUMP, /* Also a dump of the others. */
    STEP_END,  /* The same, for the last time. */
};

/* Makes the folder. Returns false after reporting why it could not. */
bool recording_open(struct recording *recording, struct trace_file *file);
void recording_advance(struct recording *recording, enum recording_step step);

/* Loads what has been written, and names its frames both there and in the file. NULL after a failure. */
heapsql *recording_name_frames(struct recording *recording);

/* Removes the folder. */
void recording_close(struct recording *recording);

#endif
