#include "server/exchange.h"

#include "host/clock.h"

static struct hs_bytes body_of(const struct exchange *exchange)
{
    return frames_rest(&exchange->stream.input);
}

static bool reply_with(struct hs_buffer *out, const ProtobufCMessage *message)
{
    message_append(out, message);
    return false;
}

static bool reply_with_error(struct hs_buffer *out, const char *error)
{
    Hs__PlainResult result = HS__PLAIN_RESULT__INIT;
    result.error = (char *)error;
    return reply_with(out, &result.base);
}

static bool greet(struct exchange *exchange, struct hs_buffer *out)
{
    (void)exchange;
    hs_buffer_add_text(out,
                       "This is heapsql's server. It answers the RPC of Perfetto's trace processor, but has "
                       "no\nweb page. From Python: TraceProcessor(addr='HOST:PORT').query('SELECT ...')\n");
    return false;
}

static bool tell_status(struct exchange *exchange, struct hs_buffer *out)
{
    Hs__StatusResult status = service_status(exchange->stream.service);
    return reply_with(out, &status.base);
}

static bool append_data(struct exchange *exchange, struct hs_buffer *out)
{
    Hs__AppendResult result = HS__APPEND_RESULT__INIT;
    result.error = (char *)service_append(exchange->stream.service, body_of(exchange));
    return reply_with(out, &result.base);
}

static bool finish_data(struct exchange *exchange, struct hs_buffer *out)
{
    return reply_with_error(out, service_finish(exchange->stream.service));
}

static bool drop_sql_objects(struct exchange *exchange, struct hs_buffer *out)
{
    return reply_with_error(out, service_drop_sql_objects(exchange->stream.service));
}

static bool run_query(struct exchange *exchange, struct hs_buffer *out)
{
    struct stream *stream = &exchange->stream;
    if (!stream->open) {
        struct hs_bytes body = body_of(exchange);
        Hs__QueryRequest *request = hs__query_request__unpack(NULL, body.size, body.data);
        stream->open = service_start_last_statement(stream->service, request);
        hs__query_request__free_unpacked(request, NULL);
    }
    message_append(out, &query_next(&stream->open->query)->base);
    return !stream->open->query.has_ended;
}

static bool compute_metrics(struct exchange *exchange, struct hs_buffer *out)
{
    struct hs_bytes body = body_of(exchange);
    Hs__MetricRequest *request = hs__metric_request__unpack(NULL, body.size, body.data);
    struct hs_buffer storage = new_buffer();
    Hs__MetricResult result = service_compute_metrics(exchange->stream.service, request, &storage);
    message_append(out, &result.base);
    hs__metric_request__free_unpacked(request, NULL);
    free_buffer(&storage);
    return false;
}

static bool run_stream(struct exchange *exchange, struct hs_buffer *out)
{
    exchange->stream.has_all_input = true;
    return stream_reply(&exchange->stream, out);
}

static bool refuse_summary(struct exchange *exchange, struct hs_buffer *out)
{
    (void)exchange;
    Hs__SummaryResult result = HS__SUMMARY_RESULT__INIT;
    result.error = (char *)"heapsql does not support trace summaries";
    return reply_with(out, &result.base);
}

static bool start_metatrace(struct exchange *exchange, struct hs_buffer *out)
{
    (void)exchange;
    return reply_with_error(out, NULL);
}

static bool refuse_metatrace(struct exchange *exchange, struct hs_buffer *out)
{
    (void)exchange;
    Hs__MetatraceResult result = HS__METATRACE_RESULT__INIT;
    result.error = (char *)"heapsql does not record a metatrace";
    return reply_with(out, &result.base);
}

static bool refuse(struct exchange *exchange, struct hs_buffer *out)
{
    hs_buffer_format(out, "heapsql does not support %s\n", exchange->endpoint->path);
    return false;
}

static const struct endpoint endpoints[] = {
    {"/", greet, .kind = REPLY_TEXT},
    {"/status", tell_status},
    {"/parse", append_data, .takes_body = true},
    {"/notify_eof", finish_data},
    {"/query", run_query, .takes_body = true},
    {"/compute_metric", compute_metrics, .takes_body = true},
    {"/restore_initial_tables", drop_sql_objects},
    {"/rpc", run_stream, .takes_body = true},
    {"/trace_summary", refuse_summary},
    {"/enable_metatrace", start_metatrace},
    {"/disable_and_read_metatrace", refuse_metatrace},
    {"/export", refuse, .kind = REPLY_UNSUPPORTED},
    {"/websocket", refuse, .kind = REPLY_UNSUPPORTED},
};

bool exchange_open(struct exchange *exchange, struct service *service, const char *path)
{
    *exchange = (struct exchange){.stream.service = service};
    for (size_t i = 0; i < HS_COUNT(endpoints); i++) {
        if (strcmp(endpoints[i].path, path) == 0)
            exchange->endpoint = &endpoints[i];
    }
    return exchange->endpoint != NULL;
}

void exchange_close(struct exchange *exchange)
{
    stream_free(&exchange->stream);
}

void exchange_add_body(struct exchange *exchange, struct hs_bytes bytes)
{
    frames_add(&exchange->stream.input, bytes);
    exchange->stream.service->idle_since = clock_now();
}

bool exchange_reply(struct exchange *exchange, struct hs_buffer *out)
{
    bool has_more = exchange->endpoint->reply(exchange, out);
    exchange->stream.service->idle_since = clock_now();
    return has_more;
}
