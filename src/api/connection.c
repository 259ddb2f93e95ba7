/* The SQLite connection of a sealed handle, and the calls that change what it shows. */
#include "api/handle.h"

#include <ctype.h>

#include "sql/dialect/packages.h"
#include "tables/trace.h"

/* Under a memory limit, a few rows may be all that there is room for. */
enum { STEPS_BETWEEN_CANCEL_CHECKS = 10000, STEPS_BETWEEN_MEMORY_CHECKS = 32 };

static int must_stop(void *context)
{
    heapsql *h = context;
    return hs_check_cancelled(&h->env) != HS_OK || !hs_budget_check(&h->database.budget);
}

/* These pragmas set a folder or a limit for the whole process. */
static bool is_global_pragma(const char *name)
{
    return sqlite3_strlike("%_store_directory", name, 0) == 0 ||
           sqlite3_strlike("%_heap_limit", name, 0) == 0;
}

static int authorize(void *context, int action, const char *name, const char *value, const char *schema,
                     const char *trigger)
{
    (void)schema, (void)trigger;
    const heapsql *h = context;
    if (action != SQLITE_PRAGMA)
        return SQLITE_OK;
    if (h->forbids_files && is_global_pragma(name))
        return SQLITE_DENY;
    return value && hs_budget_ignores_pragma(&h->database.budget, name) ? SQLITE_IGNORE : SQLITE_OK;
}

static void forbid_files(sqlite3 *db)
{
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0); /* VACUUM INTO attaches its file too. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
}

static hs_status show_attached(heapsql *h, heapsql *other, const char *name)
{
    hs_status status = hs_database_show(&other->database, h->database.db, &other->store, name);
    other->database.owner = &h->database;
    return status;
}

hs_status hs_handle_connect(heapsql *h)
{
    if (!h->store.trace)
        HS_TRY(hs_trace_seal(&h->store));
    /* One thread at a time uses a handle, so its connection needs no lock. */
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(":memory:", &h->database.db, flags, NULL) != SQLITE_OK)
        return HS_NOMEM;
    sqlite3 *db = h->database.db;
    sqlite3_progress_handler(
        db, h->env.memory_limit ? STEPS_BETWEEN_MEMORY_CHECKS : STEPS_BETWEEN_CANCEL_CHECKS, must_stop, h);
    /* Scripts written for Perfetto put strings in double quotes. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL); /* It takes a pointer from SQL. */
    if (h->forbids_files)
        forbid_files(db);
    HS_TRY(hs_database_attach(&h->database, db, &h->store));
    HS_TRY(hs_budget_open(&h->database.budget, db, &h->env));
    if (h->forbids_files || h->env.memory_limit)
        sqlite3_set_authorizer(db, authorize, h);
    for (uint32_t i = 0; i < h->packages.count; i++) {
        const struct hs_added_package *package = &h->packages.at[i];
        HS_TRY(hs_add_sql_package(h->database.dialect, package->name, package->names, package->texts,
                                  package->count, true));
    }
    for (heapsql *other = h->next_attached; other; other = other->next_attached)
        HS_TRY(show_attached(h, other, other->attached_name));
    return HS_OK;
}

static heapsql_status outcome(heapsql *h, hs_status status)
{
    return status == HS_OK ? HEAPSQL_OK
                           : hs_handle_fail(h, (heapsql_status)status, hs_env_explain(&h->env, status));
}

const char *hs_handle_keep_text(heapsql *h, const char *text)
{
    return hs_arena_copy(&h->pool, &h->texts, hs_text(text));
}

hs_status hs_handle_copy_package(heapsql *h, struct hs_added_package *package)
{
    const char *name = hs_handle_keep_text(h, package->name);
    const char **names = hs_alloc(&h->pool, package->count, sizeof *names);
    const char **texts = hs_alloc(&h->pool, package->count, sizeof *texts);
    if (!name || !names || !texts)
        return HS_NOMEM;
    for (size_t i = 0; i < package->count; i++) {
        names[i] = hs_handle_keep_text(h, package->names[i]);
        texts[i] = hs_handle_keep_text(h, package->texts[i]);
        if (!names[i] || !texts[i])
            return HS_NOMEM;
    }
    *package = (struct hs_added_package){name, names, texts, package->count};
    return HS_OK;
}

static hs_status add_package(heapsql *h, const char *name, const char *const *names, const char *const *texts,
                             size_t count, bool replaces)
{
    struct hs_added_package copy = {name, names, texts, count};
    HS_TRY(hs_handle_copy_package(h, &copy));
    HS_TRY(HS_RESERVE(&h->pool, &h->packages, 1));
    HS_TRY(hs_add_sql_package(h->database.dialect, name, names, texts, count, replaces));
    return HS_PUSH(&h->pool, &h->packages, copy);
}

