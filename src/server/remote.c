#include "server/remote.h"

#include "host/console.h"
#include "server/frames.h"
#include "server/http_client.h"
#include "server/service.h"
#include "server/socket.h"
#include "server/token.h"

#include <stdlib.h>
#include <unistd.h>

struct remote_rows {
    struct rows rows;
    const char *server;
    struct hs_buffer token;
    int fd; /* -1 until the first request. */
    Hs__StatementRequest request;
    bool server_goes_on; /* Perfetto's needs a request for each statement. */
    struct frames frames;
    Hs__Rpc *reply;
    const Hs__QueryResult *result; /* Within the reply. */
    struct cell_reader cells;
    struct hs_buffer names;
};

static heapsql_status fail(const char *message)
{
    console_report("%s", message);
    return HEAPSQL_IO;
}

/* Over HTTP, each request has a connection of its own. */
static heapsql_status deliver(struct remote_rows *remote, struct hs_bytes request)
{
    if (is_http_server(remote->server)) {
        if (remote->fd >= 0)
            close(remote->fd);
        remote->fd = http_post_rpc(remote->server, hs_buffer_string(&remote->token), request);
        return remote->fd >= 0 ? HEAPSQL_OK : HEAPSQL_IO;
    }
    if (remote->fd < 0)
        remote->fd = socket_connect(remote->server);
    if (remote->fd < 0)
        return HEAPSQL_IO;
    return frames_send(remote->fd, request) ? HEAPSQL_OK : fail("the server has stopped");
}

static heapsql_status send_rpc(struct remote_rows *remote, const Hs__Rpc *request)
{
    if (hs__rpc__get_packed_size(request) > LARGEST_REQUEST)
        return fail("the SQL is too long: " TOO_BIG_MESSAGE);
    struct hs_buffer bytes = new_buffer();
    frame_append(&bytes, &request->base);
    heapsql_status status = deliver(remote, hs_buffer_bytes(&bytes));
    free_buffer(&bytes);
    return status;
}

static heapsql_status send_request(struct remote_rows *remote)
{
    Hs__Rpc request = HS__RPC__INIT;
    request.has_request = true;
    request.request = HS__RPC__METHOD__STATEMENT;
    request.statement = &remote->request;
    return send_rpc(remote, &request);
}

static void drop_reply(struct remote_rows *remote)
{
    if (remote->reply)
        hs__rpc__free_unpacked(remote->reply, NULL);
    remote->reply = NULL;
}

static heapsql_status receive_reply(struct remote_rows *remote)
{
    drop_reply(remote);
    struct hs_bytes message;
    if (!frames_await(&remote->frames, remote->fd, &message))
        return fail("the server has stopped, or does not speak the RPC");
    remote->reply = hs__rpc__unpack(NULL, message.size, message.data);
    if (!remote->reply)
        return fail("the server's reply is malformed");
    return remote->reply->fatal_error ? fail(remote->reply->fatal_error) : HEAPSQL_OK;
}

static heapsql_status receive_batch(struct remote_rows *remote)
{
    if (receive_reply(remote) != HEAPSQL_OK)
        return HEAPSQL_IO;
    remote->result = remote->reply->statement_result ? remote->reply->statement_result->result : NULL;
    if (!remote->result || !remote->result->batch)
        return fail("the server's reply is malformed");
    remote->cells = (struct cell_reader){.batch = remote->result->batch};
    return HEAPSQL_OK;
}

static bool has_error(const Hs__QueryResult *result)
{
    return result->error && *result->error;
}

static heapsql_status next_result(struct rows *rows)
{
    struct remote_rows *remote = (struct remote_rows *)rows;
    heapsql_status status = remote->server_goes_on ? HEAPSQL_OK : send_request(remote);
    if (status == HEAPSQL_OK)
        status = receive_batch(remote);
    if (status != HEAPSQL_OK)
        return status;
    const Hs__StatementResult *statement = remote->reply->statement_result;
    remote->server_goes_on = statement->goes_on;
    remote->request.start = statement->next_start;
    cells_name_columns(rows, 0, remote->result, &remote->names);
    return statement->has_run || has_error(remote->result) ? HEAPSQL_OK : HEAPSQL_DONE;
}

static heapsql_status step(struct rows *rows)
{
    struct remote_rows *remote = (struct remote_rows *)rows;
    heapsql_status status = HEAPSQL_OK;
    while (status == HEAPSQL_OK) {
        status = cells_read_row(&remote->cells, rows->values, rows->column_count);
        if (status == HEAPSQL_FORMAT)
            return fail("the server's reply is malformed");
        if (status == HEAPSQL_DONE && has_error(remote->result)) {
            hs_buffer_add_text(&rows->message, remote->result->error);
            return HEAPSQL_SQL;
        }
        if (status == HEAPSQL_DONE && !remote->result->batch->is_last)
            status = receive_batch(remote);
    }
    return status;
}

struct rows *remote_rows_open(const char *server, const char *token_path, struct script *script)
{
    if (script_is_blank(hs_buffer_string(&script->sql))) {
        console_note("No valid SQL to run");
        return NULL;
    }
    struct remote_rows *remote = allocated(malloc(sizeof *remote));
    *remote =
        (struct remote_rows){.rows = {.next_result = next_result, .step = step, .message = new_buffer()},
                             .server = server,
                             .token = new_buffer(),
                             .names = new_buffer(),
                             .fd = -1,
                             .request = HS__STATEMENT_REQUEST__INIT};
    Hs__StatementRequest *request = &remote->request;
    request->sql = (ProtobufCBinaryData){script->sql.bytes.count, script->sql.bytes.at};
    request->name = (char *)script->name;
    request->has_sql = request->has_start = request->has_keeps_nuls = request->has_goes_on = true;
    request->keeps_nuls = request->goes_on = true;
    if (token_read(&remote->token, token_path))
        return &remote->rows;
    remote_rows_close(&remote->rows);
    return NULL;
}

static void hang_up(struct remote_rows *remote)
{
    if (remote->fd >= 0)
        close(remote->fd);
    free_buffer(&remote->token);
    drop_reply(remote);
    frames_free(&remote->frames);
}

Hs__ReportResult *remote_report(const char *server, const char *token_path, Hs__ReportRequest *report)
{
    Hs__Rpc request = HS__RPC__INIT;
    request.has_request = true;
    request.request = HS__RPC__METHOD__REPORT;
    request.report = report;
    struct remote_rows remote = {.server = server, .token = new_buffer(), .fd = -1};
    Hs__ReportResult *result = NULL;
    if (token_read(&remote.token, token_path) && send_rpc(&remote, &request) == HEAPSQL_OK &&
        receive_reply(&remote) == HEAPSQL_OK) {
        result = remote.reply->report_result;
        remote.reply->report_result = NULL;
        if (!result)
            fail("the server makes no reports: it is Perfetto's, or an older heapsql");
    }
    hang_up(&remote);
    return result;
}

void remote_rows_close(struct rows *rows)
{
    struct remote_rows *remote = (struct remote_rows *)rows;
    if (!remote)
        return;
    hang_up(remote);
    free_buffer(&remote->names);
    rows_free(rows);
    free(remote);
}
