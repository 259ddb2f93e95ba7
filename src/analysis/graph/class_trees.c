/* Class trees: a tree of objects, by shortest path or by dominator, with siblings of one class merged and
 * chains of one class folded. Nodes are known by Perfetto's path hash, which also orders their ids. */
#include <endian.h>

#include "analysis/analysis_tables.h"
#include "analysis/graph/retained.h"
#include "analysis/graph/shortest_paths.h"
#include "base/sort.h"

struct node {
    int64_t hash, ts;
    int64_t self_count, self_size, cumulative_count, cumulative_size;
    uint32_t parent, upid;
    hs_string name, root_type, heap_type;
};

struct class_tree {
    const struct hs_root_paths *paths; /* Only in the tree by path. */
    HS_ARRAY(struct node) nodes;       /* In order of creation, so parents first. */
    hs_u32_array order;                /* Nodes by id. */
    uint32_t *ids;                     /* By node. */
    hs_u32_array object_nodes;         /* By object; HS_NONE outside the tree. */
};

struct native_total {
    uint32_t node;
    int64_t count, size;
};

struct builder {
    struct hs_derivation derivation;
    struct class_tree *tree;
    int64_t *name_hashes; /* By class. */
    struct hs_map by_hash, native_places;
    HS_ARRAY(struct native_total) natives;
};

static uint64_t hash_number(uint64_t hash, int64_t number)
{
    uint64_t bytes = htole64((uint64_t)number);
    return hs_fnv(hash, hs_bytes_at(&bytes, sizeof bytes));
}

static hs_status open_builder(struct builder *builder)
{
    const struct hs_store *store = builder->derivation.store;
    const struct hs_graph *graph = &store->graph;
    HS_ALLOC_OR_RETURN(builder->derivation.scratch, builder->name_hashes, graph->classes.count);
    for (uint32_t class = 0; class < graph->classes.count; class ++)
        builder->name_hashes[class] = (int64_t)hs_fnv(
            HS_FNV_START, hs_string_bytes(store, hs_class_display_name(&graph->classes.at[class])));
    hs_u32_array *object_nodes = &builder->tree->object_nodes;
    HS_TRY(HS_EXTEND(builder->derivation.kept, object_nodes, hs_object_count(graph)));
    for (uint32_t object = 0; object < object_nodes->count; object++)
        object_nodes->at[object] = HS_NONE;
    return HS_OK;
}

static hs_status node_for(struct builder *builder, uint32_t object, uint32_t parent, uint32_t *node)
{
    const struct hs_store *store = builder->derivation.store;
    const struct hs_graph *graph = &store->graph;
    struct class_tree *tree = builder->tree;
    const struct hs_object_run *run = HS_RUN_OF(&graph->runs, object);
    hs_string root_type = graph->labels[graph->object_labels.at[object].root_type];
    hs_string heap_type = graph->labels[graph->object_labels.at[object].heap_type];
    uint64_t hash = parent == HS_NONE ? hash_number(hash_number(HS_FNV_START, run->upid), run->ts)
                                      : hash_number(HS_FNV_START, tree->nodes.at[parent].hash);
    hash = hash_number(hash, builder->name_hashes[graph->object_classes.at[object]]);
    hash = hs_fnv(hs_fnv(hash, hs_string_bytes(store, root_type)), hs_string_bytes(store, heap_type));

    *node = hs_map_get(&builder->by_hash, hash);
    if (*node != HS_NONE)
        return HS_OK;
    *node = tree->nodes.count;
    struct node added = {
        .hash = (int64_t)hash,
        .ts = run->ts,
        .parent = parent,
        .upid = run->upid,
        .name = hs_class_display_name(hs_class_of(graph, object)),
        .root_type = root_type,
        .heap_type = heap_type,
    };
    HS_TRY(HS_PUSH(builder->derivation.kept, &tree->nodes, added));
    return hs_map_put(builder->derivation.scratch, &builder->by_hash, hash, *node);
}

static hs_status add_native_size(struct builder *builder, uint32_t node, int64_t size)
{
    uint32_t place = hs_map_get(&builder->native_places, node);
    if (place == HS_NONE) {
        place = builder->natives.count;
        HS_TRY(HS_PUSH(builder->derivation.scratch, &builder->natives, (struct native_total){.node = node}));
        HS_TRY(hs_map_put(builder->derivation.scratch, &builder->native_places, node, place));
    }
    builder->natives.at[place].count += size > 0;
    hs_accumulate(&builder->natives.at[place].size, size);
    return HS_OK;
}

/* `holder` must have been added. An object without a class holds nothing, and is left out. */
static hs_status add_object(struct builder *builder, uint32_t object, uint32_t holder)
{
    const struct hs_graph *graph = &builder->derivation.store->graph;
    const uint32_t *classes = graph->object_classes.at;
    struct class_tree *tree = builder->tree;
    if (classes[object] == HS_NONE)
        return HS_OK;
    uint32_t node = holder == HS_NONE ? HS_NONE : tree->object_nodes.at[holder];
    if (holder == HS_NONE || builder->name_hashes[classes[holder]] != builder->name_hashes[classes[object]])
        HS_TRY(node_for(builder, object, node, &node));
    tree->object_nodes.at[object] = node;
    tree->nodes.at[node].self_count++;
    hs_accumulate(&tree->nodes.at[node].self_size, hs_ints_get(&graph->self_sizes, object));
    int64_t native_size = hs_sparse_get(&graph->native_sizes, object);
    return native_size ? add_native_size(builder, node, native_size) : HS_OK;
}