heapsql_status heapsql_add_sql_package(heapsql *h, const char *package, const char *const *names,
                                       const char *const *texts, size_t count, int replace)
{
    if (!h)
        return HEAPSQL_MISUSE;
    bool has_null = !package || (count && (!names || !texts));
    for (size_t i = 0; i < count && !has_null; i++)
        has_null = !names[i] || !texts[i];
    if (has_null)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "an argument is a null pointer");
    heapsql_status sealed = hs_handle_check_sealed(h);
    return sealed == HEAPSQL_OK ? outcome(h, add_package(h, package, names, texts, count, replace)) : sealed;
}

static heapsql_status check_idle(heapsql *h)
{
    if (!h)
        return HEAPSQL_MISUSE;
    if (h->cursors)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "close the handle's cursors first");
    heapsql_status status = hs_handle_check_sealed(h);
    if (status == HEAPSQL_OK)
        hs_handle_set_cancelled(h, false);
    return status;
}

static void disconnect(heapsql *h)
{
    hs_database_close(&h->database);
    for (heapsql *each = h; each; each = each->next_attached)
        hs_trace_restart(&each->store);
}

heapsql_status heapsql_reset(heapsql *h)
{
    heapsql_status status = check_idle(h);
    if (status != HEAPSQL_OK)
        return status;
    disconnect(h);
    return hs_handle_settle(h, hs_handle_connect(h));
}

heapsql_status hs_handle_begin_change(heapsql *h)
{
    heapsql_status status = check_idle(h);
    if (status != HEAPSQL_OK)
        return status;
    if (hs_trace_has_other_sessions(&h->store))
        return hs_handle_fail(h, HEAPSQL_MISUSE, "close the trace's other sessions first");
    disconnect(h);
    hs_trace_leave(&h->store);
    return HEAPSQL_OK;
}

heapsql_status hs_handle_end_change(heapsql *h, hs_status changed)
{
    hs_trackers_close(&h->trackers);
    if (changed != HS_OK)
        hs_doubt_saved_store(&h->store);
    heapsql_status status = hs_handle_settle(h, hs_handle_connect(h));
    return status == HEAPSQL_OK ? outcome(h, changed) : status;
}

static hs_status annotate(heapsql *h, struct hs_bytes trace)
{
    HS_TRY(hs_change_saved_store(&h->store, trace));
    return hs_perfetto_annotate(&h->trackers, trace);
}

heapsql_status heapsql_annotate(heapsql *h, const void *trace, size_t size)
{
    if (h && !trace && size)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the trace is a null pointer");
    heapsql_status status = hs_handle_begin_change(h);
    return status == HEAPSQL_OK ? hs_handle_end_change(h, annotate(h, hs_bytes_at(trace, size))) : status;
}

const char *hs_refuse_attached_name(const heapsql *attached, const char *name)
{
    size_t length = 0;
    while (isascii(name[length]) && (isalpha(name[length]) || (length && isdigit(name[length]))))
        length++;
    if (!length || name[length])
        return "the name of an attached trace is a letter, then letters and digits";
    for (const heapsql *earlier = attached; earlier; earlier = earlier->next_attached)
        if (sqlite3_stricmp(earlier->attached_name, name) == 0)
            return "a trace of that name is attached already";
    return hs_prefix_hides_table(name) ? "that name is the first word of a built-in table" : NULL;
}

static const char *refuse_attachment(heapsql *h, const char *name, const heapsql *other)
{
    if (!name || !other)
        return "an argument is a null pointer";
    if (other == h || other->state != HS_SEALED || other->cursors || other->next_attached ||
        other->attached_name)
        return "only another sealed handle, with no cursors or attachments, can be attached";
    return hs_refuse_attached_name(h->next_attached, name);
}

heapsql_status heapsql_attach(heapsql *h, const char *name, heapsql *other)
{
    heapsql_status status = check_idle(h);
    if (status != HEAPSQL_OK)
        return status;
    const char *refusal = refuse_attachment(h, name, other);
    if (refusal)
        return hs_handle_fail(h, HEAPSQL_MISUSE, refusal);
    name = hs_handle_keep_text(h, name);
    if (!name)
        return outcome(h, HS_NOMEM);
    hs_database_close(&other->database);
    if (show_attached(h, other, name) != HS_OK) { /* Half of its tables may be on the connection. */
        hs_handle_settle(h, HS_NOMEM);
        hs_handle_settle(other, HS_NOMEM);
        return HEAPSQL_NOMEM;
    }
    other->attached_name = name;
    other->next_attached = h->next_attached;
    h->next_attached = other;
    return HEAPSQL_OK;
}
