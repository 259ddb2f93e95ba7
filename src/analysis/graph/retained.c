#include "analysis/graph/retained.h"

#include "analysis/analysis_tables.h"
#include "analysis/graph/reachability.h"

enum { LOOK_AHEAD = 8 };

/* Makes the array wide enough for any sum of values whose magnitudes add up to `magnitude`. */
static hs_status start_totals(struct hs_pool *pool, struct hs_ints *totals, uint64_t magnitude,
                              uint32_t count)
{
    totals->width = magnitude > INT32_MAX ? HS_INTS_64 : magnitude > INT16_MAX ? HS_INTS_32 : HS_INTS_16;
    return hs_ints_extend(pool, totals, count);
}

static uint64_t add_magnitude(uint64_t total, int64_t value)
{
    return total + HS_MIN((uint64_t)value, (uint64_t)UINT32_MAX);
}

static inline void add_to(struct hs_ints *totals, uint32_t place, int64_t amount)
{
    hs_ints_try_set(totals, place, hs_wrapping_add(hs_ints_get(totals, place), amount));
}

static hs_status sum_subtrees(struct hs_derivation derivation, struct hs_retained *retained)
{
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_dominator_tree *tree = &retained->tree;
    uint64_t size = 0;
    uint64_t native_size = 0;
    for (uint32_t object = 0; object < hs_object_count(graph); object++)
        size = add_magnitude(size, hs_ints_get(&graph->self_sizes, object));
    for (uint32_t i = 0; i < graph->native_sizes.values.count; i++)
        native_size = add_magnitude(native_size, graph->native_sizes.values.at[i]);
    HS_TRY(start_totals(derivation.kept, &retained->sizes, size, tree->count));
    HS_TRY(start_totals(derivation.kept, &retained->native_sizes, native_size, tree->count));
    HS_ALLOC_OR_RETURN(derivation.kept, retained->counts, tree->count);
    HS_ALLOC_OR_RETURN(derivation.kept, retained->depths, tree->count);

    for (uint32_t place = 0; place < tree->count; place++) {
        uint32_t object = tree->nodes[place];
        uint32_t dominator = tree->dominators[place];
        retained->depths[place] = dominator == HS_NONE ? 1 : retained->depths[dominator] + 1;
        hs_ints_try_set(&retained->sizes, place, hs_ints_get(&graph->self_sizes, object));
        if (hs_sparse_has(&graph->native_sizes, object))
            hs_ints_try_set(&retained->native_sizes, place, hs_sparse_get(&graph->native_sizes, object));
    }
    for (uint32_t place = tree->count; place-- > 0;) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, place));
        uint32_t dominator = tree->dominators[place];
        retained->counts[place]++;
        if (dominator == HS_NONE)
            continue;
        retained->counts[dominator] += retained->counts[place];
        add_to(&retained->sizes, dominator, hs_ints_get(&retained->sizes, place));
        if (hs_ints_get(&retained->native_sizes, place))
            add_to(&retained->native_sizes, dominator, hs_ints_get(&retained->native_sizes, place));
    }
    return HS_OK;
}

static hs_status find_retained(struct hs_derivation derivation, struct hs_bits unfollowed,
                               struct hs_retained *retained)
{
    const struct hs_graph *graph = &derivation.store->graph;
    hs_u32_array roots = {0};
    HS_TRY(hs_list_roots(graph, derivation.scratch, &roots));
    struct hs_digraph heap = {
        .node_count = hs_object_count(graph),
        .edge_count = graph->targets.count,
        .first_edges = graph->first_references.at,
        .targets = graph->targets.at,
        .list_starts = graph->set_starts.bits,
        .unfollowed = unfollowed,
    };
    HS_TRY(hs_find_dominators(derivation.kept, &heap, roots.at, roots.count, &retained->tree));
    hs_pool_clear(derivation.scratch);
    retained->store = derivation.store;
    retained->places = (hs_u32_array){retained->tree.places, heap.node_count, heap.node_count};
    return sum_subtrees(derivation, retained);
}