static hs_status add_native_nodes(struct builder *builder)
{
    struct hs_store *store = builder->derivation.store;
    struct hs_buffer name = hs_buffer_new(builder->derivation.scratch);
    for (uint32_t i = 0; i < builder->natives.count; i++) {
        struct native_total native = builder->natives.at[i];
        if (native.size <= 0)
            continue;
        struct node node = builder->tree->nodes.at[native.node];
        node.hash = (int64_t)hs_fnv(hash_number(HS_FNV_START, node.hash), hs_text("native"));
        node.parent = native.node;
        node.self_count = native.count;
        node.self_size = native.size;
        hs_buffer_add_text(hs_buffer_reset(&name), "[native] ");
        hs_buffer_add(&name, hs_string_bytes(store, node.name));
        HS_TRY(hs_intern_buffer(store, &name, &node.name));
        HS_TRY(hs_intern_text(store, "HEAP_TYPE_NATIVE", &node.heap_type));
        HS_TRY(HS_PUSH(builder->derivation.kept, &builder->tree->nodes, node));
    }
    return HS_OK;
}

static hs_status finish(struct builder *builder)
{
    struct class_tree *tree = builder->tree;
    HS_TRY(add_native_nodes(builder));
    hs_pool_clear(builder->derivation.scratch);
    uint32_t count = tree->nodes.count;
    uint64_t *keys;
    HS_ALLOC_OR_RETURN(builder->derivation.scratch, keys, count);
    HS_ALLOC_OR_RETURN(builder->derivation.kept, tree->ids, count);
    HS_TRY(HS_EXTEND(builder->derivation.kept, &tree->order, count));
    for (uint32_t i = count; i-- > 0;) {
        struct node *node = &tree->nodes.at[i];
        node->cumulative_count += node->self_count;
        hs_accumulate(&node->cumulative_size, node->self_size);
        if (node->parent != HS_NONE) {
            struct node *parent = &tree->nodes.at[node->parent];
            parent->cumulative_count += node->cumulative_count;
            hs_accumulate(&parent->cumulative_size, node->cumulative_size);
        }
        keys[i] = hs_signed_key(node->hash);
        tree->order.at[i] = i;
    }
    HS_TRY(hs_sort_by_key(builder->derivation.kept->env, keys, tree->order.at, count));
    for (uint32_t id = 0; id < count; id++)
        tree->ids[tree->order.at[id]] = id;
    return HS_OK;
}

static bool has_edges(const struct hs_graph *graph)
{
    for (uint32_t reference = 0; reference < graph->targets.count; reference++)
        if (hs_followed_target(graph, reference) != HS_NONE)
            return true;
    return false;
}

/* Most holders have a lower id than what they hold. For the others, the path is added from its top. */
static hs_status compute_by_path(struct hs_derivation derivation, void *result)
{
    const struct hs_root_paths *paths;
    HS_TRY(hs_derive(derivation.store, &hs_bare_paths_kind, &paths));
    ((struct class_tree *)result)->paths = paths;
    const struct hs_graph *graph = &derivation.store->graph;
    struct builder builder = {.derivation = derivation, .tree = result};
    HS_TRY(open_builder(&builder));
    if (!has_edges(graph))
        return HS_OK; /* Perfetto leaves even the roots out then, and scripts see that. */
    const uint32_t *object_nodes = builder.tree->object_nodes.at;
    hs_u32_array waiting = {0};
    for (uint32_t start = 0; start < hs_object_count(graph); start++) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, start));
        if (!hs_has_path(paths, start))
            continue;
        uint32_t holder = start;
        for (; holder != HS_NONE && object_nodes[holder] == HS_NONE; holder = hs_holder_in(paths, holder))
            HS_TRY(HS_PUSH(derivation.scratch, &waiting, holder));
        for (; waiting.count; holder = waiting.at[--waiting.count])
            HS_TRY(add_object(&builder, HS_LAST(&waiting), holder));
    }
    return finish(&builder);
}

static hs_status compute_by_dominator(struct hs_derivation derivation, void *result)
{
    const struct hs_retained *retained;
    struct builder builder = {.derivation = derivation, .tree = result};
    HS_TRY(hs_derive(derivation.store, &hs_retained_kind, &retained));
    HS_TRY(open_builder(&builder));
    const struct hs_dominator_tree *tree = &retained->tree;
    for (uint32_t place = 0; place < tree->count; place++) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, place));
        uint32_t dominator = tree->dominators[place];
        HS_TRY(add_object(&builder, tree->nodes[place],
                          dominator == HS_NONE ? HS_NONE : tree->nodes[dominator]));
    }
    return finish(&builder);
}

