/* The shapes of root paths as tables: heap_graph_path_tree for a whole dump, and heap_graph_object_path for
 * one object. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/retained.h"
#include "analysis/graph/shape_names.h"

struct node {
    struct hs_totals self, cumulative;
    int64_t hash;
    uint32_t parent, depth, example;
    hs_string root_type, class_name, field_name;
    bool is_soft;
};

/* The objects that have one plain path and one node. */
struct overlap {
    struct hs_step plain;
    int64_t hash, size;
    uint32_t plain_id, node;
    bool is_overtaken;
};

struct part {
    HS_ARRAY(struct node) nodes; /* Parents first. */
    HS_ARRAY(struct overlap) overlaps;
    bool wants_overlaps;
    struct hs_graph_dump dump;
};

struct builder {
    struct hs_derivation derivation;
    struct part *part;
    struct hs_path_shapes *shapes;
    uint32_t *nodes; /* By shape: one more than its node, or 0. */
    hs_u32_array waiting;
    struct hs_path_shapes *plain_shapes;
    struct hs_dict overlaps;
};

/* The dumps of a trace share their shapes, so nodes get numbers of their own. */
static hs_status node_of(struct builder *builder, uint32_t shape, uint32_t *node)
{
    const struct hs_step *shapes = builder->shapes->tree.steps.at;
    for (; shape != HS_NONE && !builder->nodes[shape]; shape = shapes[shape].parent)
        HS_TRY(HS_PUSH(builder->derivation.scratch, &builder->waiting, shape));
    *node = shape == HS_NONE ? HS_NONE : builder->nodes[shape] - 1;
    while (builder->waiting.count) {
        shape = builder->waiting.at[--builder->waiting.count];
        const struct node start = {.hash = (int64_t)HS_FNV_START, .root_type = shapes[shape].field_name};
        const struct node parent = *node == HS_NONE ? start : builder->part->nodes.at[*node];
        struct node added = {.hash = (int64_t)hs_fingerprint_shape(builder->derivation.store, builder->shapes,
                                                                   (uint64_t)parent.hash, shape),
                             .parent = *node,
                             .depth = shapes[shape].depth,
                             .example = HS_NONE,
                             .root_type = parent.root_type,
                             .class_name = shapes[shape].class_name,
                             .field_name = hs_field_of_shape(builder->shapes, shape),
                             .is_soft = shapes[shape].is_soft};
        HS_TRY(HS_PUSH(builder->derivation.kept, &builder->part->nodes, added));
        builder->nodes[shape] = builder->part->nodes.count;
        *node = builder->part->nodes.count - 1;
    }
    return HS_OK;
}

static hs_status add_overlap(struct builder *builder, uint32_t object, uint32_t node)
{
    struct hs_store *store = builder->derivation.store;
    struct part *part = builder->part;
    uint32_t shape;
    uint32_t *row;
    HS_TRY(hs_shape_of(store, builder->plain_shapes, object, &shape));
    bool is_overtaken = hs_bits_has(&builder->plain_shapes->overtaken, object);
    HS_TRY(hs_dict_slot(builder->derivation.scratch, &builder->overlaps,
                        HS_KEY(hs_pair(shape, node), is_overtaken), &row));
    if (*row == HS_NONE) {
        *row = part->overlaps.count;
        struct hs_step plain = builder->plain_shapes->tree.steps.at[shape];
        struct hs_shape_facts facts;
        plain.field_name = hs_field_of_shape(builder->plain_shapes, shape);
        HS_TRY(hs_facts_of_shape(store, builder->plain_shapes, shape, &facts));
        HS_TRY(HS_PUSH(builder->derivation.kept, &part->overlaps,
                       (struct overlap){plain, (int64_t)facts.fingerprint, .plain_id = shape, .node = node,
                                        .is_overtaken = is_overtaken}));
    }
    hs_accumulate(&part->overlaps.at[*row].size, hs_total_size(hs_self_totals(&store->graph, object)));
    return HS_OK;
}

