/* What is behind a struct hs_trace, for the two files that implement it. */
#ifndef HS_TABLES_TRACE_STATE_H
#define HS_TABLES_TRACE_STATE_H

#include "tables/store.h"

/* A part that some session is building. It lives on that session's stack. */
struct hs_claim {
    const char *name;
    struct hs_claim *next;
};

struct hs_trace {
    struct hs_env env;      /* Counts the memory of all sessions. */
    struct hs_store sealed; /* Its pool holds the rows, and this struct. */
    /* The entries of `strings`, for reading without the lock. When they move, the old ones stay. */
    const struct hs_string_entry *_Atomic string_entries;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t claim_ended;
    unsigned sessions;
    struct hs_pool pool;
    struct hs_strings strings; /* Those that parts have added. */
    struct hs_dict part_places;
    HS_ARRAY(const void *) parts;
    struct hs_claim *claims;
};

/* Adds the next string of parts, for a session. */
hs_status hs_add_part_string(void *store, struct hs_bytes text);

/* Until it is unlocked, the trace's pool reports a refusal to this session. */
static inline struct hs_trace *hs_trace_lock(const struct hs_store *store)
{
    pthread_mutex_lock(&store->trace->lock);
    store->trace->pool.env = store->pool.env;
    return store->trace;
}

static inline void hs_trace_unlock(struct hs_trace *trace)
{
    pthread_mutex_unlock(&trace->lock);
}

#endif
