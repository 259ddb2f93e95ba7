#include "extension/interrupt.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/threads.h"

enum { MILLISECONDS_BETWEEN_PROBES = 20 };

bool hs_begin_watch(struct hs_watch *watch, sqlite3 *host, heapsql *handle)
{
    *watch = (struct hs_watch){handle};
    return sqlite3_prepare_v2(host, "SELECT 1", -1, &watch->probe, NULL) != SQLITE_INTERRUPT;
}

void hs_end_watch(struct hs_watch *watch)
{
    sqlite3_finalize(watch->probe);
}

void hs_cancel_if_interrupted(const struct hs_watch *watch)
{
    if (sqlite3_step(watch->probe) == SQLITE_INTERRUPT)
        heapsql_cancel(watch->handle);
    sqlite3_reset(watch->probe);
}

/* sqlite3_threadsafe does not know what sqlite3_config has chosen. */
static bool sqlite_takes_threads(void)
{
    sqlite3 *db;
    int result = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX, NULL);
    bool has_mutex = result == SQLITE_OK && sqlite3_db_mutex(db);
    sqlite3_close(db);
    return has_mutex;
}

struct job {
    heapsql *handle;
    hs_watched_call *call;
    void *data;
    int ended; /* An eventfd. */
    heapsql_status status;
};

static void *run_job(void *argument)
{
    struct job *job = argument;
    job->status = job->call(job->handle, job->data);
    eventfd_write(job->ended, 1);
    return NULL;
}

static heapsql_status run_watched(struct job *job, const struct hs_watch *watch)
{
    pthread_t thread;
    if (job->ended < 0 || !sqlite_takes_threads() || !hs_start_thread(&thread, HS_DEEP_STACK, run_job, job))
        return job->call(job->handle, job->data);
    /* It cancels again and again, because a call forgets a cancel that comes before its start. */
    while (poll(&(struct pollfd){job->ended, POLLIN}, 1, MILLISECONDS_BETWEEN_PROBES) <= 0)
        hs_cancel_if_interrupted(watch);
    pthread_join(thread, NULL);
    return job->status;
}

heapsql_status hs_call_watched(sqlite3 *host, heapsql *handle, hs_watched_call *call, void *data)
{
    struct job job = {handle, call, data, eventfd(0, EFD_CLOEXEC)};
    struct hs_watch watch;
    heapsql_status status =
        hs_begin_watch(&watch, host, handle) ? run_watched(&job, &watch) : HEAPSQL_CANCELLED;
    hs_end_watch(&watch);
    if (job.ended >= 0)
        close(job.ended);
    return status;
}
