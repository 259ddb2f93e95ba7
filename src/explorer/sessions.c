#include "explorer/sessions.h"

#include "host/clock.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

enum { CHECK_MILLISECONDS = 20 };

/* What it costs to replace: nothing, a view's modules, or a console's tables. */
static int worth_of(const struct session *session)
{
    return !session->handle ? 0 : !*session->console ? 1 : 2;
}

/* Returns one that is the console's or may be replaced, or NULL if the caller has to wait. */
static struct session *find_session(struct sessions *sessions, const char *console)
{
    struct session *spare = NULL;
    for (struct session *session = sessions->at; session < sessions->at + MOST_SESSIONS; session++) {
        if (session->handle && strcmp(session->console, console) == 0 && (*console || !session->is_busy))
            return session->is_busy ? NULL : session;
        if (!session->is_busy &&
            (!spare || worth_of(session) < worth_of(spare) ||
             (worth_of(session) == worth_of(spare) && session->last_used < spare->last_used)))
            spare = session;
    }
    return spare;
}

struct session *sessions_take(struct sessions *sessions, const char *console, int client_fd)
{
    pthread_mutex_lock(&sessions->lock);
    struct session *session;
    while (!(session = find_session(sessions, console)))
        pthread_cond_wait(&sessions->has_changed, &sessions->lock);
    if (!session->handle || strcmp(session->console, console) != 0) {
        heapsql_close(session->handle);
        (void)heapsql_open_session(sessions->trace, &session->handle);
        (void)snprintf(session->console, sizeof session->console, "%s", console);
    }
    const bool is_open = session->handle;
    session->is_busy = is_open;
    session->client_fd = client_fd;
    pthread_cond_broadcast(&sessions->has_changed);
    pthread_mutex_unlock(&sessions->lock);
    return is_open ? session : NULL;
}

void sessions_give_back(struct sessions *sessions, struct session *session, bool has_failed)
{
    pthread_mutex_lock(&sessions->lock);
    heapsql *spoilt = has_failed && !*session->console ? session->handle : NULL;
    if (spoilt)
        session->handle = NULL;
    session->is_busy = false;
    session->last_used = clock_now();
    pthread_cond_broadcast(&sessions->has_changed);
    pthread_mutex_unlock(&sessions->lock);
    heapsql_close(spoilt);
}

/* A query that starts after a cancel forgets it, so it is repeated at every check. */
static bool cancel_abandoned(struct sessions *sessions)
{
    bool is_any_busy = false;
    for (struct session *session = sessions->at; session < sessions->at + MOST_SESSIONS; session++) {
        is_any_busy |= session->is_busy;
        if (session->is_busy && poll(&(struct pollfd){session->client_fd, POLLRDHUP}, 1, 0) > 0)
            heapsql_cancel(session->handle);
    }
    return is_any_busy;
}

void sessions_watch_clients(struct sessions *sessions)
{
    for (;;) {
        pthread_mutex_lock(&sessions->lock);
        while (!cancel_abandoned(sessions))
            pthread_cond_wait(&sessions->has_changed, &sessions->lock);
        pthread_mutex_unlock(&sessions->lock);
        (void)poll(NULL, 0, CHECK_MILLISECONDS);
    }
}
