/* heap_graph_retained_class: totals by class. Instances inside other instances are retained only once. */
#include "analysis/algorithms/tree.h"
#include "analysis/analysis_tables.h"
#include "analysis/graph/retained.h"

struct class_row {
    int64_t ts;
    uint32_t class, upid;
    hs_string name;
    struct hs_totals all, reachable, retained;
    int64_t name_size;
};

struct class_rows {
    HS_ARRAY(struct class_row) rows;
};

static hs_status add_objects(const struct hs_retained *retained, struct class_row *by_class)
{
    const struct hs_store *store = retained->store;
    const struct hs_graph *graph = &store->graph;
    for (uint32_t object = 0; object < hs_object_count(graph); object++) {
        HS_TRY(hs_check_cancelled_at(store->pool.env, object));
        if (graph->object_classes.at[object] == HS_NONE)
            continue;
        struct class_row *row = &by_class[graph->object_classes.at[object]];
        if (!row->all.count) {
            row->upid = HS_RUN_OF(&graph->runs, object)->upid;
            row->ts = HS_RUN_OF(&graph->runs, object)->ts;
        }
        struct hs_totals self = hs_self_totals(graph, object);
        hs_add_totals(&row->all, self);
        if (retained->places.at[object] != HS_NONE)
            hs_add_totals(&row->reachable, self);
    }
    return HS_OK;
}

/* Marks the places that no instance of their own class dominates. `keys` may make several classes one. */
static hs_status find_outermost(struct hs_pool *pool, const struct hs_retained *retained,
                                const uint32_t *keys, struct hs_bits *outermost)
{
    const struct hs_graph *graph = &retained->store->graph;
    const struct hs_dominator_tree *tree = &retained->tree;
    uint32_t *classes;
    HS_ALLOC_OR_RETURN(pool, classes, tree->count);
    for (uint32_t place = 0; place < tree->count; place++) {
        uint32_t class = graph->object_classes.at[tree->nodes[place]];
        classes[place] = keys && class != HS_NONE ? keys[class] : class;
    }
    HS_TRY(hs_tree_outermost(pool, tree->dominators, classes, tree->count, graph->classes.count, outermost));
    hs_free(pool, classes);
    return HS_OK;
}

static hs_status add_retained(struct hs_pool *pool, const struct hs_retained *retained,
                              struct class_row *by_class)
{
    struct hs_bits of_class = {0};
    struct hs_bits of_name = {0};
    HS_TRY(find_outermost(pool, retained, NULL, &of_class));
    if (retained->names)
        HS_TRY(find_outermost(pool, retained, retained->names->namesakes, &of_name));
    for (uint32_t place = 0; (place = hs_bits_next(&of_class, place, HS_NONE)) != HS_NONE; place++) {
        struct class_row *row =
            &by_class[retained->store->graph.object_classes.at[retained->tree.nodes[place]]];
        struct hs_totals totals = hs_retained_at(retained, place);
        hs_add_totals(&row->retained, totals);
        if (hs_bits_has(&of_name, place))
            hs_accumulate(&row->name_size, hs_total_size(totals));
    }
    return HS_OK;
}

static hs_status sum_classes(struct hs_derivation derivation, const struct hs_derived_kind *tree_kind,
                             struct class_rows *result)
{
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_retained *retained;
    struct class_row *by_class;
    HS_TRY(hs_derive(derivation.store, tree_kind, &retained));
    HS_ALLOC_OR_RETURN(derivation.scratch, by_class, graph->classes.count);
    HS_TRY(add_objects(retained, by_class));
    HS_TRY(add_retained(derivation.scratch, retained, by_class));
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        by_class[row].class = row;
        by_class[row].name =
            retained->names ? retained->names->names[row] : hs_class_display_name(&graph->classes.at[row]);
        if (by_class[row].all.count)
            HS_TRY(HS_PUSH(derivation.kept, &result->rows, by_class[row]));
    }
    return HS_OK;
}

static hs_status compute_strong(struct hs_derivation derivation, void *result)
{
    return sum_classes(derivation, &hs_strong_retained_kind, result);
}

static hs_status compute_plain(struct hs_derivation derivation, void *result)
{
    return sum_classes(derivation, &hs_retained_kind, result);
}

static const struct hs_derived_kind strong_kind = {sizeof(struct class_rows), compute_strong,
                                                   "strong_retained_classes"};
static const struct hs_derived_kind plain_kind = {sizeof(struct class_rows), compute_plain,
                                                  "plain_retained_classes"};

#define NUMBER(name, member, meaning)                                                                        \
    {                                                                                                        \
        name, HS_INTEGER(struct class_row, member), .doc = (meaning)                                         \
    }

static const struct hs_column columns[] = {
    {"type_id", HS_INTEGER(struct class_row, class), .sorted = true, .refers_to = &hs_class_table,
     .doc = "The heap_graph_class."},
    NUMBER("upid", upid, "The process."),
    NUMBER("graph_sample_ts", ts, "When the dump was taken."),
    {"class_name", HS_TEXT(struct class_row, name), .refers_to = &hs_class_table,
     .doc = "Deobfuscated if possible, and without the address and serial number of a lambda or other hidden "
            "class."},
    NUMBER("object_count", all.count, "Its instances."),
    NUMBER("self_size", all.size, "Their own bytes."),
    NUMBER("native_size", all.native_size, "Their native bytes."),
    NUMBER("reachable_count", reachable.count, "The instances that a root keeps alive."),
    NUMBER("reachable_size", reachable.size, "Their own bytes."),
    NUMBER("reachable_native_size", reachable.native_size, "Their native bytes."),
    NUMBER("retained_count", retained.count,
           "Objects that some one instance keeps alive, each counted once."),
    NUMBER("retained_size", retained.size, "Their own bytes."),
    NUMBER("retained_native_size", retained.native_size, "Their native bytes."),
    NUMBER("name_retained_size", name_size,
           "Its share of the bytes, native ones included, that the classes of this name retain. Their sum "
           "counts no byte twice."),
};

const struct hs_table hs_retained_class_table = {
    "heap_graph_retained_class",
    "For each class that has objects, their sizes and what they keep alive. Computed on first use.",
    HS_ROWS(struct class_rows, rows),
    HS_COLUMNS(columns),
    .derived = &strong_kind,
    .sized_like = &hs_class_table,
};

const struct hs_table hs_plain_retained_class_table = {
    .name = "__heapsql_retained_class",
    HS_ROWS(struct class_rows, rows),
    HS_COLUMNS(columns),
    .derived = &plain_kind,
    .sized_like = &hs_class_table,
};
