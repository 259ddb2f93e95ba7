#include "server/unix.h"

#include "host/clock.h"
#include "host/console.h"
#include "server/clients.h"
#include "server/signals.h"
#include "server/socket.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct unix_server {
    const struct service_options *service;
    const char *name; /* Or path. */
    struct sockaddr_un address;
    int parent; /* A pipe to the process that waits for the daemon to be ready, or -1. */
};

static void append_shell_word(struct hs_buffer *out, const char *word)
{
    bool is_plain = true;
    for (const char *c = word; *c; c++)
        is_plain &= isalnum((unsigned char)*c) || strchr("/._-", *c);
    hs_buffer_add_text(out, is_plain ? "" : "'");
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            hs_buffer_add_text(out, "'\\''");
        else
            hs_buffer_add_char(out, *c);
    }
    hs_buffer_add_text(out, is_plain ? "" : "'");
}

/* Scripts written for Perfetto read this line. */
static bool announce(const struct unix_server *server)
{
    struct hs_buffer line = formatted("perfetto-session pid=%d session=", getpid());
    append_shell_word(&line, server->name);
    hs_buffer_add_text(&line, " socket-path=");
    append_shell_word(&line, server->address.sun_path);
    if (server->service->idle_limit)
        hs_buffer_format(&line, " idle-timeout=%" PRId64 "ms\n",
                         server->service->idle_limit / NANOSECONDS_PER_MILLISECOND);
    else
        hs_buffer_add_text(&line, " idle-timeout=never\n");
    return console_print_and_free(&line);
}

/* Lets go of the terminal and the standard streams, for which a script's $(...) would wait. */
static bool detach(int parent)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0 || setsid() < 0) {
        console_report("cannot detach: %s", strerror(errno));
        return false;
    }
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        (void)dup2(nothing, fd);
    close(nothing);
    return write(parent, "", 1) == 1;
}

/* It listens first, so that a name in use is found before a long load, and early clients wait for that. */
static bool serve(const struct unix_server *server)
{
    int listener = socket_listen(&server->address);
    if (listener < 0)
        return false;
    signals_start(server->address.sun_path);
    struct service service;
    bool is_ready = service_open(&service, server->service) && announce(server) &&
                    (server->parent < 0 || detach(server->parent));
    if (is_ready)
        clients_serve_socket(&service, listener);
    (void)unlink(server->address.sun_path);
    signals_start(NULL);
    close(listener);
    service_close(&service);
    return is_ready;
}

/* Returns in both processes: in the parent once the child is ready or has failed. */
static bool serve_in_child(struct unix_server *server)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        console_report("cannot start a daemon: %s", strerror(errno));
        return false;
    }
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0) {
        server->parent = ends[1];
        return serve(server);
    }
    char byte;
    int status = 0;
    bool is_ready = read(ends[0], &byte, 1) == 1;
    if (!is_ready && waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        console_report("the server was ended by a signal: %s", strsignal(WTERMSIG(status)));
    close(ends[0]);
    return is_ready;
}

bool unix_serve(const struct unix_options *options, const struct service_options *service)
{
    char own_name[32];
    (void)snprintf(own_name, sizeof own_name, "heapsql-%d", getpid());
    const char *name = options->name ? options->name : own_name;
    const char *path = options->path;
    struct unix_server server = {service, path ? path : name, .parent = -1};
    if (!(path ? socket_at_path(&server.address, path) : socket_of_name(&server.address, name)))
        return false;
    return options->is_daemon ? serve_in_child(&server) : serve(&server);
}
