/* The one answer to whether a trace is damaged, and how. */
#include "analysis/analysis_tables.h"
#include "base/map.h"

struct row {
    struct hs_stat_row stat;
    hs_string message;
};

struct damage {
    HS_ARRAY(struct row) rows;
};

static bool is_damage(const struct hs_store *store, const struct hs_stat_row *stat)
{
    struct hs_bytes severity = hs_string_bytes(store, stat->severity);
    return stat->value > 0 &&
           (hs_equal(severity, hs_text("error")) || hs_equal(severity, hs_text("data_loss")));
}

static hs_status list_damage(struct hs_derivation derivation, void *result)
{
    struct damage *damage = result;
    const struct hs_stats *stats = &derivation.store->stats;
    struct hs_map first_warnings = {0};
    for (uint32_t i = stats->warnings.count; i-- > 0;)
        HS_TRY(hs_map_put(derivation.scratch, &first_warnings, stats->warnings.at[i].stat_name, i));
    for (uint32_t i = 0; i < stats->rows.count; i++) {
        if (!is_damage(derivation.store, &stats->rows.at[i]))
            continue;
        uint32_t warning = hs_map_get(&first_warnings, stats->rows.at[i].name);
        struct row row = {stats->rows.at[i], warning == HS_NONE ? 0 : stats->warnings.at[warning].message};
        HS_TRY(HS_PUSH(derivation.kept, &damage->rows, row));
    }
    return HS_OK;
}

static const struct hs_derived_kind kind = {sizeof(struct damage), list_damage, "damage"};

static const struct hs_column columns[] = {
    {"name", HS_TEXT(struct row, stat.name), .doc = "The statistic."},
    {"idx", HS_INTEGER(struct row, stat.index),
     .doc = "The pid, buffer or other part that it is about; NULL for a plain count."},
    {"severity", HS_TEXT(struct row, stat.severity), .doc = "data_loss or error."},
    {"source", HS_TEXT(struct row, stat.source), .doc = "As in stats: trace or analysis."},
    {"value", HS_INTEGER(struct row, stat.value), .doc = "Above 0."},
    {"description", HS_TEXT(struct row, stat.description), .doc = "What the statistic means."},
    {"message", HS_TEXT(struct row, message), .doc = "Its first trace_warning; NULL if it has none."},
};

const struct hs_table hs_damage_table = {
    "trace_damage",
    "The rows of stats that count errors or data losses. If there are any, answers may be incomplete.",
    HS_ROWS(struct damage, rows),
    HS_COLUMNS(columns),
    .derived = &kind,
    .sized_like = &hs_warning_table,
};
