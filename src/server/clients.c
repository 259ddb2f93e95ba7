/* A client's next reply is made only when the last has been written, so one that reads slowly neither fills
 * the server's memory nor holds up the others. */
#include "server/clients.h"

#include "host/clock.h"
#include "host/console.h"
#include "server/signals.h"
#include "server/socket.h"
#include "server/stream.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { MOST_CLIENTS = 64 };

struct client {
    int input, output;
    struct stream stream;
    struct hs_buffer reply;
    size_t sent;
};

static struct pollfd awaited_event(const struct client *client)
{
    return client->reply.bytes.count ? (struct pollfd){client->output, POLLOUT}
                                     : (struct pollfd){client->input, POLLIN};
}

/* Reads or writes once. Returns false when the client is done with. */
static bool serve(struct client *client)
{
    struct stream *stream = &client->stream;
    struct hs_buffer *reply = &client->reply;
    ssize_t size = reply->bytes.count ? write(client->output, reply->bytes.at + client->sent,
                                              reply->bytes.count - client->sent)
                                      : frames_read(&stream->input, client->input);
    if (size < 0)
        return errno == EAGAIN || errno == EINTR;
    if (reply->bytes.count)
        client->sent += (size_t)size;
    else
        stream->has_all_input = size == 0;
    if (client->sent == reply->bytes.count) {
        client->sent = reply->bytes.count = 0;
        signals_watch_client(client->output, 0);
        stream_reply(stream, reply);
        signals_watch_client(-1, 0);
    }
    stream->service->idle_since = clock_now();
    return reply->bytes.count || !(stream->has_all_input || stream->is_broken);
}

static void free_client(struct client *client)
{
    stream_free(&client->stream);
    free_buffer(&client->reply);
}

static void drop_client(struct client *client)
{
    close(client->input);
    free_client(client);
}

void clients_serve_socket(struct service *service, int listener)
{
    struct client clients[MOST_CLIENTS];
    struct pollfd events[MOST_CLIENTS + 1];
    size_t count = 0;
    do {
        for (size_t i = 0; i < count; i++)
            events[i] = awaited_event(&clients[i]);
        events[count] = (struct pollfd){count < MOST_CLIENTS ? listener : -1, POLLIN};
        (void)poll(events, count + 1, service_time_left(service));
        bool has_caller = events[count].revents;
        for (size_t i = count; i--;) {
            if (events[i].revents && !serve(&clients[i])) {
                drop_client(&clients[i]);
                clients[i] = clients[--count];
            }
        }
        int fd = has_caller ? socket_accept(listener) : -1;
        if (fd >= 0) {
            clients[count++] = (struct client){fd, fd, .stream.service = service, .reply = new_buffer()};
            service->idle_since = clock_now();
        }
    } while (service_time_left(service) != 0);
    while (count)
        drop_client(&clients[--count]);
}

static bool serve_stdio(struct service *service)
{
    struct client client = {STDIN_FILENO, STDOUT_FILENO, .stream.service = service, .reply = new_buffer()};
    for (bool is_open = true; is_open;) {
        struct pollfd event = awaited_event(&client);
        is_open = poll(&event, 1, -1) <= 0 || serve(&client);
    }
    bool has_ended_well =
        !client.stream.is_broken && client.stream.has_all_input && client.reply.bytes.count == 0;
    if (!has_ended_well)
        console_report("%s",
                       client.stream.is_broken ? "standard input holds a bad request" : strerror(errno));
    free_client(&client);
    return has_ended_well;
}

bool clients_serve_stdio(const struct service_options *options)
{
    signals_start(NULL);
    struct service service;
    bool succeeded = service_open(&service, options) && serve_stdio(&service);
    service_close(&service);
    return succeeded;
}