static hs_status add_objects(struct builder *builder, struct hs_range objects)
{
    struct hs_store *store = builder->derivation.store;
    const struct hs_graph *graph = &store->graph;
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        HS_TRY(hs_check_cancelled_at(store->pool.env, object));
        const uint32_t shape = hs_known_shape(builder->shapes, object);
        if (shape == HS_NONE || graph->object_classes.at[object] == HS_NONE)
            continue;
        uint32_t row = builder->nodes[shape] - 1;
        if (row == HS_NONE)
            HS_TRY(node_of(builder, shape, &row));
        struct node *node = &builder->part->nodes.at[row];
        node->example = HS_MIN(node->example, object);
        hs_add_totals(&node->self, hs_self_totals(graph, object));
        if (builder->plain_shapes)
            HS_TRY(add_overlap(builder, object, row));
    }
    return HS_OK;
}

static hs_status build_tree(struct hs_derivation derivation, void *result)
{
    struct part *part = result;
    struct builder builder = {.derivation = derivation, .part = part};
    const struct hs_graph *graph = &derivation.store->graph;
    HS_TRY(hs_derive(derivation.store, &hs_all_shapes_kind, &builder.shapes));
    HS_ALLOC_OR_RETURN(derivation.scratch, builder.nodes, builder.shapes->tree.steps.count);
    if (part->wants_overlaps)
        HS_TRY(hs_derive(derivation.store, &hs_plain_shapes_kind, &builder.plain_shapes));
    for (uint32_t run = 0; run < graph->runs.count; run++)
        if (hs_is_run_of(&graph->runs.at[run], &part->dump))
            HS_TRY(add_objects(&builder, hs_run_objects(graph, run)));
    for (uint32_t row = part->nodes.count; row-- > 0;) {
        struct node *node = &part->nodes.at[row];
        hs_add_totals(&node->cumulative, node->self);
        if (node->parent != HS_NONE)
            hs_add_totals(&part->nodes.at[node->parent].cumulative, node->cumulative);
    }
    return HS_OK;
}

static hs_status compute_part(struct hs_store *store, const struct hs_parted_table *table, uint32_t dump,
                              struct hs_pool *pool, const void **source)
{
    struct part *part;
    HS_ALLOC_OR_RETURN(pool, part, 1);
    part->dump = store->graph.dumps.at[dump];
    part->wants_overlaps = table == &hs_plain_path_table;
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
    /* A query looks its names up before it reads a dump, so they must be among the strings by then. */
    const struct hs_stable_names *names;
    HS_TRY(hs_derive(derivation.store, &hs_stable_names_kind, &names));
    return HS_APPEND(derivation.kept, &((struct dumps *)result)->rows, graph->dumps.at, graph->dumps.count);
}

static const struct hs_derived_kind dumps_kind = {sizeof(struct dumps), list_dumps, "graph_dumps"};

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
     .doc = "The class at the end, as in heap_graph_retained_class."},
    {"self_count", HS_INTEGER(struct node, self.count), .doc = "The objects held this way."},
    {"self_size", HS_INTEGER(struct node, self.size), .doc = "Their own bytes."},
    {"self_native_size", HS_INTEGER(struct node, self.native_size), .doc = "Their native bytes."},
    {"cumulative_count", HS_INTEGER(struct node, cumulative.count),
     .doc = "The objects on this path and on all that continue it."},
    {"cumulative_size", HS_INTEGER(struct node, cumulative.size), .doc = "Their own bytes."},
    {"cumulative_native_size", HS_INTEGER(struct node, cumulative.native_size), .doc = "Their native bytes."},
    {"example_object_id", HS_ROW_OR_NULL(struct node, example), .doc = "One of the objects held this way."},
    {"is_soft", HS_INTEGER(struct node, is_soft),
     .doc = "Only soft references keep these objects alive, and those on all paths that continue it."},
};

