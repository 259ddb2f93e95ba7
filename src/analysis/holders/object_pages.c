/* Pages of objects by what they retain: the instances of a class, and the children in the dominator tree. */
#include "analysis/analysis_tables.h"
#include "analysis/holders/children.h"
#include "base/sort.h"

struct row {
    uint32_t position, object, total;
};

typedef HS_ARRAY(struct row) row_array;

/* Turns places into their objects, with those that retain most first. */
static hs_status rank_places(struct hs_pool *scratch, const struct hs_retained *retained, uint32_t *places,
                             uint32_t count)
{
    uint64_t *keys;
    HS_ALLOC_OR_RETURN(scratch, keys, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = ~hs_signed_key(hs_total_size(hs_retained_at(retained, places[i])));
        places[i] = retained->tree.nodes[places[i]];
    }
    HS_TRY(hs_sort_by_key(scratch->env, keys, places, count));
    hs_free(scratch, keys);
    return hs_check_cancelled(scratch->env);
}

/* `arguments` are the first position and the count. */
static hs_status add_page(struct hs_pool *pool, const uint32_t *objects, uint32_t total,
                          const struct hs_argument *arguments, row_array *rows)
{
    const struct hs_cell first = arguments[0].integer;
    const uint64_t most = hs_limit_of(&arguments[1]);
    for (int64_t at = first.present ? HS_MAX(first.value, 0) : 0; at < total && rows->count < most; at++)
        HS_TRY(HS_PUSH(pool, rows, (struct row){(uint32_t)at, objects[at], total}));
    return HS_OK;
}

/* The slot that has a name, or HS_NONE. NULL is that of the classes without one. */
static uint32_t find_slot(const struct hs_store *store, const struct hs_stable_names *names,
                          struct hs_bytes name)
{
    for (uint32_t class = 0; name.data && class < names->class_count; class ++)
        if (names->names[class] && hs_equal(hs_string_bytes(store, names->names[class]), name))
            return names->namesakes[class];
    return name.data ? HS_NONE : names->class_count;
}

/* A dump's reachable objects by their slot, so that a page costs no more than its rows. */
struct ranking {
    hs_u32_array starts, objects;
};

static hs_status rank_instances(struct hs_derivation derivation, void *result)
{
    struct ranking *ranking = result;
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_retained *retained;
    hs_u32_array tops = {0};
    HS_TRY(hs_derive(derivation.store, &hs_strong_retained_kind, &retained));
    HS_TRY(hs_add_top_places(derivation.scratch, retained, graph, &graph->dumps.at[derivation.dump], &tops));
    const uint32_t slots = retained->names->class_count + 1;
    /* A counting sort. While it fills, the item after a slot's says where its next place goes. */
    HS_TRY(HS_EXTEND(derivation.kept, &ranking->starts, (uint64_t)slots + 2));
    uint32_t *starts = ranking->starts.at;
    for (uint32_t i = 0; i < tops.count; i++)
        for (uint32_t place = tops.at[i]; place < hs_end_of_place(retained, tops.at[i]); place++)
            starts[hs_slot_at(retained, place) + 2]++;
    for (uint32_t slot = 0; slot < slots; slot++)
        starts[slot + 2] += starts[slot + 1];
    HS_TRY(HS_EXTEND(derivation.kept, &ranking->objects, starts[slots + 1]));
    for (uint32_t i = 0; i < tops.count; i++)
        for (uint32_t place = tops.at[i]; place < hs_end_of_place(retained, tops.at[i]); place++)
            ranking->objects.at[starts[hs_slot_at(retained, place) + 1]++] = place;
    for (uint32_t slot = 0; slot < slots; slot++)
        if (starts[slot] < starts[slot + 1])
            HS_TRY(rank_places(derivation.scratch, retained, ranking->objects.at + starts[slot],
                               starts[slot + 1] - starts[slot]));
    return HS_OK;
}

static void list_ranking(struct hs_image *image, void *result)
{
    struct ranking *ranking = result;
    HS_IMAGE_ARRAY(image, ranking->starts);
    HS_IMAGE_ARRAY(image, ranking->objects);
}

static hs_status list_instances(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { UPID, TS, CLASS, PAGE };
    static const struct hs_derived_kind kind = {sizeof(struct ranking), rank_instances, "ranked_instances",
                                                HS_SHARED, list_ranking};
    const uint32_t dump =
        hs_find_graph_dump(&call.store->graph, arguments[UPID].integer, arguments[TS].integer);
    const struct hs_stable_names *names;
    const struct ranking *ranking;
    if (dump == HS_NONE)
        return HS_OK;
    HS_TRY(hs_derive(call.store, &hs_stable_names_kind, &names));
    HS_TRY(hs_derive_for_dump(call.store, &kind, dump, &ranking));
    const uint32_t slot = find_slot(call.store, names, arguments[CLASS].text);
    if (slot == HS_NONE || !ranking->objects.count)
        return HS_OK;
    const uint32_t *starts = ranking->starts.at + slot;
    return add_page(call.kept, ranking->objects.at + starts[0], starts[1] - starts[0], arguments + PAGE,
                    rows);
}

static hs_status list_children(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { OBJECT = 2, CLASS, PAGE };
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_graph_dump *dump = hs_dump_argument(graph, arguments);
    const struct hs_retained *retained;
    hs_u32_array places = {0};
    if (!dump)
        return HS_OK;
    HS_TRY(hs_derive(call.store, &hs_strong_retained_kind, &retained));
    HS_TRY(hs_add_places_below(call.scratch, retained, graph, dump, &arguments[OBJECT], &places));
    const uint32_t slot = find_slot(call.store, retained->names, arguments[CLASS].text);
    uint32_t count = 0;
    for (uint32_t i = 0; i < places.count; i++)
        if (hs_slot_at(retained, places.at[i]) == slot)
            places.at[count++] = places.at[i];
    if (!count)
        return HS_OK;
    HS_TRY(rank_places(call.scratch, retained, places.at, count));
    return add_page(call.kept, places.at, count, arguments + PAGE, rows);
}

/* clang-format off */
#define PAGE_COLUMNS \
    {"position", HS_INTEGER(struct row, position), .doc = "From 0 for the one that retains most, native bytes included."}, \
    {"object_id", HS_INTEGER(struct row, object), .doc = "The heap_graph_retained_object."}, \
    {"object_count", HS_INTEGER(struct row, total), .doc = "The rows of all pages."}, \
    HS_DUMP_ARGUMENTS
#define PAGE_ARGUMENTS \
    {"in_class_name", HS_ALWAYS_NULL(HS_TYPE_TEXT), .doc = "As in heap_graph_retained_class. Subclasses do not count."}, \
    {"in_first", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The first position to give."}, \
    {"in_count", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The most rows to give. NULL or negative for all."}
/* clang-format on */

static const struct hs_column instance_columns[] = {PAGE_COLUMNS, PAGE_ARGUMENTS};

const struct hs_table_function hs_instance_page_function = {
    {"heap_graph_instance_page",
     "Some of the reachable instances of a class, by what they retain. The first call ranks the whole dump, "
     "and "
     "later ones cost only their rows.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(instance_columns)},
    .argument_count = 5,
    .run = list_instances,
};

static const struct hs_column child_columns[] = {
    PAGE_COLUMNS,
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "Their dominator, or NULL for the top."},
    PAGE_ARGUMENTS,
};

const struct hs_table_function hs_dominated_page_function = {
    {"heap_graph_dominated_page",
     "Some of the objects in a first-level row of heap_graph_dominated, by what they retain.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(child_columns)},
    .argument_count = 6,
    .run = list_children,
};
