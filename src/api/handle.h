/* What is behind the handle of include/heapsql.h. */
#ifndef HS_API_HANDLE_H
#define HS_API_HANDLE_H

#include "heapsql.h"
#include "importers/input.h"
#include "sql/database.h"
#include "tables/cache/saved_index.h"

/* A copy of what heapsql_add_sql_package was given, to add again after a reset. */
struct hs_added_package {
    const char *name;
    const char *const *names, *const *texts;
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
    bool has_progress_after_load;
    heapsql_cursor *cursors;
    bool forbids_files;
    struct hs_cache_options cache;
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

/* Seals the store unless that is done, and opens the SQLite connection over it. */
hs_status hs_handle_connect(heapsql *h);

/* Between these, h->trackers may add names to the store of a sealed handle, and nothing can be queried or
 * derived. The first resets the handle, and refuses one that has cursors or other sessions. If it succeeds,
 * the second must follow: it takes how the change went, and gives that back with its message. The
 * change starts with hs_change_saved_store. */
heapsql_status hs_handle_begin_change(heapsql *h);
heapsql_status hs_handle_end_change(heapsql *h, hs_status changed);

/* A value of the cursor's row, as SQLite has it. */
sqlite3_value *hs_cursor_value(const heapsql_cursor *cursor, int column);

/* Why the tables of a trace cannot have the prefix `name` beside the list `attached`, or NULL. */
const char *hs_refuse_attached_name(const heapsql *attached, const char *name);

/* The attached trace of this name, in any case, or NULL. */
heapsql *hs_handle_find_attached(const heapsql *h, const char *name);

/* A session for work that a public call does for `caller`, without packages or attachments. `trace` may be
 * `caller`, another handle, or one that is attached or hosted. heapsql_cancel(caller) fails all of the
 * session's queries until the next hs_handle_begin_work(caller). A failure's message goes to `caller`. */
heapsql_status hs_handle_open_private(const heapsql *trace, heapsql *caller, heapsql **out);

/* Starts afresh after a cancel, as heapsql_query does: clears the flag, and fails the cursors that it hit. */
void hs_handle_begin_work(heapsql *h);

/* Copies that last until the handle is closed. The first gives NULL if there is no memory. */
const char *hs_handle_keep_text(heapsql *h, const char *text);
hs_status hs_handle_copy_package(heapsql *h, struct hs_added_package *package);

/* Sets the cancel flag of the handle and of those attached to it, and returns what it was. */
bool hs_handle_set_cancelled(heapsql *h, bool is_cancelled);

#endif
