#include "server/http_client.h"

#include "host/console.h"
#include "server/listeners.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

enum { LONGEST_HEAD = 8 << 10, LONGEST_CAUSE = 200 };

#define SCHEME "http://"
#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

struct url {
    struct hs_buffer host, port;
    bool is_bracketed;
};

bool is_http_server(const char *server)
{
    return strstr(server, "://") || (strchr(server, ':') && !strchr(server, '/'));
}

static bool read_url(struct url *url, const char *server)
{
    const char *at = hs_starts_with(hs_text(server), SCHEME) ? server + strlen(SCHEME) : server;
    url->is_bracketed = *at == '[';
    at += url->is_bracketed;
    hs_buffer_add(&url->host,
                  hs_bytes_at(at, strspn(at, url->is_bracketed ? HOST_CHARACTERS ":" : HOST_CHARACTERS)));
    at += url->host.bytes.count;
    if (url->is_bracketed && *at++ != ']')
        return false;
    if (*at == ':') {
        at++;
        hs_buffer_add(&url->port, hs_bytes_at(at, strspn(at, "0123456789")));
        at += url->port.bytes.count;
    } else {
        hs_buffer_format(&url->port, "%d", DEFAULT_HTTP_PORT);
    }
    return url->host.bytes.count && url->port.bytes.count && !at[*at == '/'];
}

static int connect_to(struct url *url, const char *server)
{
    struct addrinfo *found;
    int error = getaddrinfo(hs_buffer_string(&url->host), hs_buffer_string(&url->port),
                            &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error) {
        console_report("no server '%s' can be reached: %s", server, gai_strerror(error));
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *entry = found; entry && fd < 0; entry = entry->ai_next) {
        fd = socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        error = fd >= 0 && connect(fd, entry->ai_addr, entry->ai_addrlen) == 0 ? 0 : errno;
        if (error && fd >= 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(found);
    if (fd < 0)
        console_report("no server '%s' can be reached: %s", server, strerror(error));
    return fd;
}

/* A server that refuses may hang up before it has all of the request. Its reply says why. */
static void send_request(int fd, struct url *url, const char *token, struct hs_bytes body)
{
    struct hs_buffer request = new_buffer();
    /* A reply to version 1.0 is not cut into chunks. */
    hs_buffer_format(&request, "POST /rpc HTTP/1.0\r\nHost: %s%s%s:%s\r\nContent-Length: %zu\r\n",
                     url->is_bracketed ? "[" : "", hs_buffer_string(&url->host), url->is_bracketed ? "]" : "",
                     hs_buffer_string(&url->port), body.size);
    if (*token)
        hs_buffer_format(&request, "Authorization: Bearer %s\r\n", token);
    hs_buffer_add_text(&request, "\r\n");
    hs_buffer_add(&request, hs_bytes_at(body.data, body.size));
    ssize_t size = 1;
    for (size_t sent = 0; sent < request.bytes.count && size > 0; sent += (size_t)size)
        size = send(fd, request.bytes.at + sent, request.bytes.count - sent, MSG_NOSIGNAL);
    free_buffer(&request);
}

/* A byte at a time, so that all that follows `end` stays unread. */
static void read_up_to(int fd, struct hs_buffer *text, const char *end, size_t most)
{
    char byte;
    while (text->bytes.count < most && !hs_ends_with(hs_buffer_bytes(text), end) && read(fd, &byte, 1) == 1)
        hs_buffer_add_char(text, byte);
}

static bool is_accepted(int fd, const char *server)
{
    struct hs_buffer text = new_buffer();
    read_up_to(fd, &text, "\r\n\r\n", LONGEST_HEAD);
    struct hs_bytes head = hs_text(hs_buffer_string(&text));
    bool is_http = hs_starts_with(head, "HTTP/1.");
    bool is_ok = is_http && hs_starts_with(hs_after(head, " "), "200");
    hs_buffer_reset(&text);
    if (!is_http) {
        console_report("%s: the server has stopped, or does not speak HTTP", server);
    } else if (!is_ok) {
        read_up_to(fd, &text, "\n", LONGEST_CAUSE);
        const char *cause = hs_buffer_string(&text);
        console_report("%s: the server refuses: %.*s", server, (int)strcspn(cause, "\n"), cause);
    }
    free_buffer(&text);
    return is_ok;
}

int http_post_rpc(const char *server, const char *token, struct hs_bytes body)
{
    struct url url = {new_buffer(), new_buffer()};
    int fd = -1;
    if (read_url(&url, server))
        fd = connect_to(&url, server);
    else
        console_report("%s: an HTTP server is named as http://HOST:PORT", server);
    if (fd >= 0)
        send_request(fd, &url, token, body);
    if (fd >= 0 && !is_accepted(fd, server)) {
        close(fd);
        fd = -1;
    }
    free_buffer(&url.host);
    free_buffer(&url.port);
    return fd;
}
