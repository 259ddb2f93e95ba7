/* The one trace and SQL state that all of a server's clients share, and what they can ask of it. It knows
 * nothing of transports. A call that returns text returns why it failed, borrowed until the next call, or
 * NULL. */
#ifndef SERVER_SERVICE_H
#define SERVER_SERVICE_H

#include "host/packages.h"
#include "server/query.h"

#include <sys/queue.h>

enum { LARGEST_REQUEST = 64 << 20 };
#define TOO_BIG_MESSAGE "a request may have 64 MiB at most"

/* A query whose result a client has not read to its end. */
struct open_query {
    struct query query;
    LIST_ENTRY(open_query) link;
};

/* Each callback is given `context`, and may be NULL if it is never needed or has nothing to do. */
struct service_options {
    struct heapsql_options handles; /* Files are forbidden, whatever this says. */
    const char *trace_path;         /* Of its first file. NULL to start without a trace. */
    int64_t idle_limit;             /* Nanoseconds; 0 for none. */
    struct packages packages;       /* Every trace gets them. Borrowed. */
    void *context;
    /* Loads that trace. Returns false after reporting why it could not. Either way the service
     * closes *handle. */
    bool (*load)(void *context, struct heapsql_options options, heapsql **handle);
    /* Gives symbols and mappings to a trace that a client has sent. Returns whether it could. */
    bool (*give_names)(void *context, heapsql *handle, const char *trace_name);
};

struct service {
    struct service_options options;
    heapsql *handle;
    enum { SERVICE_READY, SERVICE_LOADING, SERVICE_FAILED } state;
    uint64_t upload_size; /* Of the trace that a client is sending. */
    struct hs_buffer trace_name, failure;
    LIST_HEAD(, open_query) queries;
    int64_t next_seq;   /* Of the stream's replies. */
    int64_t idle_since; /* A time of clock_now. */
};

/* Returns false after reporting why it could not. Either way, close the service. It must not move. */
bool service_open(struct service *service, const struct service_options *options);
void service_close(struct service *service);

/* Milliseconds until the server has been idle for too long, as a timeout for poll(). */
int service_time_left(const struct service *service);

/* Data that follows a finished or failed load starts a new trace. */
const char *service_append(struct service *service, struct hs_bytes data);
const char *service_finish(struct service *service);

void service_drop_trace(struct service *service);
const char *service_drop_sql_objects(struct service *service);
const char *service_add_package(struct service *service, const Hs__PackageRequest *package);

/* Borrows from the service. */
Hs__StatusResult service_status(struct service *service);

/* The result borrows from `storage`. A NULL request stands for a malformed one. */
Hs__MetricResult service_compute_metrics(struct service *service, const Hs__MetricRequest *request,
                                         struct hs_buffer *storage);

/* The caller frees the result. A NULL request stands for a malformed one. */
Hs__ReportResult *service_make_report(struct service *service, const Hs__ReportRequest *request);

/* A query fails if the trace or the SQL state is dropped before it ends. */
struct open_query *service_start_query(struct service *service, struct query_request request);

/* Runs all statements, for the rows of the last. A NULL request stands for a malformed one. */
struct open_query *service_start_last_statement(struct service *service, const Hs__QueryRequest *request);

/* NULL is allowed. */
void service_end_query(struct open_query *open);

#endif
