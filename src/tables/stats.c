#include "tables/stats.h"

#include <stdarg.h>
#include <stdio.h>

#include "tables/store.h"

enum {
    GLOBAL = 1,   /* One value for all machines and files. */
    ANALYSIS = 2, /* Found by the import, not reported by the recorder. */
    INDEXED = 4,
};

enum { WARNINGS_PER_STAT = 20 };

static const struct {
    const char *name, *severity;
    unsigned traits;
    const char *description;
} declarations[] = {
#define HS_STAT(constant, ...) {__VA_ARGS__},
#include "tables/stat_list.inc"
#undef HS_STAT
};

static hs_status add_row(struct hs_store *store, enum hs_stat stat, struct hs_cell index)
{
    const struct hs_stat_scope *scope = &store->stats.scopes.at[store->stats.scope];
    unsigned traits = declarations[stat].traits;
    struct hs_stat_row row = {
        .key = stat,
        .index = index,
        .machine = traits & GLOBAL ? HS_NONE : scope->machine,
        .file = traits & GLOBAL ? HS_NONE : scope->file,
    };
    HS_TRY(hs_intern_text(store, declarations[stat].name, &row.name));
    HS_TRY(hs_intern_text(store, declarations[stat].severity, &row.severity));
    HS_TRY(hs_intern_text(store, traits & ANALYSIS ? "analysis" : "trace", &row.source));
    HS_TRY(hs_intern_text(store, declarations[stat].description, &row.description));
    return HS_PUSH(&store->pool, &store->stats.rows, row);
}

hs_status hs_stats_open_scope(struct hs_store *store, uint32_t machine, uint32_t file)
{
    struct hs_stats *stats = &store->stats;
    HS_TRY(HS_PUSH(&store->pool, &stats->scopes, (struct hs_stat_scope){.machine = machine, .file = file}));
    stats->scope = stats->scopes.count - 1;
    uint32_t *plain_rows = HS_LAST(&stats->scopes).plain_rows;
    for (enum hs_stat stat = 0; stat < HS_STAT_COUNT; stat++) {
        if (declarations[stat].traits & INDEXED)
            continue;
        if (declarations[stat].traits & GLOBAL && stats->scope > 0) {
            plain_rows[stat] = stats->scopes.at[0].plain_rows[stat];
        } else {
            plain_rows[stat] = stats->rows.count;
            HS_TRY(add_row(store, stat, HS_NULL));
        }
    }
    return HS_OK;
}

int64_t *hs_stat(struct hs_store *store, enum hs_stat stat)
{
    struct hs_stats *stats = &store->stats;
    return &stats->rows.at[stats->scopes.at[stats->scope].plain_rows[stat]].value;
}

static hs_status indexed_value(struct hs_store *store, enum hs_stat stat, int64_t index, int64_t **value)
{
    struct hs_stats *stats = &store->stats;
    uint32_t scope = declarations[stat].traits & GLOBAL ? 0 : stats->scope;
    uint32_t *row;
    HS_TRY(hs_dict_slot(&store->pool, &stats->indexed_rows, HS_KEY(stat, scope, (uint64_t)index), &row));
    if (*row == HS_NONE) {
        HS_TRY(add_row(store, stat, hs_integer(index)));
        *row = stats->rows.count - 1;
    }
    *value = &stats->rows.at[*row].value;
    return HS_OK;
}

hs_status hs_stat_add_at(struct hs_store *store, enum hs_stat stat, int64_t index, int64_t amount)
{
    int64_t *value;
    HS_TRY(indexed_value(store, stat, index, &value));
    *value = hs_wrapping_add(*value, amount);
    return HS_OK;
}

hs_status hs_stat_set_at(struct hs_store *store, enum hs_stat stat, int64_t index, int64_t value)
{
    int64_t *stored;
    HS_TRY(indexed_value(store, stat, index, &stored));
    *stored = value;
    return HS_OK;
}

hs_status hs_warn(struct hs_store *store, enum hs_stat stat, struct hs_cell byte_offset, const char *format,
                  ...)
{
    if (store->stats.warning_counts[stat] == WARNINGS_PER_STAT)
        return HS_OK;
    store->stats.warning_counts[stat]++;

    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct hs_warning warning = {.byte_offset = byte_offset};
    HS_TRY(hs_intern_text(store, declarations[stat].name, &warning.stat_name));
    HS_TRY(hs_intern_text(store, message, &warning.message));
    return HS_PUSH(&store->pool, &store->stats.warnings, warning);
}
