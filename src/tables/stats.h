/* What went wrong or was noticed during a load: counters in `stats`, and places in `trace_warning`. */
#ifndef HS_TABLES_STATS_H
#define HS_TABLES_STATS_H

#include "base/dict.h"
#include "tables/table.h"

enum hs_stat {
#define HS_STAT(constant, ...) HS_STAT_##constant,
#include "tables/stat_list.inc"
#undef HS_STAT
    HS_STAT_COUNT
};

struct hs_stat_row {
    int64_t value;
    struct hs_cell index;
    uint32_t key, machine, file;
    hs_string name, severity, source, description;
};

struct hs_warning {
    hs_string stat_name, message;
    struct hs_cell byte_offset;
};

/* One machine's part of one input file. */
struct hs_stat_scope {
    uint32_t machine, file;
    uint32_t plain_rows[HS_STAT_COUNT];
};

struct hs_stats {
    HS_ARRAY(struct hs_stat_row) rows;
    HS_ARRAY(struct hs_stat_scope) scopes;
    uint32_t scope; /* The one that is being counted in. */
    struct hs_dict indexed_rows;
    HS_ARRAY(struct hs_warning) warnings;
    uint8_t warning_counts[HS_STAT_COUNT];
};

struct hs_store;

/* Adds a scope with a row for each plain statistic, and makes it the current one. */
hs_status hs_stats_open_scope(struct hs_store *store, uint32_t machine, uint32_t file);

/* The value of a plain statistic. Valid until a scope is opened or an indexed statistic is touched. */
int64_t *hs_stat(struct hs_store *store, enum hs_stat stat);

static inline void hs_count(struct hs_store *store, enum hs_stat stat)
{
    ++*hs_stat(store, stat);
}

/* An indexed statistic has a row once it is touched, even by 0. */
hs_status hs_stat_add_at(struct hs_store *store, enum hs_stat stat, int64_t index, int64_t amount);
hs_status hs_stat_set_at(struct hs_store *store, enum hs_stat stat, int64_t index, int64_t value);

/* Adds a row to trace_warning, unless there are already many for this statistic. It counts nothing. */
hs_status hs_warn(struct hs_store *store, enum hs_stat stat, struct hs_cell byte_offset, const char *format,
                  ...) HS_PRINTF(4, 5);

#endif
