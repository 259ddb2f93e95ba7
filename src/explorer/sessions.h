/* The sessions that answer the page, one for each query that runs, so that none waits for another. The views
 * share theirs. Each SQL console has its own, so that what it creates or drops stays there. */
#ifndef EXPLORER_SESSIONS_H
#define EXPLORER_SESSIONS_H

#include <heapsql.h>

#include <pthread.h>
#include <stdbool.h>

enum { MOST_SESSIONS = 32, LONGEST_CONSOLE_NAME = 32 };

struct session {
    heapsql *handle;                        /* NULL for a free place. */
    char console[LONGEST_CONSOLE_NAME + 1]; /* "" if it is for the views. */
    bool is_busy;
    int client_fd;
    int64_t last_used; /* A time of clock_now. */
};

struct sessions {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    heapsql *trace; /* It only opens the others. */
    struct session at[MOST_SESSIONS];
};

#define NO_SESSIONS                                                                                          \
    {                                                                                                        \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER                                                  \
    }

/* Waits for a console's last query to end. Returns NULL if memory is short. */
struct session *sessions_take(struct sessions *sessions, const char *console, int client_fd);

/* A view's session is not used again after a failure, which may have left half a module in it. */
void sessions_give_back(struct sessions *sessions, struct session *session, bool has_failed);

/* Cancels each query whose client hangs up, which is how the page cancels one. */
_Noreturn void sessions_watch_clients(struct sessions *sessions);

#endif
