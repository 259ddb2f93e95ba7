/* The processes of a batch. They are processes so that one which the system kills, as for want of memory,
 * takes only its own trace with it.
 *
 * For each trace a worker sends its outcome: one byte, an enum outcome, and then all that the load printed.
 * The batches of a QueryResult follow if the trace was loaded. One with an error is the only one. For a
 * report, a ReportResult follows in their place. */
#ifndef SHELL_BATCH_WORKERS_H
#define SHELL_BATCH_WORKERS_H

#include "host/script.h"
#include "server/frames.h"
#include "shell/names.h"
#include "shell/package_flags.h"
#include "shell/report_job.h"

#include <stdatomic.h>

enum outcome { OUTCOME_LOADED, OUTCOME_DAMAGED, OUTCOME_NOT_LOADED };

struct batch_job {
    const struct arguments *arguments; /* The operands are the traces. */
    struct heapsql_options options;
    struct names *names;
    struct report_job *report; /* NULL to run the script. */
    struct script script;
    struct packages packages;
};

struct worker {
    pid_t pid; /* 0 if it is not running. */
    int output;
    struct frames frames;
};

struct workers {
    const struct batch_job *job;
    struct worker *at;
    unsigned threads_each;
    int count;
    atomic_int *owners; /* Shared by all. For each trace, 1 + the worker that has claimed it, or 0. */
};

/* Returns false after reporting why it could not. Either way, stop the workers. */
bool workers_start(struct workers *workers, const struct batch_job *job, int count);
void workers_stop(struct workers *workers);

/* Waits for the next message about a trace. All of those about earlier traces must have been taken. Returns
 * false after reporting that its worker has died, and replacing it. */
bool workers_receive(struct workers *workers, int trace, struct hs_bytes *message);

/* Takes the first message about a trace, and prints what its load did. */
enum outcome workers_receive_outcome(struct workers *workers, int trace);

#endif
