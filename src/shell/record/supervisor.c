#include "shell/record/supervisor.h"

#include "shell/util/clock.h"

#include <heapsql.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND (1000 * NANOSECONDS_PER_MILLISECOND)
#define POLL_PERIOD SECOND

/* Naming frames rereads the trace, so timed dumps leave it until this many times its last cost has passed. */
enum { NAMING_PAUSE = 20 };

/* Job control stops and continues both processes by itself. */
sigset_t supervised_signals(void)
{
    static const int others[] = {SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < HS_COUNT(others); i++)
        sigdelset(&signals, others[i]);
    return signals;
}

/* A terminal signals the whole job, but its hangup reaches only the leader of the session. The kernel puts
 * our own pid on what our writes cause, such as SIGPIPE. */
static bool is_for_program(const siginfo_t *signal, int pid)
{
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGHUP && getsid(0) == getpid();
    return signal->si_signo != SIGCHLD && signal->si_pid != pid && signal->si_pid != getpid();
}

/* Returns when it may next be done unasked. */
static int64_t name_frames(struct trace_file *file)
{
    int64_t start = clock_now();
    heapsql_close(trace_file_symbolize(file));
    return start + (clock_now() - start) * NAMING_PAUSE;
}

int supervise(struct recording *recording, struct dump_schedule schedule)
{
    int pid = recording->first_pid;
    sigset_t signals = supervised_signals();
    int64_t next_poll = clock_now() + POLL_PERIOD;
    int64_t next_dump = schedule.period ? clock_now() + schedule.period : INT64_MAX;
    int64_t next_naming = 0;
    for (;;) {
        int64_t wait = HS_MIN(next_poll, next_dump) - clock_now();
        wait = HS_MAX(wait, 0);
        siginfo_t signal;
        int number = sigtimedwait(&signals, &signal, &(struct timespec){wait / SECOND, wait % SECOND});
        int status;
        if (waitpid(pid, &status, WNOHANG) == pid)
            return status;
        bool is_asked = number == schedule.signal;
        if (number > 0 && !is_asked && is_for_program(&signal, pid))
            kill(pid, number);
        int64_t now = clock_now();
        bool dumps = is_asked || now >= next_dump;
        if (!dumps && now < next_poll)
            continue;
        recording_advance(recording, dumps ? STEP_DUMP : STEP_POLL);
        if (recording->file->has_nameless_frames && (is_asked || (dumps && now >= next_naming)))
            next_naming = name_frames(recording->file);
        next_poll = now + POLL_PERIOD;
        if (schedule.period && now >= next_dump)
            next_dump += ((now - next_dump) / schedule.period + 1) * schedule.period;
    }
}

void end_by_signal(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    prctl(PR_SET_DUMPABLE, 0);
    sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
}
