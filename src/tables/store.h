/* Everything that a handle knows about its trace. Trackers fill it. Once it is sealed its rows never
 * change, and each session reads them through a copy of this struct (trace.h). */
#ifndef HS_TABLES_STORE_H
#define HS_TABLES_STORE_H

#include "base/buffer.h"
#include "tables/aggregate.h"
#include "tables/graph.h"
#include "tables/profile.h"
#include "tables/stats.h"
#include "tables/system.h"

struct hs_metadata {
    hs_string name, key_type, text;
    uint32_t machine, file;
    struct hs_cell number;
};

struct hs_bounds {
    int64_t start_ts, end_ts;
};

/* What another clock showed at trace times, in their order. */
struct hs_clock_reading {
    int64_t ts, value;
};

typedef HS_ARRAY(struct hs_clock_reading) hs_clock_readings;

/* The result of an analysis. */
struct hs_derived {
    const struct hs_derived_kind *kind;
    const void *result;
};

struct hs_store {
    struct hs_pool pool;
    struct hs_strings strings; /* Those of the rows. */
    struct hs_system system;
    struct hs_stacks stacks;
    struct hs_heap_profiles heap_profiles;
    struct hs_cpu_profiles cpu_profiles;
    struct hs_aggregates aggregates;
    struct hs_graph graph;
    struct hs_stats stats;
    HS_ARRAY(struct hs_metadata) metadata;
    HS_ARRAY(struct hs_bounds) bounds;
    hs_clock_readings realtime, monotonic;
    struct hs_saved_index
        *saved; /* NULL without one. An array above must be listed in cache/store_image.c. */

    /* The rest is a session's own, as is `pool` from the seal on. */
    struct hs_trace *trace;   /* NULL until then. */
    struct hs_store *session; /* Itself, unless it is lent for building a part. */
    struct hs_strings own_strings;
    struct hs_dump_files own_files;
    HS_ARRAY(struct hs_derived) derived;
};

void hs_store_open(struct hs_store *store, struct hs_env *env);

/* It may be called again. */
void hs_store_close(struct hs_store *store);

/* The two calls below, once the store is sealed (later_strings.c). */
hs_status hs_intern_later(struct hs_store *store, struct hs_bytes bytes, hs_string *id);
struct hs_bytes hs_later_string_bytes(const struct hs_store *store, hs_string id);

static inline struct hs_bytes hs_string_bytes(const struct hs_store *store, hs_string id)
{
    return HS_LIKELY(id <= store->strings.entries.count) ? hs_strings_get(&store->strings, id)
                                                         : hs_later_string_bytes(store, id);
}

/* In a session, a new text gets an id that only the session can read, and that need not be the one which a
 * part of the trace gives it afterwards. */
static inline hs_status hs_intern(struct hs_store *store, struct hs_bytes bytes, hs_string *id)
{
    return store->trace ? hs_intern_later(store, bytes, id)
                        : hs_strings_add(&store->pool, &store->strings, bytes, id);
}

static inline hs_status hs_intern_text(struct hs_store *store, const char *text, hs_string *id)
{
    return hs_intern(store, hs_text(text), id);
}

static inline hs_status hs_intern_buffer(struct hs_store *store, const struct hs_buffer *buffer,
                                         hs_string *id)
{
    HS_TRY(buffer->status);
    return hs_intern(store, hs_buffer_bytes(buffer), id);
}

/* The id that the rows and the finished parts have for a text, or 0. */
hs_string hs_find_string(const struct hs_store *store, struct hs_bytes bytes);

/* The id that hs_intern would give a session without adding one, or 0. */
hs_string hs_find_session_string(const struct hs_store *store, struct hs_bytes bytes);

/* Whether a column's cells are all interned strings. The cells of other text say nothing about its order. */
static inline bool hs_is_interned(const struct hs_store *store, const struct hs_column *column)
{
    return column->type == HS_TYPE_TEXT && !column->fetch &&
           !(column->has_element_names && store->graph.values.files);
}

#endif
