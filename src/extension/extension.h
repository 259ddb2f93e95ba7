/* The traces on one connection of the host. They stay until it closes, because any of its prepared
 * statements may refer to them. */
#ifndef HS_EXTENSION_EXTENSION_H
#define HS_EXTENSION_EXTENSION_H

#include "extension/host_sqlite.h"

#include "api/handle.h"

struct hs_loaded_traces {
    heapsql *trace;
    heapsql *named; /* A list, through next_attached. They are attached to `trace` once there is one. */
};

/* heapsql_load(trace [, name [, options]]), heapsql_exec(sql) and heapsql_report(command [, options [,
 * form]]). Their user data is the connection's traces. */
void hs_call_load(sqlite3_context *context, int count, sqlite3_value **arguments);
void hs_call_exec(sqlite3_context *context, int count, sqlite3_value **arguments);
void hs_call_report(sqlite3_context *context, int count, sqlite3_value **arguments);

/* NULL, having failed the call with `refusal`, unless the value is text without a NUL. */
const char *hs_text_argument(sqlite3_context *context, sqlite3_value *value, const char *refusal);

/* Fails the call with a message made by sqlite3_mprintf, unless `status` has a code of SQLite's own. */
void hs_fail_call(sqlite3_context *context, heapsql_status status, const char *format, ...) HS_PRINTF(3, 4);

#endif
