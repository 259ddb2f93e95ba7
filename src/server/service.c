#include "server/service.h"

#include "host/clock.h"
#include "host/console.h"
#include "host/gather.h"
#include "server/reports.h"
#include "server/signals.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { API_VERSION = 14, MEGABYTE = 1000000 };

#define UPLOAD_NAME "Unnamed trace"

static void stop_queries(struct service *service)
{
    for (struct open_query *open = LIST_FIRST(&service->queries); open; open = LIST_NEXT(open, link))
        query_fail(&open->query, "another request reset the server before the result was read");
}

static void close_handle(struct service *service)
{
    stop_queries(service);
    signals_watch_handle(NULL);
    heapsql_close(service->handle);
    service->handle = NULL;
}

static void open_handle(struct service *service)
{
    close_handle(service);
    heapsql_open(&service->options.handles, &service->handle);
    allocated(service->handle);
}

static void begin_load(struct service *service)
{
    open_handle(service);
    service->upload_size = 0;
    hs_buffer_reset(&service->trace_name);
    hs_buffer_reset(&service->failure);
    service->state = SERVICE_LOADING;
}

/* The first cause stands. */
static const char *fail_load(struct service *service, const char *cause)
{
    if (service->failure.bytes.count == 0)
        hs_buffer_format(&service->failure, "the trace cannot be loaded: %s", cause);
    service->state = SERVICE_FAILED;
    return hs_buffer_string(&service->failure);
}

static bool become_ready(struct service *service, const char *name, uint64_t size)
{
    if (name)
        hs_buffer_format(&service->trace_name, "%s (%" PRIu64 " MB)", name, size / MEGABYTE);
    service->state = SERVICE_READY;
    signals_watch_handle(service->handle);
    return packages_add(&service->options.packages, service->handle);
}

/* Why the trace cannot be queried, or NULL. */
static const char *refusal(struct service *service)
{
    if (service->state == SERVICE_LOADING)
        return "the trace is still being sent; end it with notify_eof";
    return service->state == SERVICE_FAILED ? hs_buffer_string(&service->failure) : NULL;
}

static bool start_with_trace(struct service *service)
{
    const struct service_options *options = &service->options;
    const char *path = options->trace_path;
    struct stat file;
    return options->load(options->context, options->handles, &service->handle) &&
           become_ready(service, path, stat(path, &file) == 0 ? (uint64_t)file.st_size : 0);
}

static bool start_empty(struct service *service)
{
    open_handle(service);
    if (heapsql_finish(service->handle) == HEAPSQL_OK)
        return become_ready(service, NULL, 0);
    console_report("%s", heapsql_message(service->handle));
    return false;
}

bool service_open(struct service *service, const struct service_options *options)
{
    *service = (struct service){*options, .trace_name = new_buffer(), .failure = new_buffer()};
    service->options.handles.forbid_files = true;
    bool is_ready = options->trace_path ? start_with_trace(service) : start_empty(service);
    service->idle_since = clock_now();
    return is_ready;
}

void service_close(struct service *service)
{
    close_handle(service);
    free_buffer(&service->trace_name);
    free_buffer(&service->failure);
}

int service_time_left(const struct service *service)
{
    int64_t limit = service->options.idle_limit;
    if (limit == 0)
        return -1;
    int64_t left = (limit - (clock_now() - service->idle_since)) / NANOSECONDS_PER_MILLISECOND;
    return (int)HS_MIN(HS_MAX(left, 0), INT_MAX);
}

static const char *check_load(struct service *service, heapsql_status status)
{
    return status == HEAPSQL_OK ? NULL : fail_load(service, heapsql_message(service->handle));
}

const char *service_append(struct service *service, struct hs_bytes data)
{
    if (service->state != SERVICE_LOADING)
        begin_load(service);
    service->upload_size += data.size;
    return check_load(service, heapsql_feed(service->handle, data.data, data.size));
}

const char *service_finish(struct service *service)
{
    if (service->state != SERVICE_LOADING)
        return refusal(service);
    const char *error = check_load(service, heapsql_finish(service->handle));
    if (error)
        return error;
    uint64_t size = service->upload_size;
    const struct service_options *options = &service->options;
    if (size && options->give_names && !options->give_names(options->context, service->handle, UPLOAD_NAME))
        return fail_load(service, "the server's --symbols or --mapping could not be applied");
    if (!become_ready(service, size ? UPLOAD_NAME : NULL, size))
        return fail_load(service, heapsql_message(service->handle));
    return NULL;
}

void service_drop_trace(struct service *service)
{
    begin_load(service);
    service_finish(service);
}

