/* More handles on the trace of a sealed one. */
#include "api/handle.h"
#include "tables/trace.h"

/* It has no connection yet. NULL if there is no memory. */
static heapsql *open_on_trace(const heapsql *h)
{
    struct heapsql_options options = {.size = sizeof options,
                                      .memory_limit = h->env.memory_limit,
                                      .forbid_files = h->forbids_files,
                                      .threads = h->env.thread_count};
    heapsql *session;
    if (heapsql_open(&options, &session) != HEAPSQL_OK)
        return NULL;
    hs_handle_end_load(session);
    hs_trace_join(&session->store, h->store.trace);
    session->input.packing = h->input.packing;
    session->state = HS_SEALED;
    return session;
}

/* The list of an attached handle has its owner's other attachments. */
static heapsql *first_attached(const heapsql *h)
{
    return h->attached_name ? NULL : h->next_attached;
}

heapsql *hs_handle_find_attached(const heapsql *h, const char *name)
{
    heapsql *other = first_attached(h);
    while (other && sqlite3_stricmp(other->attached_name, name) != 0)
        other = other->next_attached;
    return other;
}

static hs_status copy_additions(heapsql *session, const heapsql *h)
{
    for (uint32_t i = 0; i < h->packages.count; i++) {
        struct hs_added_package copy = h->packages.at[i];
        HS_TRY(hs_handle_copy_package(session, &copy));
        HS_TRY(HS_PUSH(&session->pool, &session->packages, copy));
    }
    heapsql *last = session;
    for (const heapsql *other = first_attached(h); other; other = other->next_attached) {
        last->next_attached = open_on_trace(other);
        last = last->next_attached;
        if (!last || !(last->attached_name = hs_handle_keep_text(last, other->attached_name)))
            return HS_NOMEM;
    }
    return HS_OK;
}

/* Which of the handles ran short, if any did. */
static const char *explain(heapsql *session, hs_status status, heapsql *caller)
{
    heapsql *cause = session;
    while (cause && atomic_load(&cause->env.shortage) == HS_SHORT_OF_MEMORY)
        cause = cause->next_attached;
    if (!cause)
        return hs_env_explain(&caller->env, status);
    hs_fail(&caller->env, status, "%s", hs_env_explain(&cause->env, status));
    return caller->env.message;
}

static heapsql_status open_session(const heapsql *h, heapsql *caller, bool is_private, heapsql **out)
{
    heapsql *session = open_on_trace(h);
    hs_status status = !session ? HS_NOMEM : is_private ? HS_OK : copy_additions(session, h);
    if (status == HS_OK)
        status = hs_handle_connect(session);
    if (status != HS_OK) {
        hs_handle_fail(caller, (heapsql_status)status, explain(session, status, caller));
        heapsql_close(session);
        return (heapsql_status)status;
    }
    if (is_private) {
        session->env.caller = &caller->env;
        session->env.progress = caller->env.progress;
        session->env.progress_context = caller->env.progress_context;
    }
    *out = session;
    return HEAPSQL_OK;
}

heapsql_status heapsql_open_session(heapsql *h, heapsql **out)
{
    if (out)
        *out = NULL;
    if (!h || !out)
        return h ? hs_handle_fail(h, HEAPSQL_MISUSE, "an argument is a null pointer") : HEAPSQL_MISUSE;
    if (!sqlite3_threadsafe())
        return hs_handle_fail(h, HEAPSQL_MISUSE, "sessions need an SQLite that is built for threads");
    heapsql_status status = hs_handle_check_sealed(h);
    return status == HEAPSQL_OK ? open_session(h, h, false, out) : status;
}

heapsql_status hs_handle_open_private(const heapsql *trace, heapsql *caller, heapsql **out)
{
    *out = NULL;
    return trace->state == HS_SEALED
               ? open_session(trace, caller, true, out)
               : hs_handle_fail(caller, HEAPSQL_MISUSE, "a trace is not sealed, or its load has failed");
}
