/* Stands between the user and the running program: passes signals on, and says when to dump. */
#ifndef RECORD_DRIVER_SUPERVISOR_H
#define RECORD_DRIVER_SUPERVISOR_H

#include "record/driver/recording.h"

#include <signal.h>

struct dump_schedule {
    int64_t period; /* In nanoseconds; 0 for none. */
    int signal;
};

/* The signals that must be blocked from before the program starts. */
sigset_t supervised_signals(void);

struct supervisor {
    struct recording *recording;
    struct dump_schedule schedule;
    const char *program;
    hs_u32_array strangers; /* Children that heapsql had from the start, such as a shell's >(...). */
    int status;             /* The program's wait status. */
    bool has_program_ended;
    bool has_left_processes; /* The wait for them was cut short. */
};

/* Call it before the program starts: whatever loses its parent then becomes heapsql's child. */
void supervisor_adopt_orphans(struct supervisor *supervisor);

/* Waits for the program, and then for all that it has left running. */
void supervise(struct supervisor *supervisor);

/* Ends this process by the signal that ended the program, without a core file of its own. */
void end_by_signal(int signal_number);

#endif
