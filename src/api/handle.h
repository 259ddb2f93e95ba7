/* What is behind the handle of include/heapsql.h. */
#ifndef HS_API_HANDLE_H
#define HS_API_HANDLE_H

#include "heapsql.h"
#include "importers/input.h"
#include "sql/database.h"

/* A copy of what heapsql_add_sql_package was given, to add again after a reset. */
struct hs_added_package {
    const char *name;
    const char **names, **texts;
    size_t count;
};

struct heapsql {
    struct hs_env env;
    struct hs_store store;
    struct hs_trackers trackers;
    struct hs_input input;
    struct hs_database database;
    enum {
        HS_EMPTY,
        HS_FED,
        HS_LOADED,
        HS_SEALED,
        HS_FAILED
    } state; /* The first three are of the current file. */
    heapsql_status load_failure;
    char load_message[sizeof((struct hs_env *)0)->message];

    heapsql_progress_fn *progress;
    void *progress_context;
    heapsql_cursor *cursors;
    bool forbids_files;
    HS_ARRAY(struct hs_added_package) packages;
    heapsql *_Atomic next_attached; /* The owner heads the list. */
    const char *attached_name;

    /* Cursors and messages are outside the memory limit, so that running into it can still be told. */
    struct hs_env unlimited;
    struct hs_pool pool;
    struct hs_arena texts;
    struct hs_buffer long_message;
    const char *message;
};

/* Sets the message to text that outlives the call, and returns `status`. */
heapsql_status hs_handle_fail(heapsql *h, heapsql_status status, const char *message);

/* HEAPSQL_OK if the handle can answer queries. */
heapsql_status hs_handle_check_sealed(heapsql *h);

/* Passes HS_OK on. Any other status fails the handle for good, and gives its memory back at once. */
heapsql_status hs_handle_settle(heapsql *h, hs_status status);

/* Frees what only loading needs. It may be called again. */
void hs_handle_end_load(heapsql *h);

/* Opens the SQLite connection over the sealed store. */
hs_status hs_handle_connect(heapsql *h);

/* Between these, h->trackers may add names to the store of a sealed handle, and nothing can be queried or
 * derived. The first resets the handle, and refuses one that has cursors or other sessions. If it succeeds,
 * the second must follow: it takes how the change went, and gives that back with its message. */
heapsql_status hs_handle_begin_change(heapsql *h);
heapsql_status hs_handle_end_change(heapsql *h, hs_status changed);

/* A value of the cursor's row, as SQLite has it. */
sqlite3_value *hs_cursor_value(const heapsql_cursor *cursor, int column);

/* Why the tables of `other` cannot have the prefix `name` beside the list `attached`, or NULL. */
const char *hs_refuse_attached_name(const heapsql *attached, const char *name, const heapsql *other);

/* Sets the cancel flag of the handle and of those attached to it, and returns what it was. */
bool hs_handle_set_cancelled(heapsql *h, bool is_cancelled);

#endif