const struct hs_parted_table hs_path_tree_table = {
    {"heap_graph_path_tree",
     "The reachable objects of each dump, grouped by shortest root path as in heap_graph_class_paths.",
     HS_ROWS(struct part, nodes), HS_COLUMNS(node_columns), .sized_like = &hs_object_table},
    &keys,
    compute_part};

static const struct hs_column overlap_columns[] = {
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, read_upid)},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, read_ts)},
    {"id", HS_INTEGER(struct overlap, plain_id), .refers_to = &hs_object_table},
    {"parent_id", HS_ROW_OR_NULL(struct overlap, plain.parent), .refers_to = &hs_object_table},
    {"path_hash", HS_INTEGER(struct overlap, hash), .refers_to = &hs_object_table},
    {"field_name", HS_TEXT(struct overlap, plain.field_name)},
    {"class_name", HS_TEXT(struct overlap, plain.class_name)},
    {"node_id", HS_INTEGER(struct overlap, node), .refers_to = &hs_object_table},
    {"size", HS_INTEGER(struct overlap, size)},
    {"is_overtaken", HS_INTEGER(struct overlap, is_overtaken)},
};

/* The tree of plain shapes, with a row for each node of heap_graph_path_tree that a shape's objects are in.
 */
const struct hs_parted_table hs_plain_path_table = {
    {"__heapsql_plain_path", NULL, HS_ROWS(struct part, overlaps), HS_COLUMNS(overlap_columns),
     .sized_like = &hs_object_table},
    &keys,
    compute_part};

struct object_path {
    struct hs_shape_texts texts;
    hs_string holding_field;
    uint32_t depth;
    bool is_soft;
};

typedef HS_ARRAY(struct object_path) path_array;

static hs_status find_object_path(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct hs_store *store = call.store;
    struct hs_cell id = arguments[0].integer;
    struct hs_path_shapes *shapes;
    HS_TRY(hs_derive(store, &hs_path_shapes_kind, &shapes));
    if (!id.present || !hs_has_path(shapes->paths, id.value))
        return HS_OK;
    uint32_t shape;
    struct hs_shape_facts facts;
    HS_TRY(hs_shape_of(store, shapes, (uint32_t)id.value, &shape));
    HS_TRY(hs_facts_of_shape(store, shapes, shape, &facts));
    struct object_path row = {.depth = shapes->tree.steps.at[shape].depth,
                              .is_soft = shapes->tree.steps.at[shape].is_soft};
    HS_TRY(hs_name_field(call, shapes, facts.own_field, &row.holding_field));
    struct hs_buffer text = hs_buffer_new(call.scratch);
    HS_TRY(hs_describe_shape(store, shapes, shape, &text, &row.texts));
    return HS_PUSH(call.kept, (path_array *)rows, row);
}

static const struct hs_column path_columns[] = {
    {"fingerprint", HS_TEXT(struct object_path, texts.fingerprint),
     .doc = "16 hex digits that identify the path."},
    {"root_type", HS_TEXT(struct object_path, texts.root_type), .doc = "Why the first object is a root."},
    {"path", HS_TEXT(struct object_path, texts.path), .doc = "The steps, as text."},
    {"depth", HS_INTEGER(struct object_path, depth), .doc = "The number of steps; 0 for a root."},
    {"is_soft", HS_INTEGER(struct object_path, is_soft),
     .doc = "Only soft references keep the object alive."},
    {"holding_field", HS_TEXT(struct object_path, holding_field),
     .doc = "The last field on the path that is not the runtime's or a collection's, such as `static "
            "a.Main.cache`."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object to explain."},
};

const struct hs_table_function hs_object_path_function = {
    {"heap_graph_object_path",
     "The group of heap_graph_class_paths that an object is in. No row if it is unreachable.",
     HS_RESULT_ROWS(struct object_path), HS_COLUMNS(path_columns)},
    .argument_count = 1,
    .run = find_object_path,
};
