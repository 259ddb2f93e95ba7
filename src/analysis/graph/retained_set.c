/* heap_graph_retained_set: what any objects retain. A sum over heap_graph_retained_object would count those
 * inside others twice. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/class_instances.h"
#include "base/sort.h"

typedef HS_ARRAY(struct hs_retained_set) set_array;

static hs_status find_retained_set(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const char *name = hs_retained_set_function.table.name;
    const struct hs_retained *retained;
    hs_u32_array objects = {0};
    hs_u32_array classes = {0};
    hs_u32_array places = {0};
    HS_TRY(hs_read_ids(call.scratch, name, &arguments[0], hs_object_count(&call.store->graph), &objects));
    HS_TRY(hs_read_ids(call.scratch, name, &arguments[1], call.store->graph.classes.count, &classes));
    HS_TRY(hs_derive(call.store, &hs_strong_retained_kind, &retained));
    HS_TRY(hs_find_instances(call, classes, &places));
    for (uint32_t i = 0; i < objects.count; i++)
        if (retained->places.at[objects.at[i]] != HS_NONE)
            HS_TRY(HS_PUSH(call.scratch, &places, retained->places.at[objects.at[i]]));
    if (objects.count)
        hs_sort_rows(places.at, places.count);
    struct hs_retained_set set = {0};
    for (uint32_t i = 0; i < places.count; i++)
        hs_add_to_set(retained, &set, places.at[i]);
    return HS_PUSH(call.kept, (set_array *)rows, set);
}

static const struct hs_column columns[] = {
    {"retained_count", HS_INTEGER(struct hs_retained_set, retained.count),
     .doc = "Objects that some one of them keeps alive, each counted once."},
    {"retained_size", HS_INTEGER(struct hs_retained_set, retained.size), .doc = "Their own bytes."},
    {"retained_native_size", HS_INTEGER(struct hs_retained_set, retained.native_size),
     .doc = "Their native bytes."},
    {"retained_soft_size", HS_INTEGER(struct hs_retained_set, soft_size),
     .doc = "The part of both that only soft references keep alive."},
    {"in_object_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "Ids of heap_graph_object, as group_concat joins them, or NULL."},
    {"in_type_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "The same for heap_graph_class. A class stands for its instances."},
};

const struct hs_table_function hs_retained_set_function = {
    {"heap_graph_retained_set",
     "One row: what several objects retain, without counting twice those inside others.",
     HS_RESULT_ROWS(struct hs_retained_set), HS_COLUMNS(columns)},
    .argument_count = 2,
    .run = find_retained_set,
};
