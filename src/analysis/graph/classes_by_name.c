/* Adds up the rows of heap_graph_retained_class by name, for which SQLite would sort them all. */
#include "analysis/analysis_tables.h"
#include "base/map.h"

struct named_sums {
    int64_t size, count, retained_size;
    hs_string name;
};

static struct hs_reader reader_of(const void *classes, const char *name)
{
    unsigned column = 0;
    while (strcmp(hs_retained_class_table.columns[column].name, name) != 0)
        column++;
    return hs_reader_open(&hs_retained_class_table, column, classes);
}

static void add_saturating(int64_t *sum, const struct hs_reader *reader, uint32_t row)
{
    int64_t amount = hs_read(reader, row).value;
    if (__builtin_add_overflow(*sum, amount, sum))
        *sum = amount < 0 ? INT64_MIN : INT64_MAX;
}

static hs_status sum_by_name(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { UPID, TS, WITH_GARBAGE };
    HS_ARRAY(struct named_sums) *all = rows;
    const void *classes;
    if (!arguments[UPID].integer.present || !arguments[TS].integer.present)
        return HS_OK;
    HS_TRY(hs_derive(call.store, hs_retained_class_table.derived, &classes));
    bool with_garbage = arguments[WITH_GARBAGE].integer.value;
    struct hs_reader upids = reader_of(classes, "upid");
    struct hs_reader times = reader_of(classes, "graph_sample_ts");
    struct hs_reader names = reader_of(classes, "class_name");
    struct hs_reader counts = reader_of(classes, with_garbage ? "object_count" : "reachable_count");
    struct hs_reader sizes = reader_of(classes, with_garbage ? "self_size" : "reachable_size");
    struct hs_reader native_sizes =
        reader_of(classes, with_garbage ? "native_size" : "reachable_native_size");
    struct hs_reader retained_sizes = reader_of(classes, "name_retained_size");
    struct hs_map places = {0};
    for (uint32_t row = 0; row < hs_row_count(&hs_retained_class_table, classes); row++) {
        if (hs_read(&upids, row).value != arguments[UPID].integer.value ||
            hs_read(&times, row).value != arguments[TS].integer.value)
            continue;
        hs_string name = (hs_string)hs_read(&names, row).value;
        uint32_t place = hs_map_get(&places, name);
        if (place == HS_NONE) {
            place = all->count;
            HS_TRY(hs_map_put(call.scratch, &places, name, place));
            HS_TRY(HS_PUSH(call.kept, all, (struct named_sums){.name = name}));
        }
        add_saturating(&all->at[place].count, &counts, row);
        add_saturating(&all->at[place].size, &sizes, row);
        add_saturating(&all->at[place].size, &native_sizes, row);
        add_saturating(&all->at[place].retained_size, &retained_sizes, row);
    }
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"name", HS_TEXT(struct named_sums, name)},
    {"size", HS_INTEGER(struct named_sums, size)},
    {"count", HS_INTEGER(struct named_sums, count)},
    {"retained_size", HS_INTEGER(struct named_sums, retained_size)},
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_with_garbage", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
};

const struct hs_table_function hs_classes_by_name_function = {
    {"__heapsql_classes_by_name", NULL, HS_RESULT_ROWS(struct named_sums), HS_COLUMNS(columns)},
    .argument_count = 3,
    .run = sum_by_name,
};
