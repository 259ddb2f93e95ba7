/* Stands between the user and the running program: passes signals on, and says when to dump. */
#ifndef SHELL_RECORD_SUPERVISOR_H
#define SHELL_RECORD_SUPERVISOR_H

#include "shell/record/recording.h"

#include <signal.h>

struct dump_schedule {
    int64_t period; /* In nanoseconds; 0 for none. */
    int signal;
};

/* The signals that must be blocked from before the program starts. */
sigset_t supervised_signals(void);

/* Returns the program's wait status. */
int supervise(struct recording *recording, struct dump_schedule schedule);

/* Ends this process by the signal that ended the program, without a core file of its own. */
void end_by_signal(int signal_number);

#endif
