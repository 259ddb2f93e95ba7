/* The tables about the trace itself. */
#include "tables/schema.h"

static const struct hs_column stats_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"name", HS_TEXT(struct hs_stat_row, name), .doc = "What is counted."},
    {"key", HS_INTEGER(struct hs_stat_row, key),
     .doc = "A number for the name. It may differ between releases."},
    {"idx", HS_INTEGER(struct hs_stat_row, index),
     .doc = "The pid, buffer or other part counted, as the description says; NULL for a plain count."},
    {"severity", HS_TEXT(struct hs_stat_row, severity), .doc = "info, notice, data_loss or error."},
    {"source", HS_TEXT(struct hs_stat_row, source), .doc = "trace, or analysis if the import worked it out."},
    {"value", HS_INTEGER(struct hs_stat_row, value), .doc = "The count or value."},
    {"description", HS_TEXT(struct hs_stat_row, description), .doc = "What it means."},
    {"machine_id", HS_ROW_OR_NULL(struct hs_stat_row, machine), .doc = "The machine; NULL if it covers all."},
    {"trace_id", HS_ROW_OR_NULL(struct hs_stat_row, file),
     .doc = "The input file, counting from 0 with compressed wrappers; NULL if it covers all."},
};

const struct hs_table hs_stats_table = {
    "stats",
    "Counts from recording and import. A positive error or data_loss means that answers may be incomplete.",
    HS_STORE_ROWS(stats.rows),
    HS_COLUMNS(stats_columns),
};

static const struct hs_column warning_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the warning."},
    {"stat_name", HS_TEXT(struct hs_warning, stat_name), .doc = "The row of stats that counts it."},
    {"byte_offset", HS_INTEGER(struct hs_warning, byte_offset),
     .doc = "Where the record starts in the input, after any whole-file decompression; NULL if nowhere."},
    {"message", HS_TEXT(struct hs_warning, message), .doc = "What is wrong."},
};

const struct hs_table hs_warning_table = {
    "trace_warning",
    "Where the input is cut or damaged: the first 20 places of each kind.",
    HS_STORE_ROWS(stats.warnings),
    HS_COLUMNS(warning_columns),
};

static const struct hs_column metadata_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"name", HS_TEXT(struct hs_metadata, name), .doc = "Such as trace_uuid or android_build_fingerprint."},
    {"key_type", HS_TEXT(struct hs_metadata, key_type), .doc = "single, or multi if the name can repeat."},
    {"int_value", HS_INTEGER(struct hs_metadata, number), .doc = "The value, if it is a number."},
    {"str_value", HS_TEXT(struct hs_metadata, text), .doc = "The value, if it is text."},
    {"machine_id", HS_ROW_OR_NULL(struct hs_metadata, machine), .doc = "The machine, if it is about one."},
    {"trace_id", HS_ROW_OR_NULL(struct hs_metadata, file), .doc = "The input file, if it is about one."},
};

const struct hs_table hs_metadata_table = {
    "metadata",
    "Facts about the recording and the device.",
    HS_STORE_ROWS(metadata),
    HS_COLUMNS(metadata_columns),
};

static const struct hs_column bounds_columns[] = {
    {"start_ts", HS_INTEGER(struct hs_bounds, start_ts), .doc = "The earliest time; 0 without data."},
    {"end_ts", HS_INTEGER(struct hs_bounds, end_ts),
     .doc = "The latest time, plus 1 if that equals start_ts."},
};

const struct hs_table hs_bounds_table = {
    "trace_bounds",
    "One row: the span of the dumps, allocations, counters, memory maps and CPU samples.",
    HS_STORE_ROWS(bounds),
    HS_COLUMNS(bounds_columns),
};
