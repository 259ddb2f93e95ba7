#include "server/stream.h"

static void send_reply(struct stream *stream, Hs__Rpc *reply, struct hs_buffer *out)
{
    reply->has_seq = true;
    reply->seq = stream->service->next_seq++;
    frame_append(out, &reply->base);
}

static Hs__Rpc reply_to(Hs__Rpc__Method method)
{
    Hs__Rpc reply = HS__RPC__INIT;
    reply.has_response = true;
    reply.response = method;
    return reply;
}

static void send_fatal_error(struct stream *stream, const char *message, struct hs_buffer *out)
{
    Hs__Rpc reply = HS__RPC__INIT;
    reply.fatal_error = (char *)message;
    send_reply(stream, &reply, out);
    stream->is_broken = true;
}

static void send_batch(struct stream *stream, struct hs_buffer *out)
{
    struct query *query = &stream->open->query;
    Hs__Rpc reply = reply_to(stream->method);
    Hs__StatementResult statement = HS__STATEMENT_RESULT__INIT;
    statement.has_next_start = statement.has_has_run = !query->has_begun;
    statement.next_start = (uint32_t)query->next_start;
    statement.has_run = query->statement_count > 0;
    statement.has_goes_on = statement.goes_on = stream->goes_on;
    statement.result = query_next(query);
    if (stream->method == HS__RPC__METHOD__STATEMENT)
        reply.statement_result = &statement;
    else
        reply.query_result = statement.result;
    send_reply(stream, &reply, out);
    if (query->has_ended && !(stream->goes_on && query_go_on(query))) {
        service_end_query(stream->open);
        stream->open = NULL;
    }
}

static void start_query(struct stream *stream, const Hs__Rpc *request)
{
    const Hs__StatementRequest *statement = request->statement;
    stream->method = request->request;
    stream->goes_on = false;
    if (stream->method == HS__RPC__METHOD__QUERY || !statement) {
        stream->open = service_start_last_statement(stream->service, request->query);
        return;
    }
    stream->goes_on = statement->goes_on;
    stream->open = service_start_query(
        stream->service, (struct query_request){.name = statement->name,
                                                .sql = hs_bytes_at(statement->sql.data, statement->sql.len),
                                                .keeps_nuls = statement->keeps_nuls,
                                                .is_one_statement = true,
                                                .start = statement->start});
}

static void answer(struct stream *stream, const Hs__Rpc *request, struct hs_buffer *out)
{
    struct service *service = stream->service;
    Hs__Rpc reply = reply_to(request->request);
    Hs__AppendResult appended = HS__APPEND_RESULT__INIT;
    Hs__PlainResult plain = HS__PLAIN_RESULT__INIT;
    Hs__StatusResult status;
    Hs__MetricResult metrics;
    struct hs_buffer storage = new_buffer();
    switch (request->request) {
    case HS__RPC__METHOD__QUERY:
    case HS__RPC__METHOD__STATEMENT:
        start_query(stream, request);
        send_batch(stream, out);
        return;
    case HS__RPC__METHOD__APPEND:
        appended.error =
            (char *)service_append(service, hs_bytes_at(request->trace_data.data, request->trace_data.len));
        reply.append_result = &appended;
        break;
    case HS__RPC__METHOD__FINISH:
        plain.error = (char *)service_finish(service);
        reply.finish_result = &plain;
        break;
    case HS__RPC__METHOD__METRIC:
        metrics = service_compute_metrics(service, request->metric, &storage);
        reply.metric_result = &metrics;
        break;
    case HS__RPC__METHOD__REPORT:
        reply.report_result = service_make_report(service, request->report);
        break;
    case HS__RPC__METHOD__RESTORE:
        reply.fatal_error = (char *)service_drop_sql_objects(service);
        break;
    case HS__RPC__METHOD__STATUS:
        status = service_status(service);
        reply.status_result = &status;
        break;
    case HS__RPC__METHOD__RESET:
        service_drop_trace(service);
        break;
    case HS__RPC__METHOD__PACKAGE:
        plain.error = (char *)service_add_package(service, request->package);
        reply.package_result = &plain;
        break;
    default:
        reply.has_invalid_request = true;
        reply.invalid_request = request->request;
    }
    send_reply(stream, &reply, out);
    hs__report_result__free_unpacked(reply.report_result, NULL);
    free_buffer(&storage);
}

static void take_request(struct stream *stream, struct hs_bytes message, struct hs_buffer *out)
{
    Hs__Rpc *request = hs__rpc__unpack(NULL, message.size, message.data);
    if (!request) {
        send_fatal_error(stream, "the request is malformed", out);
        return;
    }
    if (request->seq == 0 || stream->last_seq == 0 || request->seq == hs_wrapping_add(stream->last_seq, 1))
        answer(stream, request, out);
    else /* Perfetto's clients look for the words in brackets. */
        send_fatal_error(stream, "a request is out of order (ERR:rpc_seq)", out);
    stream->last_seq = request->seq;
    hs__rpc__free_unpacked(request, NULL);
}

bool stream_reply(struct stream *stream, struct hs_buffer *out)
{
    if (stream->is_broken)
        return false;
    if (stream->open) {
        send_batch(stream, out);
        return true;
    }
    struct hs_bytes message;
    enum frame_state state = frames_take(&stream->input, LARGEST_REQUEST, &message);
    if (state == FRAME_WHOLE)
        take_request(stream, message, out);
    else if (state == FRAME_TOO_BIG)
        send_fatal_error(stream, TOO_BIG_MESSAGE, out);
    else if (state == FRAME_MALFORMED)
        send_fatal_error(stream, "the bytes are not an RPC stream", out);
    else if (stream->has_all_input && frames_rest(&stream->input).size)
        send_fatal_error(stream, "the last request is cut off", out);
    else
        return false;
    return true;
}

void stream_free(struct stream *stream)
{
    service_end_query(stream->open);
    frames_free(&stream->input);
}
