/* Lets sqlite3_interrupt on the host's connection stop work that does not run on it. */
#ifndef HS_EXTENSION_INTERRUPT_H
#define HS_EXTENSION_INTERRUPT_H

#include "extension/extension.h"

/* Before 3.41, only a statement can tell that sqlite3_interrupt was called. */
struct hs_watch {
    heapsql *handle;
    sqlite3_stmt *probe;
};

/* False if the host is interrupted already. Either way the watch is to be ended. */
bool hs_begin_watch(struct hs_watch *watch, sqlite3 *host, heapsql *handle);
void hs_end_watch(struct hs_watch *watch);

/* Only on the thread that the host called on. */
void hs_cancel_if_interrupted(const struct hs_watch *watch);

typedef heapsql_status hs_watched_call(heapsql *handle, void *data);

/* For a call that reports no progress: makes it on another thread, while this one watches. So it must not use
 * the host's connection. If SQLite is set up for one thread, the call is made here and runs to its end. */
heapsql_status hs_call_watched(sqlite3 *host, heapsql *handle, hs_watched_call *call, void *data);

#endif
