/* heap_graph_retained_object: the dominator tree as a table. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/retained.h"

enum { LOOK_AHEAD = 8 };

static const struct hs_graph *graph_of(const void *retained)
{
    return &((const struct hs_retained *)retained)->store->graph;
}

static struct hs_cell read_upid(const void *retained, uint32_t object)
{
    return hs_integer(HS_RUN_OF(&graph_of(retained)->runs, object)->upid);
}

static struct hs_cell read_ts(const void *retained, uint32_t object)
{
    return hs_integer(HS_RUN_OF(&graph_of(retained)->runs, object)->ts);
}

static struct hs_cell read_class(const void *retained, uint32_t object)
{
    return hs_row_or_null(graph_of(retained)->object_classes.at[object]);
}

static struct hs_cell read_class_name(const void *source, uint32_t object)
{
    const struct hs_retained *retained = source;
    return hs_string_cell(hs_stable_class_name(graph_of(retained), retained->names, object));
}

static struct hs_cell read_self_size(const void *retained, uint32_t object)
{
    return hs_integer(hs_ints_get(&graph_of(retained)->self_sizes, object));
}

static struct hs_cell read_dominator(const void *source, uint32_t object)
{
    const struct hs_dominator_tree *tree = &((const struct hs_retained *)source)->tree;
    uint32_t place = tree->places[object];
    uint32_t dominator = place == HS_NONE ? HS_NONE : tree->dominators[place];
    return dominator == HS_NONE ? HS_NULL : hs_integer(tree->nodes[dominator]);
}

/* A scan goes by object and the results are stored by place, so each read would wait for memory. */
static inline uint32_t later_place(const struct hs_retained *retained, uint32_t object)
{
    uint32_t place = retained->places.at[HS_MIN(object + LOOK_AHEAD, retained->places.count - 1)];
    return place == HS_NONE ? 0 : place;
}

static struct hs_cell read_depth(const void *source, uint32_t object)
{
    const struct hs_retained *retained = source;
    const uint32_t place = retained->places.at[object];
    if (place == HS_NONE)
        return HS_NULL;
    __builtin_prefetch(hs_ints_address(&retained->depths, later_place(retained, object)));
    return hs_integer(hs_ints_get(&retained->depths, place));
}

static struct hs_cell read_count(const void *source, uint32_t object)
{
    const struct hs_retained *retained = source;
    const uint32_t place = retained->places.at[object];
    if (place == HS_NONE)
        return HS_NULL;
    __builtin_prefetch(&retained->counts[later_place(retained, object)]);
    return hs_integer(retained->counts[place]);
}

static struct hs_cell read_size(const void *source, uint32_t object)
{
    const struct hs_retained *retained = source;
    const uint32_t place = retained->places.at[object];
    if (place == HS_NONE)
        return HS_NULL;
    const uint32_t later = later_place(retained, object);
    __builtin_prefetch(&retained->counts[later]);
    if (retained->sizes_before)
        __builtin_prefetch(&retained->sizes_before[later]);
    else
        __builtin_prefetch(&retained->wide_sizes_before[later]);
    return hs_integer(hs_size_between(retained, place, hs_end_of_place(retained, place)));
}

static struct hs_cell read_native_size(const void *source, uint32_t object)
{
    const struct hs_retained *retained = source;
    const uint32_t place = retained->places.at[object];
    if (place == HS_NONE)
        return HS_NULL;
    __builtin_prefetch(&retained->counts[later_place(retained, object)]);
    return hs_integer(
        hs_totals_between(&retained->native, place, hs_end_of_place(retained, place)).native_size);
}

static struct hs_cell read_is_soft(const void *source, uint32_t object)
{
    const struct hs_retained *retained = source;
    return hs_integer_if(retained->places.at[object] != HS_NONE,
                         hs_bits_has(&retained->softness->objects, object));
}

static struct hs_cell read_soft_size(const void *source, uint32_t object)
{
    const struct hs_retained *retained = source;
    if (retained->places.at[object] == HS_NONE)
        return HS_NULL;
    return hs_integer(hs_total_size(hs_softly_retained_at(retained, retained->places.at[object])));
}

static const struct hs_column columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "The heap_graph_object."},
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, read_upid), .doc = "The process."},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, read_ts), .doc = "When its dump was taken."},
    {"type_id", HS_DERIVED(HS_TYPE_INTEGER, read_class), .refers_to = &hs_class_table,
     .doc = "Its heap_graph_class."},
    {"class_name", HS_DERIVED(HS_TYPE_TEXT, read_class_name), .refers_to = &hs_class_table,
     .doc = "That class's name, as in heap_graph_retained_class."},
    {"self_size", HS_DERIVED(HS_TYPE_INTEGER, read_self_size), .doc = "Its own bytes."},
    {"dominator_id", HS_DERIVED(HS_TYPE_INTEGER, read_dominator), .refers_to = &hs_object_table,
     .doc = "The nearest object that every path from a root passes. NULL if no one object holds it."},
    {"depth", HS_DERIVED(HS_TYPE_INTEGER, read_depth),
     .doc =
         "1 without a dominator, else one more than the dominator's. NULL, like the rest, if unreachable."},
    {"retained_count", HS_DERIVED(HS_TYPE_INTEGER, read_count),
     .doc = "Objects that would die with it, itself included."},
    {"retained_size", HS_DERIVED(HS_TYPE_INTEGER, read_size), .doc = "Their self_size."},
    {"retained_native_size", HS_DERIVED(HS_TYPE_INTEGER, read_native_size), .doc = "Their native_size."},
    {"is_soft", HS_DERIVED(HS_TYPE_INTEGER, read_is_soft), .doc = "Only soft references keep it alive."},
    {"retained_soft_size", HS_DERIVED(HS_TYPE_INTEGER, read_soft_size),
     .doc = "The retained bytes, native ones included, that only soft references keep alive."},
};

const struct hs_table hs_retained_object_table = {
    "heap_graph_retained_object",
    "For each object, what it alone keeps alive: the dominator tree, in which only strong paths count for a "
    "strongly held object. Computed on first use.",
    HS_ROWS(struct hs_retained, places),
    HS_COLUMNS(columns),
    .derived = &hs_strong_retained_kind,
    .sized_like = &hs_object_table,
};

static const struct hs_column plain_columns[] = {
    {"id", HS_ROW_NUMBER},
    {"dominator_id", HS_DERIVED(HS_TYPE_INTEGER, read_dominator), .refers_to = &hs_object_table},
    {"depth", HS_DERIVED(HS_TYPE_INTEGER, read_depth)},
    {"retained_count", HS_DERIVED(HS_TYPE_INTEGER, read_count)},
    {"retained_size", HS_DERIVED(HS_TYPE_INTEGER, read_size)},
    {"retained_native_size", HS_DERIVED(HS_TYPE_INTEGER, read_native_size)},
};

const struct hs_table hs_plain_retained_object_table = {
    .name = "__heapsql_retained_object",
    HS_ROWS(struct hs_retained, places),
    HS_COLUMNS(plain_columns),
    .derived = &hs_retained_kind,
    .sized_like = &hs_object_table,
};
