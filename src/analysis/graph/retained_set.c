/* heap_graph_retained_set: what any objects retain. A sum over heap_graph_retained_object would count those
 * inside others twice. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/class_instances.h"

typedef HS_ARRAY(struct hs_retained_set) set_array;

/* Ids from `end` on name nothing, and are left out. */
static hs_status read_ids(struct hs_pool *pool, const struct hs_argument *list, uint32_t end,
                          hs_u32_array *ids)
{
    if (list->type == HS_ARGUMENT_NULL)
        return HS_OK;
    if (list->integer.present)
        return (uint64_t)list->integer.value < end ? HS_PUSH(pool, ids, (uint32_t)list->integer.value)
                                                   : HS_OK;
    for (size_t at = 0; at <= list->text.size; at++) {
        size_t start = at;
        uint64_t id = 0;
        for (; at < list->text.size && list->text.data[at] >= '0' && list->text.data[at] <= '9'; at++)
            id = HS_MIN(id * 10 + (list->text.data[at] - '0'), end);
        if (at == start || (at < list->text.size && list->text.data[at] != ','))
            return hs_fail(pool->env, HS_SQL, "heap_graph_retained_set() takes ids joined by commas");
        if (id < end)
            HS_TRY(HS_PUSH(pool, ids, (uint32_t)id));
    }
    return HS_OK;
}

static hs_status find_retained_set(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const struct hs_class_instances *instances;
    hs_u32_array objects = {0};
    hs_u32_array classes = {0};
    hs_u32_array places = {0};
    HS_TRY(read_ids(call.scratch, &arguments[0], hs_object_count(&call.store->graph), &objects));
    HS_TRY(read_ids(call.scratch, &arguments[1], call.store->graph.classes.count, &classes));
    HS_TRY(hs_derive(call.store, &hs_class_instances_kind, &instances));
    for (uint32_t i = 0; i < objects.count; i++)
        if (instances->retained->places.at[objects.at[i]] != HS_NONE)
            HS_TRY(HS_PUSH(call.scratch, &places, instances->retained->places.at[objects.at[i]]));
    struct hs_bits added = {0};
    for (uint32_t i = 0; i < classes.count; i++) {
        if (!hs_bits_has(&added, classes.at[i]))
            HS_TRY(hs_append_instances(call.scratch, instances, classes.at[i], &places));
        HS_TRY(hs_bits_add(call.scratch, &added, classes.at[i]));
    }
    HS_TRY(hs_sort_outer_first(call.scratch, instances, &places));
    struct hs_retained_set set = {0};
    for (uint32_t i = 0; i < places.count; i++)
        hs_add_to_set(instances, &set, places.at[i]);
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