static const struct hs_derived_kind by_path = {sizeof(struct class_tree), compute_by_path, "path_class_tree"};
static const struct hs_derived_kind by_dominator = {sizeof(struct class_tree), compute_by_dominator,
                                                    "dominator_class_tree"};

#define NODE_READER(name, cell)                                                                              \
    static struct hs_cell name(const void *source, uint32_t id)                                              \
    {                                                                                                        \
        const struct class_tree *tree = source;                                                              \
        const struct node *node = &tree->nodes.at[tree->order.at[id]];                                       \
        return cell;                                                                                         \
    }

NODE_READER(read_ts, hs_integer(node->ts))
NODE_READER(read_upid, hs_integer(node->upid))
NODE_READER(read_parent, node->parent == HS_NONE ? HS_NULL : hs_integer(tree->ids[node->parent]))
NODE_READER(read_name, hs_string_cell(node->name))
NODE_READER(read_root_type, hs_string_cell(node->root_type))
NODE_READER(read_heap_type, hs_string_cell(node->heap_type))
NODE_READER(read_self_count, hs_integer(node->self_count))
NODE_READER(read_self_size, hs_integer(node->self_size))
NODE_READER(read_cumulative_count, hs_integer(node->cumulative_count))
NODE_READER(read_cumulative_size, hs_integer(node->cumulative_size))
NODE_READER(read_hash, hs_integer(node->hash))

static const struct hs_column node_columns[] = {
    {"id", HS_ROW_NUMBER},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, read_ts)},
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, read_upid)},
    {"parent_id", HS_DERIVED(HS_TYPE_INTEGER, read_parent), .refers_to = &hs_object_table},
    {"name", HS_DERIVED(HS_TYPE_TEXT, read_name), .refers_to = &hs_class_table},
    {"root_type", HS_DERIVED(HS_TYPE_TEXT, read_root_type)},
    {"heap_type", HS_DERIVED(HS_TYPE_TEXT, read_heap_type)},
    {"self_count", HS_DERIVED(HS_TYPE_INTEGER, read_self_count)},
    {"self_size", HS_DERIVED(HS_TYPE_INTEGER, read_self_size)},
    {"cumulative_count", HS_DERIVED(HS_TYPE_INTEGER, read_cumulative_count)},
    {"cumulative_size", HS_DERIVED(HS_TYPE_INTEGER, read_cumulative_size)},
    {"path_hash", HS_DERIVED(HS_TYPE_INTEGER, read_hash), .sorted = true, .refers_to = &hs_object_table},
};

const struct hs_table hs_path_class_tree_table = {
    .name = "__heapsql_path_class_tree",
    HS_ROWS(struct class_tree, order),
    HS_COLUMNS(node_columns),
    .derived = &by_path,
    .sized_like = &hs_object_table,
};

const struct hs_table hs_dominator_class_tree_table = {
    .name = "__heapsql_dominator_class_tree",
    HS_ROWS(struct class_tree, order),
    HS_COLUMNS(node_columns),
    .derived = &by_dominator,
    .sized_like = &hs_object_table,
};

static struct hs_cell read_holder(const void *source, uint32_t object)
{
    const struct class_tree *tree = source;
    return tree->paths ? hs_row_or_null(hs_holder_in(tree->paths, object)) : HS_NULL;
}

static struct hs_cell read_object_hash(const void *source, uint32_t object)
{
    const struct class_tree *tree = source;
    uint32_t node = tree->object_nodes.at[object];
    return node == HS_NONE ? HS_NULL : hs_integer(tree->nodes.at[node].hash);
}

static struct hs_cell read_parent_hash(const void *source, uint32_t object)
{
    const struct class_tree *tree = source;
    uint32_t node = tree->object_nodes.at[object];
    uint32_t parent = node == HS_NONE ? HS_NONE : tree->nodes.at[node].parent;
    return hs_integer(parent == HS_NONE ? 0 : tree->nodes.at[parent].hash);
}

static const struct hs_column object_columns[] = {
    {"id", HS_ROW_NUMBER},
    {"path_hash", HS_DERIVED(HS_TYPE_INTEGER, read_object_hash), .refers_to = &hs_object_table},
    {"parent_path_hash", HS_DERIVED(HS_TYPE_INTEGER, read_parent_hash), .refers_to = &hs_object_table},
    {"holder_id", HS_DERIVED(HS_TYPE_INTEGER, read_holder), .refers_to = &hs_object_table},
};

const struct hs_table hs_path_tree_object_table = {
    .name = "__heapsql_path_tree_object",
    HS_ROWS(struct class_tree, object_nodes),
    HS_COLUMNS(object_columns),
    .derived = &by_path,
    .sized_like = &hs_object_table,
};

const struct hs_table hs_dominator_tree_object_table = {
    .name = "__heapsql_dominator_tree_object",
    HS_ROWS(struct class_tree, object_nodes),
    HS_COLUMNS(object_columns),
    .derived = &by_dominator,
    .sized_like = &hs_object_table,
};
