/* heap_graph_retained_class: totals by class. Instances inside other instances are retained only once. */
#include "analysis/analysis_tables.h"
#include "analysis/reachability.h"
#include "analysis/retained.h"
#include "analysis/tree.h"

struct totals {
    int64_t count, size, native_size;
};

struct class_row {
    int64_t ts;
    uint32_t class, upid;
    hs_string name;
    struct totals all, reachable, retained;
};

struct class_rows {
    HS_ARRAY(struct class_row) rows;
};

static void add(struct totals *totals, int64_t count, int64_t size, int64_t native_size)
{
    totals->count += count;
    hs_accumulate(&totals->size, size);
    hs_accumulate(&totals->native_size, native_size);
}

static hs_status add_objects(const struct hs_store *store, struct class_row *by_class)
{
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
        int64_t size = hs_ints_get(&graph->self_sizes, object);
        int64_t native_size = hs_sparse_get(&graph->native_sizes, object);
        add(&row->all, 1, size, native_size);
        if (graph->path_lengths[object])
            add(&row->reachable, 1, size, native_size);
    }
    return HS_OK;
}

static hs_status add_retained(struct hs_derivation derivation, const struct hs_retained *retained,
                              struct class_row *by_class)
{
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_dominator_tree *tree = &retained->tree;
    uint32_t *classes;
    HS_ALLOC_OR_RETURN(derivation.scratch, classes, tree->count);
    for (uint32_t place = 0; place < tree->count; place++)
        classes[place] = graph->object_classes.at[tree->nodes[place]];
    struct hs_bits outermost = {0};
    HS_TRY(hs_tree_outermost(derivation.scratch, tree->dominators, classes, tree->count, graph->classes.count,
                             &outermost));
    for (uint32_t place = 0; place < tree->count; place++)
        if (hs_bits_has(&outermost, place))
            add(&by_class[classes[place]].retained, retained->counts[place],
                hs_ints_get(&retained->sizes, place), hs_ints_get(&retained->native_sizes, place));
    return HS_OK;
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    HS_TRY(hs_find_reachable(derivation.store));
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_retained *retained;
    struct class_row *by_class;
    HS_TRY(hs_derive(derivation.store, &hs_retained_kind, &retained));
    HS_ALLOC_OR_RETURN(derivation.scratch, by_class, graph->classes.count);
    HS_TRY(add_objects(derivation.store, by_class));
    HS_TRY(add_retained(derivation, retained, by_class));
    for (uint32_t class = 0; class < graph->classes.count; class ++) {
        by_class[class].class = class;
        by_class[class].name = hs_class_display_name(&graph->classes.at[class]);
        if (by_class[class].all.count)
            HS_TRY(HS_PUSH(derivation.kept, &((struct class_rows *)result)->rows, by_class[class]));
    }
    return HS_OK;
}

static const struct hs_derived_kind kind = {sizeof(struct class_rows), compute};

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
     .doc = "Deobfuscated if possible."},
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
};

const struct hs_table hs_retained_class_table = {
    "heap_graph_retained_class",
    "For each class that has objects, their sizes and what they keep alive. Computed on first use.",
    HS_ROWS(struct class_rows, rows),
    HS_COLUMNS(columns),
    .derived = &kind,
    .sized_like = &hs_class_table,
};
