/* The shapes of root paths as tables: heap_graph_path_tree for a whole dump, and heap_graph_object_path for
 * one object. */
#include <inttypes.h>

#include "analysis/analysis_tables.h"
#include "analysis/path_shapes.h"
#include "analysis/shortest_paths.h"

struct totals {
    int64_t count, size, native_size;
};

struct node {
    struct totals self, cumulative;
    int64_t hash;
    uint32_t parent, depth, example;
    hs_string root_type, class_name, field_name;
};

struct part {
    HS_ARRAY(struct node) nodes; /* Parents first. */
    struct hs_graph_dump dump;
};

struct builder {
    struct hs_derivation derivation;
    struct part *part;
    struct hs_path_shapes *shapes;
    hs_u32_array nodes; /* By shape: one more than its node, or 0. */
    hs_u32_array waiting;
};

static void add(struct totals *sum, struct totals totals)
{
    sum->count += totals.count;
    hs_accumulate(&sum->size, totals.size);
    hs_accumulate(&sum->native_size, totals.native_size);
}

/* Shapes are numbered as queries meet them, so nodes get numbers of their own. */
static hs_status node_of(struct builder *builder, uint32_t shape, uint32_t *node)
{
    const struct hs_shape *shapes = builder->shapes->shapes.at;
    HS_TRY(HS_EXTEND(builder->derivation.scratch, &builder->nodes, builder->shapes->shapes.count));
    for (; shape != HS_NONE && !builder->nodes.at[shape]; shape = shapes[shape].parent)
        HS_TRY(HS_PUSH(builder->derivation.scratch, &builder->waiting, shape));
    *node = shape == HS_NONE ? HS_NONE : builder->nodes.at[shape] - 1;
    while (builder->waiting.count) {
        shape = builder->waiting.at[--builder->waiting.count];
        struct node added = {.hash = (int64_t)shapes[shape].fingerprint,
                             .parent = *node,
                             .depth = shapes[shape].depth,
                             .example = HS_NONE,
                             .root_type = shapes[shape].root_type,
                             .class_name = shapes[shape].class_name,
                             .field_name = shapes[shape].field_name};
        HS_TRY(HS_PUSH(builder->derivation.kept, &builder->part->nodes, added));
        builder->nodes.at[shape] = builder->part->nodes.count;
        *node = builder->part->nodes.count - 1;
    }
    return HS_OK;
}

static hs_status add_objects(struct builder *builder, struct hs_range objects)
{
    struct hs_store *store = builder->derivation.store;
    const struct hs_graph *graph = &store->graph;
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        if (!graph->path_lengths[object] || graph->object_classes.at[object] == HS_NONE)
            continue;
        uint32_t shape;
        uint32_t row;
        HS_TRY(hs_check_cancelled_at(store->pool.env, object));
        HS_TRY(hs_shape_of(store, builder->shapes, object, &shape));
        HS_TRY(node_of(builder, shape, &row));
        struct node *node = &builder->part->nodes.at[row];
        node->example = HS_MIN(node->example, object);
        add(&node->self, (struct totals){1, hs_ints_get(&graph->self_sizes, object),
                                         hs_sparse_get(&graph->native_sizes, object)});
    }
    return HS_OK;
}

static hs_status build_tree(struct hs_derivation derivation, void *result)
{
    HS_TRY(hs_find_root_paths(derivation.store));
    struct part *part = result;
    struct builder builder = {.derivation = derivation, .part = part};
    const struct hs_graph *graph = &derivation.store->graph;
    HS_TRY(hs_derive(derivation.store, &hs_path_shapes_kind, &builder.shapes));
    for (uint32_t run = 0; run < graph->runs.count; run++)
        if (graph->runs.at[run].upid == part->dump.upid && graph->runs.at[run].ts == part->dump.ts)
            HS_TRY(add_objects(&builder, hs_run_objects(graph, run)));
    for (uint32_t row = part->nodes.count; row-- > 0;) {
        struct node *node = &part->nodes.at[row];
        add(&node->cumulative, node->self);
        if (node->parent != HS_NONE)
            add(&part->nodes.at[node->parent].cumulative, node->cumulative);
    }
    return HS_OK;
}

static hs_status compute_part(struct hs_store *store, const struct hs_parted_table *table, uint32_t dump,
                              struct hs_pool *pool, const void **source)
{
    (void)table;
    struct part *part;
    HS_ALLOC_OR_RETURN(pool, part, 1);
    part->dump = store->graph.dumps.at[dump];
    *source = part;
    return hs_compute(store, pool, build_tree, part);
}

static const struct hs_column key_columns[] = {
    {"upid", HS_INTEGER(struct hs_graph_dump, upid)},
    {"graph_sample_ts", HS_INTEGER(struct hs_graph_dump, ts)},
};

struct dumps {
    HS_ARRAY(struct hs_graph_dump) rows;
};

static hs_status list_dumps(struct hs_derivation derivation, void *result)
{
    const struct hs_graph *graph = &derivation.store->graph;
    return HS_APPEND(derivation.kept, &((struct dumps *)result)->rows, graph->dumps.at, graph->dumps.count);
}

