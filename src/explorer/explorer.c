/* The main thread loads the trace while the page shows how far it is, and then watches for clients that
 * leave. */
#include "explorer/explorer.h"

#include "explorer/browser.h"
#include "explorer/requests.h"
#include "host/clock.h"
#include "host/console.h"
#include "server/listeners.h"
#include "server/signals.h"
#include "server/token.h"

#include <unistd.h>

/* A load that fails sooner opens no browser. */
enum { BROWSER_DELAY_MS = 300, MOST_CONNECTIONS = 64 };

#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+="

struct explorer {
    struct site site;
    struct listeners listeners;
    struct hs_buffer ticket_url;
    pthread_t main_thread;
    int64_t browser_time; /* Of clock_now. INT64_MAX once there is none to open. */
};

static void open_browser(struct explorer *explorer)
{
    if (explorer->browser_time != INT64_MAX)
        browser_open(hs_buffer_string(&explorer->ticket_url));
    explorer->browser_time = INT64_MAX;
}

static void note_progress(void *context, heapsql_stage stage, uint64_t done, uint64_t total)
{
    struct explorer *explorer = context;
    explorer->site.stage = (int)stage;
    explorer->site.done = done;
    explorer->site.total = total;
    if (pthread_equal(pthread_self(), explorer->main_thread) && clock_now() >= explorer->browser_time)
        open_browser(explorer);
}

static bool choose_token(struct hs_buffer *token, const char *path)
{
    if (!path)
        return token_make(token);
    if (!token_read(token, path))
        return false;
    const bool fits_address = strspn(hs_buffer_string(token), UNRESERVED) == token->bytes.count;
    if (!fits_address)
        console_report("%s: the token goes into an address, so it may have only letters, digits and -._~+=",
                       path);
    return fits_address;
}

/* The daemon takes over the socket. */
static struct MHD_Daemon *start_daemon(struct explorer *explorer)
{
    struct site *site = &explorer->site;
    const char *cause = libmicrohttpd_load(&site->call);
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): dlerror is not NULL after a failure. */
    struct MHD_Daemon *daemon =
        cause ? NULL
              : site->call.MHD_start_daemon(
                    MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
                    explorer_request_advance, site, MHD_OPTION_LISTEN_SOCKET, explorer->listeners.fds[0],
                    MHD_OPTION_NOTIFY_COMPLETED, explorer_request_end, site, MHD_OPTION_CONNECTION_LIMIT,
                    (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)128 << 10,
                    MHD_OPTION_END);
    if (!daemon) {
        console_report("cannot serve HTTP: %s", cause ? cause : "libmicrohttpd does not start");
        close(explorer->listeners.fds[0]);
    }
    return daemon;
}

static bool announce(struct explorer *explorer)
{
    const char *origin = hs_buffer_string(&explorer->listeners.urls);
    explorer->ticket_url = formatted("%s/%s/", origin, hs_buffer_string(&explorer->site.ticket));
    struct hs_buffer line = formatted("%s/%.*s/\n", origin, (int)explorer->site.token.bytes.count,
                                      (const char *)explorer->site.token.bytes.at);
    return console_print_and_free(&line);
}

/* Every view needs these, and only this handle reports progress. A failure comes again in the views. */
static void prepare(heapsql *trace, bool has_before)
{
    const char *const scripts[] = {"INCLUDE PERFETTO MODULE heapsql.dumps",
                                   "SELECT * FROM heap_graph_object_path(0)",
                                   has_before ? "INCLUDE PERFETTO MODULE before.heapsql.dumps" : NULL};
    for (size_t i = 0; i < HS_COUNT(scripts) && scripts[i]; i++) {
        heapsql_cursor *cursor;
        if (heapsql_query(trace, scripts[i], &cursor) == HEAPSQL_OK)
            (void)heapsql_step(cursor);
        heapsql_cursor_close(cursor);
    }
}

static void load_and_serve(struct explorer *explorer, const struct explorer_options *options)
{
    struct sessions *sessions = &explorer->site.sessions;
    struct heapsql_options handles = options->handles;
    handles.forbid_files = handles.progress_after_load = true;
    handles.progress = note_progress;
    handles.progress_context = explorer;
    if (!options->load(options->context, handles, &sessions->trace)) {
        heapsql_close(sessions->trace);
        return;
    }
    open_browser(explorer);
    prepare(sessions->trace, options->before_name);
    explorer->site.is_ready = true;
    if (isatty(STDERR_FILENO))
        console_report("the explorer is at that address until you press Ctrl-C");
    sessions_watch_clients(sessions);
}

void explorer_serve(const struct explorer_options *options)
{
    signals_stop_server(NULL);
    struct explorer explorer = {
        .site = {.token = new_buffer(),
                 .ticket = new_buffer(),
                 .trace_name = options->trace_name,
                 .before_name = options->before_name,
                 .sessions = NO_SESSIONS},
        .main_thread = pthread_self(),
        .browser_time = options->opens_browser ? clock_now() + BROWSER_DELAY_MS * NANOSECONDS_PER_MILLISECOND
                                               : INT64_MAX};
    struct MHD_Daemon *daemon = NULL;
    if (choose_token(&explorer.site.token, options->token_path) && token_make(&explorer.site.ticket) &&
        listeners_open(&explorer.listeners, "127.0.0.1", options->port, true))
        daemon = start_daemon(&explorer);
    if (daemon && announce(&explorer))
        load_and_serve(&explorer, options);
    if (daemon)
        explorer.site.call.MHD_stop_daemon(daemon);
    free_buffer(&explorer.site.token);
    free_buffer(&explorer.site.ticket);
    free_buffer(&explorer.ticket_url);
    free_buffer(&explorer.listeners.urls);
}
