#include "server/http_request.h"

#include "server/exchange.h"
#include "server/peer.h"
#include "server/signals.h"

#include <poll.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 64 << 10 };

#define TEXT_TYPE "text/plain; charset=utf-8"

struct request {
    const struct libmicrohttpd *call;
    struct MHD_Connection *connection;
    const char *allowed_origin; /* NULL unless the request has an Origin that is allowed. */
    struct exchange exchange;
    struct hs_buffer piece; /* Of the reply. */
    size_t sent;            /* Of the piece. */
    bool has_more;
};

static int socket_of(const struct libmicrohttpd *call, struct MHD_Connection *connection)
{
    return call->MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* Finding the owner reads the list of all sockets, so it is done once for a connection. */
void http_connection_note(void *server, struct MHD_Connection *connection, void **own_user_mark,
                          enum MHD_ConnectionNotificationCode event)
{
    const struct http_server *http = server;
    if (event == MHD_CONNECTION_NOTIFY_STARTED && !http->access.token.bytes.count &&
        peer_is_own_user(socket_of(&http->call, connection)))
        *own_user_mark = server;
}

static const char *header(const struct request *request, const char *name)
{
    return request->call->MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static struct MHD_Response *with_header(const struct request *request, struct MHD_Response *response,
                                        const char *name, const char *value)
{
    (void)request->call->MHD_add_response_header(allocated(response), name, value);
    return response;
}

static struct MHD_Response *response_of(const struct request *request, struct hs_buffer *body)
{
    return request->call->MHD_create_response_from_buffer(body->bytes.count, (char *)hs_buffer_string(body),
                                                          MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result send_response(const struct request *request, unsigned status, const char *type,
                                     struct MHD_Response *response)
{
    with_header(request, response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    with_header(request, response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    if (request->allowed_origin) {
        with_header(request, response, "Access-Control-Allow-Origin", request->allowed_origin);
        with_header(request, response, MHD_HTTP_HEADER_VARY, "Origin");
    }
    enum MHD_Result result = request->call->MHD_queue_response(request->connection, status, response);
    request->call->MHD_destroy_response(response);
    return result;
}

/* A reply that comes before the body has been read also closes the connection. */
static enum MHD_Result refuse(struct request *request, unsigned status, const char *cause)
{
    hs_buffer_format(&request->piece, "%s\n", cause);
    struct MHD_Response *response = response_of(request, &request->piece);
    if (status == MHD_HTTP_UNAUTHORIZED)
        with_header(request, response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        with_header(request, response, MHD_HTTP_HEADER_ALLOW, "POST, OPTIONS");
    return send_response(request, status, TEXT_TYPE, response);
}

static enum MHD_Result answer_preflight(struct request *request)
{
    struct MHD_Response *response = response_of(request, &request->piece);
    with_header(request, response, "Access-Control-Allow-Methods", "POST, GET, OPTIONS");
    with_header(request, response, "Access-Control-Allow-Headers", "*");
    with_header(request, response, "Access-Control-Max-Age", "86400");
    with_header(request, response, "Access-Control-Allow-Private-Network", "true");
    return send_response(request, MHD_HTTP_NO_CONTENT, TEXT_TYPE, response);
}

static enum MHD_Result check_headers(struct request *request, struct http_server *server, const char *path,
                                     const char *method)
{
    bool has_endpoint = exchange_open(&request->exchange, &server->service, path);
    struct caller caller = {
        header(request, "Host"), header(request, "Origin"), header(request, "Sec-Fetch-Site"),
        header(request, MHD_HTTP_HEADER_AUTHORIZATION),
        .is_own_user =
            request->call->MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
                ->socket_context != NULL};
    const char *refusal = access_refusal(&server->access, caller);
    request->allowed_origin = refusal ? NULL : caller.origin;
    const char *length = header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (strcmp(method, MHD_HTTP_METHOD_OPTIONS) == 0)
        return answer_preflight(request);
    if (refusal)
        return refuse(
            request, access_lacks_token(&server->access, caller) ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_FORBIDDEN,
            refusal);
    if (!has_endpoint)
        return refuse(request, MHD_HTTP_NOT_FOUND, "there is no such endpoint");
    if (request->exchange.endpoint->takes_body && strcmp(method, MHD_HTTP_METHOD_POST) != 0)
        return refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "this endpoint needs a POST");
    if (header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return refuse(request, MHD_HTTP_LENGTH_REQUIRED, "a body needs a Content-Length");
    if (length && strtoull(length, NULL, 10) > LARGEST_REQUEST)
        return refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, TOO_BIG_MESSAGE);
    return MHD_YES;
}

static void make_piece(struct request *request)
{
    request->sent = request->piece.bytes.count = 0;
    signals_watch_client(socket_of(request->call, request->connection), POLLRDHUP);
    do
        request->has_more = exchange_reply(&request->exchange, &request->piece);
    while (request->has_more && request->piece.bytes.count == 0);
    signals_watch_client(-1, 0);
}

/* Perfetto's client takes any whole reply for a result, whatever its status, so an unsupported one is cut. */
static ssize_t read_reply(void *state, uint64_t position, char *block, size_t room)
{
    (void)position;
    struct request *request = state;
    if (request->sent == request->piece.bytes.count && request->has_more)
        make_piece(request);
    size_t size = HS_MIN(room, request->piece.bytes.count - request->sent);
    if (size == 0)
        return request->exchange.endpoint->kind == REPLY_UNSUPPORTED ? MHD_CONTENT_READER_END_WITH_ERROR
                                                                     : MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(block, request->piece.bytes.at + request->sent, size);
    request->sent += size;
    return (ssize_t)size;
}

static struct MHD_Response *streamed_response(struct request *request)
{
    return request->call->MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_reply, request,
                                                            NULL);
}

static enum MHD_Result answer(struct request *request)
{
    make_piece(request);
    enum reply_kind kind = request->exchange.endpoint->kind;
    if (kind == REPLY_UNSUPPORTED)
        return send_response(
            request, MHD_HTTP_NOT_IMPLEMENTED, TEXT_TYPE,
            with_header(request, streamed_response(request), MHD_HTTP_HEADER_CONNECTION, "close"));
    return send_response(request, MHD_HTTP_OK, kind == REPLY_TEXT ? TEXT_TYPE : "application/x-protobuf",
                         request->has_more ? streamed_response(request)
                                           : response_of(request, &request->piece));
}

/* Called when the headers have come, for each piece of the body, and after the last. So a request that is
 * cut off has no effect. */
enum MHD_Result http_request_advance(void *server, struct MHD_Connection *connection, const char *path,
                                     const char *method, const char *version, const char *data, size_t *size,
                                     void **state)
{
    (void)version;
    struct request *request = *state;
    if (!request) {
        *state = request = allocated(malloc(sizeof *request));
        *request = (struct request){&((struct http_server *)server)->call, connection, .piece = new_buffer()};
        return check_headers(request, server, path, method);
    }
    if (*size == 0)
        return answer(request);
    exchange_add_body(&request->exchange, hs_bytes_at(data, *size));
    *size = 0;
    return MHD_YES;
}

void http_request_end(void *server, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode cause)
{
    (void)server;
    (void)connection;
    (void)cause;
    struct request *request = *state;
    if (!request)
        return;
    exchange_close(&request->exchange);
    free_buffer(&request->piece);
    free(request);
    *state = NULL;
}