static const struct hs_derived_kind dumps_kind = {sizeof(struct dumps), list_dumps};

static const struct hs_table keys = {
    HS_ROWS(struct dumps, rows),
    HS_COLUMNS(key_columns),
    .derived = &dumps_kind,
    .sized_like = &hs_graph_table,
};

static struct hs_cell read_upid(const void *part, uint32_t row)
{
    (void)row;
    return hs_integer(((const struct part *)part)->dump.upid);
}

static struct hs_cell read_ts(const void *part, uint32_t row)
{
    (void)row;
    return hs_integer(((const struct part *)part)->dump.ts);
}

static const struct hs_column node_columns[] = {
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, read_upid), .doc = "The process."},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, read_ts), .doc = "When the dump was taken."},
    {"id", HS_ROW_NUMBER, .doc = "Identifies the path within its dump."},
    {"parent_id", HS_ROW_OR_NULL(struct node, parent), .refers_to = &hs_object_table,
     .doc = "The path without its last step; NULL for a root."},
    {"depth", HS_INTEGER(struct node, depth), .doc = "The number of steps; 0 for a root."},
    {"path_hash", HS_INTEGER(struct node, hash), .refers_to = &hs_object_table,
     .doc = "The same in every dump and run. `printf('%016x', path_hash)` is the path's fingerprint."},
    {"root_type", HS_TEXT(struct node, root_type), .doc = "Why the first object is a root."},
    {"field_name", HS_TEXT(struct node, field_name),
     .doc = "The field of the last step. NULL for a root and for an array element."},
    {"class_name", HS_TEXT(struct node, class_name), .refers_to = &hs_class_table,
     .doc = "The class at the end, deobfuscated if possible."},
    {"self_count", HS_INTEGER(struct node, self.count), .doc = "The objects held this way."},
    {"self_size", HS_INTEGER(struct node, self.size), .doc = "Their own bytes."},
    {"self_native_size", HS_INTEGER(struct node, self.native_size), .doc = "Their native bytes."},
    {"cumulative_count", HS_INTEGER(struct node, cumulative.count),
     .doc = "The objects on this path and on all that continue it."},
    {"cumulative_size", HS_INTEGER(struct node, cumulative.size), .doc = "Their own bytes."},
    {"cumulative_native_size", HS_INTEGER(struct node, cumulative.native_size), .doc = "Their native bytes."},
    {"example_object_id", HS_ROW_OR_NULL(struct node, example), .doc = "One of the objects held this way."},
};

const struct hs_parted_table hs_path_tree_table = {
    {"heap_graph_path_tree",
     "The reachable objects of each dump, grouped by shortest root path as in heap_graph_class_paths.",
     HS_ROWS(struct part, nodes), HS_COLUMNS(node_columns), .sized_like = &hs_object_table},
    &keys,
    compute_part};

struct object_path {
    hs_string fingerprint, root_type, path;
    uint32_t depth;
};

typedef HS_ARRAY(struct object_path) path_array;

static hs_status find_object_path(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    HS_TRY(hs_find_root_paths(call.store));
    struct hs_store *store = call.store;
    struct hs_cell id = arguments[0].integer;
    if (!id.present || id.value < 0 || id.value >= hs_object_count(&store->graph) ||
        !store->graph.path_lengths[id.value])
        return HS_OK;
    struct hs_path_shapes *shapes;
    uint32_t number;
    HS_TRY(hs_derive(store, &hs_path_shapes_kind, &shapes));
    HS_TRY(hs_shape_of(store, shapes, (uint32_t)id.value, &number));
    const struct hs_shape *shape = &shapes->shapes.at[number];
    struct object_path row = {.root_type = shape->root_type, .depth = shape->depth};
    struct hs_buffer text = hs_buffer_new(call.scratch);
    hs_buffer_format(&text, "%016" PRIx64, shape->fingerprint);
    HS_TRY(hs_intern_buffer(store, &text, &row.fingerprint));
    hs_write_shape(store, shapes, number, hs_buffer_reset(&text));
    HS_TRY(hs_intern_buffer(store, &text, &row.path));
    return HS_PUSH(call.kept, (path_array *)rows, row);
}

static const struct hs_column path_columns[] = {
    {"fingerprint", HS_TEXT(struct object_path, fingerprint), .doc = "16 hex digits that identify the path."},
    {"root_type", HS_TEXT(struct object_path, root_type), .doc = "Why the first object is a root."},
    {"path", HS_TEXT(struct object_path, path), .doc = "The steps, as text."},
    {"depth", HS_INTEGER(struct object_path, depth), .doc = "The number of steps; 0 for a root."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object to explain."},
};

const struct hs_table_function hs_object_path_function = {
    {"heap_graph_object_path",
     "The group of heap_graph_class_paths that an object is in. No row if it is unreachable.",
     HS_RESULT_ROWS(struct object_path), HS_COLUMNS(path_columns)},
    .argument_count = 1,
    .run = find_object_path,
};
