#include "explorer/requests.h"

#include "base/text.h"
#include "explorer/answer.h"
#include "explorer/assets.h"
#include "server/access.h"
#include "server/peer.h"
#include "server/token.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 64 << 10, LONGEST_SCRIPT = 4 << 20 };

#define TEXT_TYPE "text/plain; charset=utf-8"
#define JSON_TYPE "application/json"
#define SCRIPT_TYPE "text/javascript; charset=utf-8"

static const struct asset {
    const char *name, *type, *text;
} assets[] = {
    {"", "text/html; charset=utf-8", asset_index_html},
    {"explorer.css", "text/css; charset=utf-8", asset_explorer_css},
    {"explorer.js", SCRIPT_TYPE, asset_explorer_js},
    {"editor.js", SCRIPT_TYPE, asset_editor_js},
    {"icon.svg", "image/svg+xml", asset_icon_svg},
};

static const char *const common_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"Cache-Control", "no-store"}, /* A heap's text may be secret. */
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

/* The program's pool is the main thread's, so each has its own. */
struct request {
    struct site *site;
    struct MHD_Connection *connection;
    struct hs_env env;
    struct hs_pool pool;
    struct hs_buffer body;
    const char *name; /* The path after the token. */
    struct session *session;
    struct answer answer;
    size_t sent; /* Of the answer's piece. */
};

static const char *value_of(const struct request *request, enum MHD_ValueKind kind, const char *name)
{
    return request->site->call.MHD_lookup_connection_value(request->connection, kind, name);
}

