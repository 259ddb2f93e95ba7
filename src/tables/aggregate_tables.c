/* The tables of pprof profiles and collapsed stacks. Perfetto has the first two only under an internal name,
 * which its users' scripts therefore hold. */
#include "tables/schema.h"

static const struct hs_column profile_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the measure."},
    {"scope", HS_TEXT(struct hs_aggregate_profile, scope), .doc = "pprof_file or collapsed_stack_file."},
    {"name", HS_TEXT(struct hs_aggregate_profile, name), .doc = "A name to show, such as `pprof cpu`."},
    {"sample_type_type", HS_TEXT(struct hs_aggregate_profile, type),
     .doc = "What is measured, such as inuse_space or cpu."},
    {"sample_type_unit", HS_TEXT(struct hs_aggregate_profile, unit),
     .doc = "Its unit, such as bytes, nanoseconds or count."},
};

const struct hs_table hs_aggregate_profile_table = {
    "aggregate_profile",
    "The measures of a pprof profile, a text heap profile or a file of collapsed stacks.",
    HS_STORE_ROWS(aggregates.profiles),
    HS_COLUMNS(profile_columns),
};

const struct hs_table hs_intrinsic_profile_table = {
    "__intrinsic_aggregate_profile", NULL, HS_STORE_ROWS(aggregates.profiles), HS_COLUMNS(profile_columns)};

static const struct hs_column sample_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"aggregate_profile_id", HS_INTEGER(struct hs_aggregate_sample, profile),
     .refers_to = &hs_aggregate_profile_table, .doc = "The aggregate_profile that says what the value is."},
    {"callsite_id", HS_INTEGER(struct hs_aggregate_sample, callsite), .refers_to = &hs_callsite_table,
     .doc = "Its stack_profile_callsite."},
    {"value", HS_REAL(struct hs_aggregate_sample, value),
     .doc = "The amount; a delta profile's may be negative."},
};

const struct hs_table hs_aggregate_sample_table = {
    "aggregate_sample",
    "One row for each sample and measure of such a file. Equal stacks are not summed.",
    HS_STORE_ROWS(aggregates.samples),
    HS_COLUMNS(sample_columns),
};

const struct hs_table hs_intrinsic_sample_table = {
    "__intrinsic_aggregate_sample", NULL, HS_STORE_ROWS(aggregates.samples), HS_COLUMNS(sample_columns)};

static const struct hs_column label_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"aggregate_sample_id", HS_INTEGER(struct hs_sample_label, sample), .sorted = true,
     .refers_to = &hs_aggregate_sample_table, .doc = "The aggregate_sample that has the label."},
    {"key", HS_TEXT(struct hs_sample_label, key), .doc = "The label's name."},
    {"str_value", HS_TEXT(struct hs_sample_label, text), .doc = "Its value, if that is text."},
    {"int_value", HS_INTEGER(struct hs_sample_label, number), .doc = "Its value, if that is a number."},
    {"unit", HS_TEXT(struct hs_sample_label, unit), .doc = "The number's unit, if the profile gives one."},
};

const struct hs_table hs_sample_label_table = {
    "aggregate_sample_label",
    "The labels of pprof samples, repeated for each measure of a sample.",
    HS_STORE_ROWS(aggregates.labels),
    HS_COLUMNS(label_columns),
};
