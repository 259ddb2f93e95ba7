#include "record/driver/supervisor.h"

#include "host/clock.h"
#include "host/console.h"
#include "record/driver/process_table.h"

#include <heapsql.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND (1000 * NANOSECONDS_PER_MILLISECOND)
#define POLL_PERIOD SECOND

/* How long the processes that are left get to end, unannounced, or once the user has asked for the end. */
#define GRACE SECOND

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
static int64_t name_frames(struct recording *recording)
{
    int64_t start = clock_now();
    heapsql_close(recording_name_frames(recording));
    return start + (clock_now() - start) * NAMING_PAUSE;
}

static bool has_children(void)
{
    siginfo_t unused;
    return waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void supervisor_adopt_orphans(struct supervisor *supervisor)
{
    if (has_children())
        list_children(&supervisor->recording->file->pool, &supervisor->strangers);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void reap(struct supervisor *supervisor)
{
    int status;
    for (int pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == supervisor->recording->first_pid && !supervisor->has_program_ended) {
            supervisor->status = status;
            supervisor->has_program_ended = true;
        }
        hs_u32_array *strangers = &supervisor->strangers;
        for (uint32_t i = strangers->count; i--;) {
            if (strangers->at[i] == (uint32_t)pid)
                strangers->at[i] = strangers->at[--strangers->count];
        }
    }
}

static bool has_orphans(const struct supervisor *supervisor)
{
    if (!supervisor->strangers.count)
        return has_children();
    struct hs_pool *pool = &supervisor->recording->file->pool;
    hs_u32_array children = {0};
    list_children(pool, &children);
    hs_free(pool, children.at);
    return children.count > supervisor->strangers.count;
}

/* Under nohup, a hangup does not. */
static bool asks_for_end(int number)
{
    struct sigaction action;
    return number == SIGINT || number == SIGTERM || number == SIGQUIT ||
           (number == SIGHUP && sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN);
}

/* The times at which things are next due. */
struct agenda {
    int64_t poll, dump, naming, announcement, end;
};

static void advance_if_due(const struct supervisor *supervisor, struct agenda *next, bool is_asked)
{
    struct recording *recording = supervisor->recording;
    int64_t period = supervisor->schedule.period;
    int64_t now = clock_now();
    bool dumps = is_asked || now >= next->dump;
    if (!dumps && now < next->poll)
        return;
    recording_advance(recording, dumps ? STEP_DUMP : STEP_POLL);
    if (recording->file->has_nameless_frames && (is_asked || (dumps && now >= next->naming)))
        next->naming = name_frames(recording);
    next->poll = now + POLL_PERIOD;
    if (period && now >= next->dump)
        next->dump += ((now - next->dump) / period + 1) * period;
}

/* After the program has ended. */
static bool waits_on(struct supervisor *supervisor, struct agenda *next, bool is_end_asked)
{
    if (!has_orphans(supervisor))
        return false;
    int64_t now = clock_now();
    if (is_end_asked) {
        next->announcement = INT64_MAX;
        next->end = HS_MIN(next->end, now + GRACE);
    } else if (now >= next->announcement) {
        next->announcement = INT64_MAX;
        console_report("%s has ended; waiting for the processes that it left running (Ctrl-C stops waiting)",
                       supervisor->program);
    }
    supervisor->has_left_processes = now >= next->end;
    return !supervisor->has_left_processes;
}

void supervise(struct supervisor *supervisor)
{
    int pid = supervisor->recording->first_pid;
    int64_t period = supervisor->schedule.period;
    sigset_t signals = supervised_signals();
    struct agenda next = {clock_now() + POLL_PERIOD, period ? clock_now() + period : INT64_MAX, 0, INT64_MAX,
                          INT64_MAX};
    for (bool is_end_asked = false;;) {
        int64_t wait =
            HS_MIN(HS_MIN(next.poll, next.dump), HS_MIN(next.announcement, next.end)) - clock_now();
        wait = HS_MAX(wait, 0);
        siginfo_t signal;
        int number = sigtimedwait(&signals, &signal, &(struct timespec){wait / SECOND, wait % SECOND});
        bool is_dump_asked = number == supervisor->schedule.signal;
        is_end_asked |= !is_dump_asked && asks_for_end(number);
        bool was_running = !supervisor->has_program_ended;
        reap(supervisor);
        if (was_running && supervisor->has_program_ended)
            next.announcement = clock_now() + GRACE;
        if (supervisor->has_program_ended && !waits_on(supervisor, &next, is_end_asked))
            return;
        if (!supervisor->has_program_ended && number > 0 && !is_dump_asked && is_for_program(&signal, pid))
            kill(pid, number);
        advance_if_due(supervisor, &next, is_dump_asked);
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
