/* Everything that a handle knows about its trace. Trackers fill it; once sealed, only
 * strings and the results of analyses are added. */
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

struct hs_catalog_table {
    hs_string name, kind, description;
};

struct hs_catalog_column {
    hs_string table_name, name, type, description;
    uint32_t position;
    bool is_argument;
};

/* The result of an analysis. */
struct hs_derived {
    const struct hs_derived_kind *kind;
    void *result;
};

struct hs_store {
    struct hs_pool pool;
    struct hs_strings strings;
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
    struct hs_pool derived_pool;
    HS_ARRAY(struct hs_derived) derived;
    HS_ARRAY(struct hs_catalog_table) catalog_tables;
    HS_ARRAY(struct hs_catalog_column) catalog_columns;
};

void hs_store_open(struct hs_store *store, struct hs_env *env);

/* It may be called again. */
void hs_store_close(struct hs_store *store);

/* Drops the results of all analyses, for when names change. Nothing may still point to one. */
void hs_store_forget_derived(struct hs_store *store);

static inline hs_status hs_intern(struct hs_store *store, struct hs_bytes bytes, hs_string *id)
{
    return hs_strings_add(&store->pool, &store->strings, bytes, id);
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

static inline struct hs_bytes hs_string_bytes(const struct hs_store *store, hs_string id)
{
    return hs_strings_get(&store->strings, id);
}

/* Whether a column's cells are all interned strings. The cells of other text say nothing about its order. */
static inline bool hs_is_interned(const struct hs_store *store, const struct hs_column *column)
{
    return column->type == HS_TYPE_TEXT && !column->fetch &&
           !(column->has_element_names && store->graph.values.files);
}

#endif