static int socket_of(const struct request *request)
{
    return request->site->call
        .MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

/* Without a response, as when memory is short, the connection is closed. */
static enum MHD_Result send_response(const struct request *request, unsigned status, const char *header,
                                     const char *value, struct MHD_Response *response)
{
    const struct libmicrohttpd *call = &request->site->call;
    if (!response)
        return MHD_NO;
    bool is_whole = call->MHD_add_response_header(response, header, value) == MHD_YES;
    for (size_t i = 0; is_whole && i < HS_COUNT(common_headers); i++)
        is_whole =
            call->MHD_add_response_header(response, common_headers[i][0], common_headers[i][1]) == MHD_YES;
    enum MHD_Result result =
        is_whole ? call->MHD_queue_response(request->connection, status, response) : MHD_NO;
    call->MHD_destroy_response(response);
    return result;
}

static struct MHD_Response *copy_of(const struct request *request, struct hs_bytes body)
{
    return request->site->call.MHD_create_response_from_buffer(body.size, (void *)body.data,
                                                               MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result send_text(const struct request *request, unsigned status, const char *type,
                                 const char *text)
{
    return send_response(request, status, MHD_HTTP_HEADER_CONTENT_TYPE, type,
                         copy_of(request, hs_text(text)));
}

static enum MHD_Result refuse(const struct request *request, unsigned status, const char *cause)
{
    return send_text(request, status, TEXT_TYPE, cause);
}

static enum MHD_Result lead_to_page(struct request *request)
{
    const struct hs_buffer *token = &request->site->token;
    hs_buffer_format(&request->body, "/%.*s/", (int)token->bytes.count, (const char *)token->bytes.at);
    return send_response(request, MHD_HTTP_SEE_OTHER, MHD_HTTP_HEADER_LOCATION,
                         hs_buffer_string(&request->body), copy_of(request, hs_text("")));
}

static enum MHD_Result check_headers(struct request *request, const char *path, const char *method)
{
    const struct hs_bytes given = hs_before(hs_text(path + (*path == '/')), "/");
    const char *rest = (const char *)given.data + given.size;
    const char *length = value_of(request, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const struct caller caller = {value_of(request, MHD_HEADER_KIND, "Host"),
                                  value_of(request, MHD_HEADER_KIND, "Origin"),
                                  value_of(request, MHD_HEADER_KIND, "Sec-Fetch-Site")};
    if (!access_is_from_own_page(caller))
        return refuse(
            request, MHD_HTTP_FORBIDDEN,
            "heapsql answers only its own page, on localhost. Paste its address into the address bar.");
    const bool has_token = token_equals(&request->site->token, given);
    if (has_token ? !*rest
                  : token_equals(&request->site->ticket, given) && peer_is_own_user(socket_of(request)))
        return lead_to_page(request);
    if (!has_token)
        return refuse(request, MHD_HTTP_FORBIDDEN,
                      "The token is missing or wrong. Use the whole address that 'heapsql ui' has printed.");
    request->name = rest + 1;
    if (strcmp(method, strcmp(request->name, "query") == 0 ? MHD_HTTP_METHOD_POST : MHD_HTTP_METHOD_GET) != 0)
        return refuse(request, MHD_HTTP_BAD_REQUEST, "A query is a POST, and all else a GET.");
    if (value_of(request, MHD_HEADER_KIND, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return refuse(request, MHD_HTTP_LENGTH_REQUIRED, "A body needs a Content-Length.");
    if (length && strtoull(length, NULL, 10) > LONGEST_SCRIPT)
        return refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, "A script may have 4 MiB at most.");
    return MHD_YES;
}

static void add_name(struct hs_buffer *out, const char *key, const char *name)
{
    hs_buffer_format(out, ",\"%s\":\"", key);
    hs_text_add_json(out, hs_text(name ? name : ""));
    hs_buffer_add_char(out, '"');
}

static enum MHD_Result send_status(struct request *request)
{
    const struct site *site = request->site;
    struct hs_buffer *out = hs_buffer_reset(&request->body);
    hs_buffer_format(out, "{\"is_ready\":%s,\"stage\":%d,\"done\":%" PRIu64 ",\"total\":%" PRIu64,
                     site->is_ready ? "true" : "false", site->stage, site->done, site->total);
    add_name(out, "trace", site->trace_name);
    add_name(out, "before", site->before_name);
    hs_buffer_add_char(out, '}');
    return send_text(request, MHD_HTTP_OK, JSON_TYPE, hs_buffer_string(out));
}

static void end_query(struct request *request)
{
    if (!request->session)
        return;
    answer_close(&request->answer);
    sessions_give_back(&request->site->sessions, request->session, request->answer.status != HEAPSQL_DONE);
    request->session = NULL;
}

static ssize_t read_answer(void *state, uint64_t position, char *block, size_t room)
{
    (void)position;
    struct request *request = state;
    struct answer *answer = &request->answer;
    if (request->sent == answer->piece.bytes.count && answer->status == HEAPSQL_ROW) {
        request->sent = 0;
        answer_go_on(answer);
    }
    if (answer_failure(answer))
        return MHD_CONTENT_READER_END_WITH_ERROR;
    const size_t size = HS_MIN(room, answer->piece.bytes.count - request->sent);
    if (!size)
        return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(block, answer->piece.bytes.at + request->sent, size);
    request->sent += size;
    return (ssize_t)size;
}

static enum MHD_Result send_answer(struct request *request)
{
    struct answer *answer = &request->answer;
    const char *type = answer->is_csv ? "text/csv; charset=utf-8" : JSON_TYPE;
    if (answer->status == HEAPSQL_ROW)
        return send_response(request, MHD_HTTP_OK, MHD_HTTP_HEADER_CONTENT_TYPE, type,
                             request->site->call.MHD_create_response_from_callback(
                                 MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_answer, request, NULL));
    const enum MHD_Result result =
        answer_failure(answer) ? refuse(request, MHD_HTTP_BAD_REQUEST, answer_failure(answer))
                               : send_response(request, MHD_HTTP_OK, MHD_HTTP_HEADER_CONTENT_TYPE, type,
                                               copy_of(request, hs_buffer_bytes(&answer->piece)));
    end_query(request);
    return result;
}

static enum MHD_Result run_query(struct request *request)
{
    const char *console = value_of(request, MHD_GET_ARGUMENT_KIND, "console");
    const char *rows = value_of(request, MHD_GET_ARGUMENT_KIND, "rows");
    const char *format = value_of(request, MHD_GET_ARGUMENT_KIND, "format");
    const char *sql = hs_buffer_string(&request->body);
    if (!request->site->is_ready)
        return refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "The trace is still loading.");
    if (console && strlen(console) > LONGEST_CONSOLE_NAME)
        return refuse(request, MHD_HTTP_BAD_REQUEST, "The console's name is too long.");
    if (request->body.status == HS_OK && strlen(sql) != request->body.bytes.count)
        return refuse(request, MHD_HTTP_BAD_REQUEST, "SQL cannot hold a NUL character.");
    if (request->body.status == HS_OK)
        request->session =
            sessions_take(&request->site->sessions, console ? console : "", socket_of(request));
    if (!request->session)
        return refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "out of memory");
    request->answer =
        (struct answer){hs_buffer_new(&request->pool), rows ? strtoull(rows, NULL, 10) : UINT64_MAX,
                        format && strcmp(format, "csv") == 0};
    answer_start(&request->answer, request->session->handle, sql);
    return send_answer(request);
}

static enum MHD_Result respond(struct request *request)
{
    if (strcmp(request->name, "query") == 0)
        return run_query(request);
    if (strcmp(request->name, "status") == 0)
        return send_status(request);
    for (size_t i = 0; i < HS_COUNT(assets); i++)
        if (strcmp(request->name, assets[i].name) == 0)
            return send_text(request, MHD_HTTP_OK, assets[i].type, assets[i].text);
    return refuse(request, MHD_HTTP_NOT_FOUND, "There is no such page.");
}

/* Called when the headers have come, for each piece of the body, and after the last. */
enum MHD_Result explorer_request_advance(void *site, struct MHD_Connection *connection, const char *path,
                                         const char *method, const char *version, const char *data,
                                         size_t *size, void **state)
{
    (void)version;
    struct request *request = *state;
    if (!request) {
        *state = request = malloc(sizeof *request);
        if (!request)
            return MHD_NO;
        *request = (struct request){site, connection};
        hs_env_init(&request->env, 0);
        request->pool = hs_pool_new(&request->env);
        request->body = hs_buffer_new(&request->pool);
        return check_headers(request, path, method);
    }
    if (!request->name)
        return MHD_NO;
    if (*size == 0)
        return respond(request);
    hs_buffer_add(&request->body, hs_bytes_at(data, *size));
    *size = 0;
    return MHD_YES;
}

void explorer_request_end(void *site, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode cause)
{
    (void)site, (void)connection, (void)cause;
    struct request *request = *state;
    if (!request)
        return;
    end_query(request);
    hs_pool_clear(&request->pool);
    free(request);
    *state = NULL;
}
