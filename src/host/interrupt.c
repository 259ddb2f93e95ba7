/* The SIGINT handler. It does not restart system calls, so a blocked read or write also notices Ctrl-C. */
#include "host/interrupt.h"

#include <signal.h>

static heapsql *_Atomic watched;
static volatile sig_atomic_t pending;

static void cancel_query(int signal_number)
{
    (void)signal_number;
    pending = 1;
    heapsql_cancel(watched);
}

void interrupt_watch(heapsql *handle)
{
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return; /* A script's background job is not meant to hear Ctrl-C. */
    if (handle)
        watched = handle;
    action = (struct sigaction){.sa_handler = handle ? cancel_query : SIG_DFL};
    (void)sigaction(SIGINT, &action, NULL);
    watched = handle;
}

bool interrupt_is_pending(void)
{
    return pending;
}

void interrupt_clear(void)
{
    pending = 0;
}
