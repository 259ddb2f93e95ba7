/* The server's requests, with no socket. The input is a protobuf message: each field is the body of a
 * request, and its number chooses the path. */
#include "base/wire.h"
#include "harness.h"
#include "server/exchange.h"

static const char *const paths[] = {
    "/status",
    "/rpc",
    "/parse",
    "/notify_eof",
    "/query",
    "/compute_metric",
    "/restore_initial_tables",
    "/trace_summary",
    "/export",
    "/",
};

static bool is_protobuf(struct hs_bytes reply)
{
    struct hs_wire wire = hs_wire_open(reply);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);)
        continue;
    return !wire.damaged;
}

static void request(struct service *service, const char *path, struct hs_bytes body)
{
    renew_sql_budget();
    struct exchange exchange;
    require(exchange_open(&exchange, service, path), "a path is unknown");
    if (exchange.endpoint->takes_body)
        exchange_add_body(&exchange, body);
    struct hs_buffer piece = new_buffer();
    for (bool has_more = true; has_more; piece.bytes.count = 0) {
        has_more = exchange_reply(&exchange, &piece);
        require(exchange.endpoint->kind != REPLY_PROTOBUF || is_protobuf(hs_buffer_bytes(&piece)),
                "a reply is malformed");
    }
    free_buffer(&piece);
    exchange_close(&exchange);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct service service;
    struct service_options options = {.handles.size = sizeof options.handles};
    require(service_open(&service, &options), "the service does not open");
    service.options.handles.memory_limit = FUZZ_MEMORY_LIMIT;
    struct hs_wire requests = hs_wire_open(hs_bytes_at(data, size));
    for (struct hs_wire_field field; hs_wire_next(&requests, &field);)
        request(&service, paths[(field.tag >> 3) % HS_COUNT(paths)], field.bytes);
    service_close(&service);
    return 0;
}
