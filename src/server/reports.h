/* A report from request to finished text, as messages, so that the program, a server and the workers of a
 * batch all answer alike. It reads no file. */
#ifndef SERVER_REPORTS_H
#define SERVER_REPORTS_H

#include "protos/rpc.pb-c.h"

#include <heapsql.h>

/* Each result is freed with hs__report_result__free_unpacked. */

Hs__ReportResult *reports_refuse(const char *why);

/* What is wrong with the request whatever the trace, or NULL. */
Hs__ReportResult *reports_find_mistake(const Hs__ReportRequest *request);

/* `before` is as for heapsql_make_report. */
Hs__ReportResult *reports_answer(heapsql *handle, heapsql *before, const char *trace_name,
                                 const Hs__ReportRequest *request);

#endif
