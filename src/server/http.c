/* One libmicrohttpd daemon for each listening socket, all driven by this thread, so requests run in turn. */
#include "server/http.h"

#include "host/console.h"
#include "server/http_request.h"
#include "server/listeners.h"
#include "server/signals.h"
#include "server/token.h"

#include <sys/select.h>
#include <unistd.h>

/* Half of a connection's memory is its read buffer. */
enum { MOST_CONNECTIONS = 256, CONNECTION_MEMORY = 256 << 10 };

struct daemons {
    struct MHD_Daemon *at[MOST_LISTENERS];
    size_t count;
};

/* A daemon that starts takes over its socket. They do not use epoll, with which libmicrohttpd 0.9.75 misses a
 * hang-up that arrives together with data, and keeps that connection for ever. */
static bool start_daemons(struct daemons *daemons, struct http_server *server,
                          const struct listeners *listeners)
{
    const char *cause = libmicrohttpd_load(&server->call);
    while (!cause && daemons->count < listeners->count) {
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): dlerror is not NULL after a failure. */
        struct MHD_Daemon *daemon = server->call.MHD_start_daemon(
            MHD_NO_FLAG, 0, NULL, NULL, http_request_advance, server, MHD_OPTION_LISTEN_SOCKET,
            listeners->fds[daemons->count], MHD_OPTION_NOTIFY_COMPLETED, http_request_end, server,
            MHD_OPTION_NOTIFY_CONNECTION, http_connection_note, server, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
            (size_t)CONNECTION_MEMORY, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
            MHD_OPTION_END);
        if (daemon)
            daemons->at[daemons->count++] = daemon;
        else
            cause = "libmicrohttpd does not start";
    }
    if (cause)
        console_report("cannot serve HTTP: %s", cause);
    return !cause;
}

/* `milliseconds` is -1 for no limit. */
static void await_work(const struct daemons *daemons, const struct libmicrohttpd *call, int milliseconds)
{
    fd_set readable = {0};
    fd_set writable = {0};
    fd_set failed = {0};
    int highest = -1;
    for (size_t i = 0; i < daemons->count; i++) {
        /* Connections never time out, so a daemon that asks to be run has work to do now. */
        if (call->MHD_get_timeout(daemons->at[i], &(MHD_UNSIGNED_LONG_LONG){0}) == MHD_YES)
            return;
        (void)call->MHD_get_fdset2(daemons->at[i], &readable, &writable, &failed, &highest, FD_SETSIZE);
    }
    struct timeval limit = {milliseconds / 1000, milliseconds % 1000 * 1000L};
    (void)select(highest + 1, &readable, &writable, &failed, milliseconds < 0 ? NULL : &limit);
}

static void run_daemons(const struct daemons *daemons, struct http_server *server)
{
    for (int time_left; (time_left = service_time_left(&server->service)) != 0;) {
        await_work(daemons, &server->call, time_left);
        for (size_t i = 0; i < daemons->count; i++)
            (void)server->call.MHD_run(daemons->at[i]);
    }
}

static void announce(struct listeners *listeners)
{
    console_report("listening on %s", hs_buffer_string(&listeners->urls));
    if (listeners->is_exposed)
        console_report("warning: HTTP is not encrypted, so whoever can watch the network sees the token");
}

/* It listens before all else. A port in use is then found before a long load, and Perfetto's client, which
 * sleeps for a second if its first call is refused, has the best chance not to. */
bool http_serve(const struct http_options *options, const struct service_options *service)
{
    signals_start(NULL);
    struct listeners listeners = {0};
    struct daemons daemons = {0};
    struct http_server server = {.access = {.token = new_buffer(),
                                            .origins = options->origins,
                                            .hosts = options->hosts,
                                            .address = options->address}};
    bool is_ready =
        token_read(&server.access.token, options->token_path) &&
        listeners_open(&listeners, options->address, options->port, server.access.token.bytes.count > 0) &&
        start_daemons(&daemons, &server, &listeners) && service_open(&server.service, service);
    if (is_ready) {
        server.access.accepts_addresses = listeners.is_exposed;
        announce(&listeners);
        run_daemons(&daemons, &server);
    }
    for (size_t i = 0; i < listeners.count; i++) {
        if (i < daemons.count)
            server.call.MHD_stop_daemon(daemons.at[i]);
        else
            close(listeners.fds[i]);
    }
    service_close(&server.service);
    free_buffer(&server.access.token);
    free_buffer(&listeners.urls);
    return is_ready;
}
