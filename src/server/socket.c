#include "server/socket.h"

#include "base/bytes.h"
#include "host/console.h"
#include "host/temporary.h"
#include "server/http_client.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 64 };

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

bool socket_at_path(struct sockaddr_un *address, const char *path)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address->sun_path) {
        console_report("'%s': a socket's path must have 1 to %zu bytes", path, sizeof address->sun_path - 1);
        return false;
    }
    memcpy(address->sun_path, path, strlen(path) + 1);
    return true;
}

static bool make_own_folder(const char *path)
{
    struct stat status;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || lstat(path, &status) != 0) {
        console_report("%s: %s", path, strerror(errno));
        return false;
    }
    bool is_own = S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    if (!is_own)
        console_report("%s: not a folder of your own, so it cannot hold your sockets", path);
    return is_own;
}

bool socket_of_name(struct sockaddr_un *address, const char *name)
{
    size_t size = strspn(name, LETTERS_AND_DIGITS "_-");
    if (name[size] || size > LONGEST_NAME || strspn(name, LETTERS_AND_DIGITS) == 0) {
        console_report("'%s' cannot name a server: use at most %d letters, digits, _ and -, and start with a "
                       "letter or digit",
                       name, LONGEST_NAME);
        return false;
    }
    struct hs_buffer path = new_buffer();
    const char *runtime_folder = getenv("XDG_RUNTIME_DIR");
    if (runtime_folder && *runtime_folder)
        hs_buffer_format(&path, "%s/perfetto", runtime_folder);
    else /* All users share this folder. */
        hs_buffer_format(&path, "%s/perfetto-%u", temporary_folder(), geteuid());
    bool has_folder = make_own_folder(hs_buffer_string(&path));
    hs_buffer_format(&path, "/%s.sock", name);
    bool is_found = has_folder && socket_at_path(address, hs_buffer_string(&path));
    free_buffer(&path);
    return is_found;
}

static int open_socket(int flags)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
}

static bool connects(int fd, const struct sockaddr_un *address)
{
    return connect(fd, (const struct sockaddr *)address, sizeof *address) == 0;
}

/* Returns why the path is not free, or NULL. */
static const char *remove_dead_socket(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0)
        return NULL;
    if (!S_ISSOCK(status.st_mode))
        return "a file that is no socket is in the way";
    int probe = open_socket(SOCK_NONBLOCK);
    bool is_dead = !connects(probe, address) && errno == ECONNREFUSED;
    close(probe);
    if (!is_dead)
        return "a server is already running there";
    return unlink(address->sun_path) == 0 ? NULL : strerror(errno);
}

int socket_listen(const struct sockaddr_un *address)
{
    const char *cause = remove_dead_socket(address);
    int fd = open_socket(SOCK_NONBLOCK);
    mode_t old_mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    if (!cause &&
        (bind(fd, (const struct sockaddr *)address, sizeof *address) != 0 || listen(fd, SOMAXCONN) != 0))
        cause = strerror(errno);
    umask(old_mask);
    if (!cause)
        return fd;
    console_report("cannot listen on %s: %s", address->sun_path, cause);
    close(fd);
    return -1;
}

static bool peer_is_own(int fd, struct ucred *peer)
{
    socklen_t size = sizeof *peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) == 0 && peer->uid == geteuid();
}

int socket_accept(int listener)
{
    struct ucred peer;
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd < 0 || peer_is_own(fd, &peer))
        return fd;
    close(fd);
    return -1;
}

static bool find_server(struct sockaddr_un *address, const char *server)
{
    if (is_http_server(server)) {
        console_report("%s: only a server started with 'heapsql server unix' can be reached this way",
                       server);
        return false;
    }
    bool is_path = strchr(server, '/') || hs_ends_with(hs_text(server), ".sock");
    return is_path ? socket_at_path(address, server) : socket_of_name(address, server);
}

static int connect_to(const char *server, struct sockaddr_un *address, struct ucred *peer)
{
    if (!find_server(address, server))
        return -1;
    int fd = open_socket(0);
    if (!connects(fd, address))
        console_report("no server '%s' can be reached: %s: %s", server, address->sun_path, strerror(errno));
    else if (!peer_is_own(fd, peer))
        console_report("the server at %s belongs to another user", address->sun_path);
    else
        return fd;
    close(fd);
    return -1;
}

int socket_connect(const char *server)
{
    struct sockaddr_un address;
    struct ucred peer;
    return connect_to(server, &address, &peer);
}

/* Perfetto's daemon listens before it forks, so the socket knows only the pid of a process that has gone. */
static bool is_perfettos(const struct sockaddr_un *address)
{
    struct hs_buffer pid_file = formatted("%s.pid", address->sun_path);
    bool exists = access(hs_buffer_string(&pid_file), F_OK) == 0;
    if (exists)
        console_report("%s exists, so the server is trace_processor_shell's; stop it with that",
                       hs_buffer_string(&pid_file));
    free_buffer(&pid_file);
    return exists;
}

/* The pid comes from the socket, so unlike a file's it cannot be left over from an earlier server. */
bool socket_kill(const char *server)
{
    struct sockaddr_un address;
    struct ucred peer;
    int fd = connect_to(server, &address, &peer);
    if (fd < 0)
        return false;
    bool is_stopped = false;
    if (!is_perfettos(&address)) {
        errno = ESRCH; /* The pid is 0 for a process of another container. */
        is_stopped = peer.pid > 0 && kill(peer.pid, SIGTERM) == 0;
        if (!is_stopped)
            console_report("cannot stop '%s': %s", server, strerror(errno));
    }
    for (char byte; is_stopped && read(fd, &byte, 1) > 0;)
        continue;
    close(fd);
    return is_stopped;
}
