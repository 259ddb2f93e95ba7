#include "server/listeners.h"

#include "host/console.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

static bool is_v6(const union address *address)
{
    return address->any.sa_family == AF_INET6;
}

static in_port_t *port_of(union address *address)
{
    return is_v6(address) ? &address->v6.sin6_port : &address->v4.sin_port;
}

static bool is_loopback(const union address *address)
{
    return is_v6(address) ? IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr)
                          : ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static void append_url(struct hs_buffer *out, union address *address)
{
    char host[NI_MAXHOST] = "";
    (void)getnameinfo(&address->any, sizeof *address, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    hs_buffer_format(out, is_v6(address) ? "%shttp://[%s]:%u" : "%shttp://%s:%u",
                     out->bytes.count ? " and " : "", host, ntohs(*port_of(address)));
}

/* Returns an errno value, or 0 after filling in the port that it got. */
static int listen_on(struct listeners *listeners, union address *address)
{
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return errno;
    /* The connections of an earlier server linger for a minute. */
    (void)setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    socklen_t size = sizeof *address;
    if (bind(fd, &address->any, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, &address->any, &size) != 0) {
        int error = errno;
        close(fd);
        return error;
    }
    listeners->fds[listeners->count++] = fd;
    append_url(&listeners->urls, address);
    return 0;
}

static bool is_repeat(const struct addrinfo *first, const struct addrinfo *entry)
{
    while (first->ai_addrlen != entry->ai_addrlen ||
           memcmp(first->ai_addr, entry->ai_addr, entry->ai_addrlen) != 0)
        first = first->ai_next;
    return first != entry;
}

/* An address that the machine lacks, such as ::1 in many containers, is passed over. One that is taken is
 * not, because the clients of "localhost" could reach whatever has it. */
static bool listen_on_all(struct listeners *listeners, const struct addrinfo *first, in_port_t port)
{
    union address address = {0};
    int error = 0;
    bool may_go_on = true;
    for (const struct addrinfo *entry = first; entry && may_go_on && listeners->count < MOST_LISTENERS;
         entry = entry->ai_next) {
        if (is_repeat(first, entry))
            continue;
        memcpy(&address, entry->ai_addr, entry->ai_addrlen);
        *port_of(&address) = port;
        error = listen_on(listeners, &address);
        port = *port_of(&address);
        may_go_on = error == 0 || error == EADDRNOTAVAIL || error == EAFNOSUPPORT;
    }
    if (may_go_on && listeners->count)
        return true;
    hs_buffer_reset(&listeners->urls);
    append_url(&listeners->urls, &address);
    console_report("cannot listen on %s: %s", hs_buffer_string(&listeners->urls), strerror(error));
    return false;
}

static bool are_all_loopback(const struct addrinfo *entry)
{
    union address address;
    for (; entry; entry = entry->ai_next) {
        if (!is_loopback(memcpy(&address, entry->ai_addr, entry->ai_addrlen)))
            return false;
    }
    return true;
}

bool listeners_open(struct listeners *listeners, const char *host, uint16_t port, bool has_token)
{
    *listeners = (struct listeners){.urls = new_buffer()};
    struct addrinfo *found;
    int error = getaddrinfo(host, "0", &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error) {
        console_report("cannot listen on '%s': %s", host ? host : "loopback", gai_strerror(error));
        return false;
    }
    listeners->is_exposed = !are_all_loopback(found);
    bool may_listen = has_token || !listeners->is_exposed;
    if (!may_listen)
        console_report("%s is beyond loopback, so the server needs a token; see 'heapsql help server'", host);
    bool is_open = may_listen && listen_on_all(listeners, found, htons(port));
    freeaddrinfo(found);
    return is_open;
}
