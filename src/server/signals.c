#include "server/signals.h"

#include "host/memory.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { CHECK_MICROSECONDS = 100000 };

static const char *_Atomic path_to_remove;
static heapsql *_Atomic watched_handle;
static volatile sig_atomic_t client_fd = -1, client_events;

static void stop(int signal_number)
{
    (void)signal_number;
    const char *path = path_to_remove;
    if (path)
        (void)unlink(path);
    _exit(0);
}

static void check_client(int signal_number)
{
    (void)signal_number;
    int saved_errno = errno;
    if (poll(&(struct pollfd){.fd = client_fd, .events = (short)client_events}, 1, 0) > 0)
        heapsql_cancel(watched_handle);
    errno = saved_errno;
}

void signals_stop_server(const char *socket_path)
{
    path_to_remove = socket_path;
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < HS_COUNT(stopping); i++) {
        /* nohup, and a script's background job, are meant not to hear theirs. */
        if (signal(stopping[i], stop) == SIG_IGN && stopping[i] != SIGTERM)
            (void)signal(stopping[i], SIG_IGN);
    }
    (void)signal(SIGPIPE, SIG_IGN);
}

void signals_start(const char *socket_path)
{
    signals_stop_server(socket_path);
    /* The timer counts CPU time, so an idle server is never woken. */
    (void)sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = check_client, .sa_flags = SA_RESTART}, NULL);
    struct timeval period = {.tv_usec = CHECK_MICROSECONDS};
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

void signals_watch_handle(heapsql *handle)
{
    watched_handle = handle;
}

void signals_watch_client(int fd, short events)
{
    client_events = events;
    client_fd = fd;
}