static const char *error_of(const struct service *service, heapsql_status status)
{
    return status == HEAPSQL_OK ? NULL : heapsql_message(service->handle);
}

const char *service_drop_sql_objects(struct service *service)
{
    stop_queries(service);
    return service->state == SERVICE_READY ? error_of(service, heapsql_reset(service->handle)) : NULL;
}

const char *service_add_package(struct service *service, const Hs__PackageRequest *package)
{
    if (refusal(service))
        return refusal(service);
    if (!package || !package->name)
        return "the request names no package";
    size_t prefix_size = strlen(package->name) + 1;
    const char **names = allocated(calloc(package->n_modules + 1, sizeof *names));
    const char **texts = allocated(calloc(package->n_modules + 1, sizeof *texts));
    const char *error = NULL;
    for (size_t i = 0; i < package->n_modules && !error; i++) {
        const char *name = package->modules[i]->name;
        if (name && hs_starts_with(hs_text(name), package->name) && name[prefix_size - 1] == '.')
            names[i] = name + prefix_size;
        else
            error = "a module's name must start with its package's and a dot";
        texts[i] = package->modules[i]->sql ? package->modules[i]->sql : "";
    }
    if (!error)
        error = error_of(service, heapsql_add_sql_package(service->handle, package->name, names, texts,
                                                          package->n_modules, package->replaces));
    free(names);
    free(texts);
    return error;
}

Hs__StatusResult service_status(struct service *service)
{
    Hs__StatusResult status = HS__STATUS_RESULT__INIT;
    status.trace_name = (char *)hs_buffer_string(&service->trace_name);
    status.version = (char *)"heapsql " HEAPSQL_VERSION;
    status.has_api_version = true;
    status.api_version = API_VERSION;
    return status;
}

/* The RPC numbers its formats as the library does. */
static bool compute_metrics(struct service *service, const Hs__MetricRequest *request, struct hs_buffer *out)
{
    const char *error = refusal(service);
    struct heapsql_output output = gather_in(out);
    if (!request || request->format < HEAPSQL_METRICS_BINARY || request->format > HEAPSQL_METRICS_JSON)
        error = "the request is malformed, or asks for an unknown format";
    if (!error &&
        heapsql_export_metrics(service->handle, (const char *const *)request->names, request->n_names,
                               (heapsql_metrics_encoding)request->format, &output) != HEAPSQL_OK)
        error = heapsql_message(service->handle);
    if (error)
        hs_buffer_add_text(hs_buffer_reset(out), error);
    return !error;
}

Hs__MetricResult service_compute_metrics(struct service *service, const Hs__MetricRequest *request,
                                         struct hs_buffer *storage)
{
    Hs__MetricResult result = HS__METRIC_RESULT__INIT;
    if (!compute_metrics(service, request, storage)) {
        result.error = (char *)hs_buffer_string(storage);
        return result;
    }
    result.binary = result.text = result.json =
        (ProtobufCBinaryData){storage->bytes.count, (uint8_t *)hs_buffer_string(storage)};
    result.has_binary = request->format == HEAPSQL_METRICS_BINARY;
    result.has_text = request->format == HEAPSQL_METRICS_TEXT;
    result.has_json = request->format == HEAPSQL_METRICS_JSON;
    return result;
}

Hs__ReportResult *service_make_report(struct service *service, const Hs__ReportRequest *request)
{
    const char *error = request ? refusal(service) : "the request is malformed";
    return error ? reports_refuse(error)
                 : reports_answer(service->handle, NULL, hs_buffer_string(&service->trace_name), request);
}

static struct open_query *add_query(struct service *service)
{
    struct open_query *open = allocated(calloc(1, sizeof *open));
    open->query = query_new();
    LIST_INSERT_HEAD(&service->queries, open, link);
    return open;
}

struct open_query *service_start_query(struct service *service, struct query_request request)
{
    struct open_query *open = add_query(service);
    request.name = request.name ? request.name : "query";
    if (refusal(service))
        query_fail(&open->query, refusal(service));
    else
        query_start(&open->query, service->handle, request);
    return open;
}

struct open_query *service_start_last_statement(struct service *service, const Hs__QueryRequest *request)
{
    if (request)
        return service_start_query(
            service, (struct query_request){.sql = hs_bytes_at(request->sql.data, request->sql.len)});
    struct open_query *open = add_query(service);
    query_fail(&open->query, "the request is malformed");
    return open;
}

void service_end_query(struct open_query *open)
{
    if (!open)
        return;
    LIST_REMOVE(open, link);
    query_free(&open->query);
    free(open);
}
