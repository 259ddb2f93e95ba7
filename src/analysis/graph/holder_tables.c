/* The nodes of a dump's holder tree as rows: all of them, or only its top. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/holder_tree.h"

struct node {
    int64_t hash, count, size, cumulative_count, cumulative_size;
    uint32_t id, parent, example;
    hs_string field_name, class_name;
};

typedef HS_ARRAY(struct node) node_array;

struct reading {
    const struct hs_store *store;
    const struct hs_holder_tree *tree;
    struct hs_cell least;
};

static bool is_large(const void *context, uint32_t step)
{
    const struct reading *reading = context;
    return !reading->least.present || reading->tree->sums.at[step].cumulative_size >= reading->least.value;
}

static uint64_t hash_step(const void *context, uint64_t above, uint32_t number)
{
    const struct reading *reading = context;
    const struct hs_step *step = &reading->tree->steps.at[number];
    return hs_hash_name(hs_hash_name(above, hs_string_bytes(reading->store, step->field_name)),
                        hs_string_bytes(reading->store, step->class_name));
}

/* A node's own totals are what its children leave of the cumulative ones. */
static void subtract_children(const struct hs_holder_tree *tree, const struct hs_marks *shown,
                              struct node *nodes)
{
    for (uint32_t step = 0; step < tree->steps.count; step++) {
        if (!hs_bits_has(&shown->bits, tree->steps.at[step].parent))
            continue;
        struct node *parent = &nodes[hs_marks_below(shown, tree->steps.at[step].parent)];
        parent->count -= tree->sums.at[step].cumulative_count;
        parent->size = hs_wrapping_subtract(parent->size, tree->sums.at[step].cumulative_size);
    }
}

static hs_status find_large_nodes(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const uint32_t dump = hs_find_graph_dump(&call.store->graph, arguments[0].integer, arguments[1].integer);
    if (dump == HS_NONE)
        return HS_OK;
    struct reading reading = {call.store, .least = arguments[2].integer};
    HS_TRY(hs_derive_for_dump(call.store, &hs_holder_tree_kind, dump, &reading.tree));
    const hs_steps *steps = &reading.tree->steps;
    hs_chosen_steps chosen = {0};
    HS_TRY(hs_choose_steps(call.scratch,
                           &(struct hs_step_choice){steps, &reading, is_large, hash_step, &arguments[3]},
                           &chosen));
    struct hs_marks shown = {0};
    for (uint32_t i = 0; i < chosen.count; i++) {
        const uint32_t id = chosen.at[i].step;
        const struct hs_holder_sums sums = reading.tree->sums.at[id];
        HS_TRY(hs_marks_add(call.scratch, &shown, id));
        HS_TRY(HS_PUSH(call.kept, (node_array *)rows,
                       (struct node){(int64_t)chosen.at[i].hash, sums.cumulative_count, sums.cumulative_size,
                                     sums.cumulative_count, sums.cumulative_size, id, steps->at[id].parent,
                                     sums.example, steps->at[id].field_name, steps->at[id].class_name}));
    }
    if (chosen.count)
        subtract_children(reading.tree, &shown, ((node_array *)rows)->at);
    return HS_OK;
}

static hs_status find_all_nodes(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    return find_large_nodes(call, (const struct hs_argument[]){arguments[0], arguments[1], {0}, {0}}, rows);
}

static const struct hs_column columns[] = {
    {"id", HS_INTEGER(struct node, id), .doc = "Identifies the node in this result."},
    {"parent_id", HS_ROW_OR_NULL(struct node, parent),
     .doc = "What holds its objects. NULL for classes, roots, and objects with no single owner."},
    {"holder_hash", HS_INTEGER(struct node, hash), .doc = "The same in every dump and run."},
    {"field_name", HS_TEXT(struct node, field_name),
     .doc = "The holder's field. NULL for an array element, and if the holder has several ways to them."},
    {"class_name", HS_TEXT(struct node, class_name),
     .doc = "The objects' class, as in heap_graph_retained_class."},
    {"self_count", HS_INTEGER(struct node, count), .doc = "The objects held this way."},
    {"self_size", HS_INTEGER(struct node, size), .doc = "Their own and native bytes."},
    {"cumulative_count", HS_INTEGER(struct node, cumulative_count),
     .doc = "Those objects and all that they hold."},
    {"cumulative_size", HS_INTEGER(struct node, cumulative_size), .doc = "Their own and native bytes."},
    {"example_object_id", HS_ROW_OR_NULL(struct node, example), .doc = "The one that retains most."},
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The process."},
    {"in_graph_sample_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "When the dump was taken."},
    /* Only the second function has these. */
    {"in_least_size", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The least cumulative_size, or NULL."},
    {"in_hashes", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "The only holder hashes to give, as group_concat joins them, or NULL. They must include their "
            "ancestors'."},
};

const struct hs_table_function hs_holder_tree_function = {
    {"heap_graph_holder_tree",
     "A dump's dominator tree, merged by field and class so that dumps can be compared. Each class that is "
     "loaded once is at the top, with what its static fields hold.",
     HS_RESULT_ROWS(struct node), .columns = columns, .column_count = HS_COUNT(columns) - 2},
    .argument_count = 2,
    .run = find_all_nodes,
};

const struct hs_table_function hs_large_holders_function = {
    {"heap_graph_large_holders",
     "The top of a dump's heap_graph_holder_tree, which is much quicker to get than all of it.",
     HS_RESULT_ROWS(struct node), HS_COLUMNS(columns)},
    .argument_count = 4,
    .run = find_large_nodes,
};
