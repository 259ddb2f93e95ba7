#include "interrupt.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static struct sigaction earlier;
static heapsql *_Atomic watched;
static atomic_int running_handlers; /* The signal may go to any thread. */

static void cancel_and_pass_on(int number)
{
    running_handlers++;
    earlier.sa_handler(number);
    heapsql_cancel(watched);
    running_handlers--;
}

void interrupt_watch(heapsql *trace)
{
    if (gettid() != getpid() || sigaction(SIGINT, NULL, &earlier) != 0 || earlier.sa_flags & SA_SIGINFO ||
        earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN)
        return;
    struct sigaction ours = earlier;
    ours.sa_handler = cancel_and_pass_on;
    watched = trace;
    sigaction(SIGINT, &ours, NULL);
}

void interrupt_unwatch(const heapsql *trace)
{
    if (watched != trace)
        return;
    sigaction(SIGINT, &earlier, NULL);
    watched = NULL;
    while (running_handlers) /* The trace may be closed next. */
        sched_yield();
}