static hs_status compute_plain(struct hs_derivation derivation, void *retained)
{
    return find_retained(derivation, derivation.store->graph.unfollowed, retained);
}

const struct hs_derived_kind hs_retained_kind = {sizeof(struct hs_retained), compute_plain,
                                                 "plain_dominators"};

/* Whether the place is a soft object's that a strongly held one dominates directly. */
static bool starts_soft_part(const struct hs_retained *retained, uint32_t place)
{
    const struct hs_bits *soft = &retained->softness->objects;
    uint32_t dominator = retained->tree.dominators[place];
    return hs_bits_has(soft, retained->tree.nodes[place]) && dominator != HS_NONE &&
           !hs_bits_has(soft, retained->tree.nodes[dominator]);
}

static hs_status sum_soft_parts(struct hs_derivation derivation, struct hs_retained *retained)
{
    const struct hs_dominator_tree *tree = &retained->tree;
    struct hs_bits below = {0}; /* Places that give to their dominator. */
    struct hs_bits above = {0};
    for (uint32_t place = tree->count; place-- > 0;) {
        if (hs_bits_has(&above, place) ? tree->dominators[place] == HS_NONE
                                       : !starts_soft_part(retained, place))
            continue;
        HS_TRY(hs_bits_add(derivation.scratch, &below, place));
        HS_TRY(hs_bits_add(derivation.scratch, &above, tree->dominators[place]));
    }
    for (uint32_t place = 0; (place = hs_bits_next(&above, place, HS_NONE)) != HS_NONE; place++)
        HS_TRY(hs_marks_add(derivation.kept, &retained->holds_soft, place));
    HS_ALLOC_OR_RETURN(derivation.kept, retained->soft_totals, retained->holds_soft.count);
    for (uint32_t place = tree->count; place-- > 0;)
        if (hs_bits_has(&below, place))
            hs_add_totals(
                &retained->soft_totals[hs_marks_below(&retained->holds_soft, tree->dominators[place])],
                hs_softly_retained_at(retained, place));
    return hs_check_cancelled(derivation.kept->env);
}

static hs_status compute_strong(struct hs_derivation derivation, void *result)
{
    struct hs_retained *retained = result;
    const struct hs_softness *softness;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &softness));
    if (softness->ignores_more) {
        HS_TRY(find_retained(derivation, softness->ignored, retained));
    } else {
        const struct hs_retained *plain;
        HS_TRY(hs_derive(derivation.store, &hs_retained_kind, &plain));
        *retained = *plain;
    }
    retained->softness = softness;
    HS_TRY(hs_derive(derivation.store, &hs_stable_names_kind, &retained->names));
    return softness->objects.words.count ? sum_soft_parts(derivation, retained) : HS_OK;
}

const struct hs_derived_kind hs_strong_retained_kind = {sizeof(struct hs_retained), compute_strong,
                                                        "strong_dominators"};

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

static inline struct hs_cell read_u32(const struct hs_retained *retained, const uint32_t *values,
                                      uint32_t object)
{
    uint32_t place = retained->places.at[object];
    if (place == HS_NONE)
        return HS_NULL;
    __builtin_prefetch(&values[later_place(retained, object)]);
    return hs_integer(values[place]);
}

static inline struct hs_cell read_ints(const struct hs_retained *retained, const struct hs_ints *values,
                                       uint32_t object)
{
    uint32_t place = retained->places.at[object];
    if (place == HS_NONE)
        return HS_NULL;
    __builtin_prefetch(hs_ints_address(values, later_place(retained, object)));
    return hs_integer(hs_ints_get(values, place));
}

#define READER(name, read, values)                                                                           \
    static struct hs_cell name(const void *source, uint32_t object)                                          \
    {                                                                                                        \
        const struct hs_retained *retained = source;                                                         \
        return read(retained, values, object);                                                               \
    }

READER(read_depth, read_u32, retained->depths)
READER(read_count, read_u32, retained->counts)
READER(read_size, read_ints, &retained->sizes)
READER(read_native_size, read_ints, &retained->native_sizes)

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
