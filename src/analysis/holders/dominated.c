/* heap_graph_dominated: the dominator tree below an object, with the children of each row grouped by class.
 * It looks only at the children of the rows that it gives. heap_graph_dominated_entries is the same, with
 * each collection's nodes side by side. */
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/holders/children.h"
#include "analysis/objects/collection_classes.h"

struct row {
    struct hs_totals retained;
    int64_t self_size, example_size;
    hs_u32_array places; /* Only if it will be opened. */
    uint32_t level, count, class_count, example, slot;
    hs_string class_name;
    bool is_rest;
};

typedef HS_ARRAY(struct row) row_array;

struct walk {
    struct hs_pool *pool;
    const struct hs_graph *graph;
    const struct hs_retained *retained;
    uint64_t depth, width;
    uint32_t *rows_by_slot; /* One more than a row of `groups`. Classes of one name share a slot. */
    hs_u32_array children;  /* Places. */
    row_array groups, waiting;
    const struct hs_collection_classes *classes; /* NULL unless nodes are put side by side. */
};

/* Whether it is a collection's node that another of its class dominates. */
static bool is_chained(const struct walk *walk, uint32_t parent, uint32_t place)
{
    const uint32_t class = hs_class_at(walk->retained, place);
    return walk->classes && class != HS_NONE && hs_is_collection_part(walk->classes, class) &&
           hs_slot_at(walk->retained, parent) == hs_slot_at(walk->retained, place);
}

/* Adds to `children` the nodes that are chained to them, and counts each in its group. What they retain is
 * there already. */
static hs_status add_chained(struct walk *walk)
{
    const struct hs_retained *retained = walk->retained;
    for (uint32_t i = 0; i < walk->children.count; i++) {
        HS_TRY(hs_check_cancelled_at(walk->pool->env, i));
        const uint32_t parent = walk->children.at[i];
        if (!is_chained(walk, parent, parent))
            continue;
        struct row *group = &walk->groups.at[walk->rows_by_slot[hs_slot_at(retained, parent)] - 1];
        const uint32_t end = hs_end_of_place(retained, parent);
        for (uint32_t place = parent + 1; place < end; place = hs_end_of_place(retained, place)) {
            if (!is_chained(walk, parent, place))
                continue;
            group->count++;
            hs_accumulate(&group->self_size, hs_size_between(retained, place, place + 1));
            HS_TRY(HS_PUSH(walk->pool, &walk->children, place));
        }
    }
    return HS_OK;
}

static hs_status add_children(struct walk *walk, uint32_t parent)
{
    const uint32_t end = hs_end_of_place(walk->retained, parent);
    for (uint32_t place = parent + 1; place < end; place = hs_end_of_place(walk->retained, place))
        if (!is_chained(walk, parent, place))
            HS_TRY(HS_PUSH(walk->pool, &walk->children, place));
    return HS_OK;
}

static hs_status group_children(struct walk *walk, uint32_t level)
{
    const struct hs_retained *retained = walk->retained;
    walk->groups.count = 0;
    for (uint32_t i = 0; i < walk->children.count; i++) {
        HS_TRY(hs_check_cancelled_at(walk->pool->env, i));
        const uint32_t place = walk->children.at[i];
        const uint32_t object = retained->tree.nodes[place];
        const uint32_t slot = hs_slot_at(walk->retained, place);
        if (!walk->rows_by_slot[slot]) {
            HS_TRY(HS_PUSH(
                walk->pool, &walk->groups,
                (struct row){.level = level,
                             .class_count = 1,
                             .slot = slot,
                             .class_name = hs_stable_class_name(walk->graph, retained->names, object)}));
            walk->rows_by_slot[slot] = walk->groups.count;
        }
        struct row *group = &walk->groups.at[walk->rows_by_slot[slot] - 1];
        const struct hs_totals totals = hs_retained_at(retained, place);
        if (!group->count++ || hs_total_size(totals) > group->example_size) {
            group->example = object;
            group->example_size = hs_total_size(totals);
        }
        hs_add_totals(&group->retained, totals);
        hs_accumulate(&group->self_size, hs_size_between(retained, place, place + 1));
    }
    return HS_OK;
}

static int largest_first(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    if (hs_total_size(a->retained) != hs_total_size(b->retained))
        return hs_total_size(a->retained) > hs_total_size(b->retained) ? -1 : 1;
    return (a->example > b->example) - (a->example < b->example);
}

/* Makes rows of `children`, and has them wait with the largest on top. */
static hs_status add_level(struct walk *walk, uint32_t level)
{
    HS_TRY(group_children(walk, level));
    HS_TRY(add_chained(walk));
    struct row *groups = walk->groups.at;
    if (walk->groups.count)
        qsort(groups, walk->groups.count, sizeof *groups, largest_first);
    const uint32_t shown = (uint32_t)HS_MIN(walk->groups.count, walk->width);
    struct row rest = {.level = level, .example = HS_NONE, .is_rest = true};
    for (uint32_t i = shown; i < walk->groups.count; i++) {
        hs_add_totals(&rest.retained, groups[i].retained);
        hs_accumulate(&rest.self_size, groups[i].self_size);
        rest.count += groups[i].count;
        rest.class_count++;
    }
    for (uint32_t i = 0; i < walk->groups.count; i++)
        walk->rows_by_slot[groups[i].slot] = i + 1;
    for (uint32_t i = 0; level + 1 < walk->depth && i < walk->children.count; i++) {
        const uint32_t place = walk->children.at[i];
        const uint32_t row = walk->rows_by_slot[hs_slot_at(walk->retained, place)] - 1;
        if (row < shown)
            HS_TRY(HS_PUSH(walk->pool, &groups[row].places, place));
    }
    for (uint32_t i = 0; i < walk->groups.count; i++)
        walk->rows_by_slot[groups[i].slot] = 0;
    if (rest.count)
        HS_TRY(HS_PUSH(walk->pool, &walk->waiting, rest));
    for (uint32_t i = shown; i-- > 0;)
        HS_TRY(HS_PUSH(walk->pool, &walk->waiting, groups[i]));
    walk->children.count = 0;
    return HS_OK;
}

static hs_status walk_with(struct hs_derivation call, const struct hs_argument *arguments,
                           const struct hs_collection_classes *classes, void *rows)
{
    enum { OBJECT = 2, DEPTH, WIDTH };
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_graph_dump *dump = hs_dump_argument(graph, arguments);
    struct walk walk = {call.scratch, graph, NULL, hs_limit_of(&arguments[DEPTH]),
                        hs_limit_of(&arguments[WIDTH])};
    walk.classes = classes;
    if (!dump || !walk.depth)
        return HS_OK;
    HS_TRY(hs_derive(call.store, &hs_strong_retained_kind, &walk.retained));
    HS_ALLOC_OR_RETURN(call.scratch, walk.rows_by_slot, (size_t)graph->classes.count + 1);
    HS_TRY(hs_add_places_below(call.scratch, walk.retained, graph, dump, &arguments[OBJECT], &walk.children));
    HS_TRY(add_level(&walk, 0));
    while (walk.waiting.count) {
        const struct row row = walk.waiting.at[--walk.waiting.count];
        HS_TRY(HS_PUSH(call.kept, (row_array *)rows, row));
        for (uint32_t i = 0; i < row.places.count; i++)
            HS_TRY(add_children(&walk, row.places.at[i]));
        hs_free(call.scratch, row.places.at);
        HS_TRY(add_level(&walk, row.level + 1));
    }
    return HS_OK;
}

static hs_status walk_tree(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    return walk_with(call, arguments, NULL, rows);
}

static hs_status walk_entries(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const struct hs_collection_classes *classes;
    HS_TRY(hs_derive(call.store, &hs_collection_classes_kind, &classes));
    return walk_with(call, arguments, classes, rows);
}

static const struct hs_column columns[] = {
    {"level", HS_INTEGER(struct row, level),
     .doc = "0 for the children. A row belongs to the last before it that is a level up."},
    {"class_name", HS_TEXT(struct row, class_name), .doc = "As in heap_graph_retained_class."},
    {"is_rest", HS_INTEGER(struct row, is_rest),
     .doc = "It sums up the classes beyond the limit, and has no name."},
    {"class_count", HS_INTEGER(struct row, class_count), .doc = "How many those are; otherwise 1."},
    {"object_count", HS_INTEGER(struct row, count), .doc = "The children of this class."},
    {"self_size", HS_INTEGER(struct row, self_size), .doc = "Their own bytes."},
    {"retained_count", HS_INTEGER(struct row, retained.count),
     .doc = "The objects that they dominate, and they."},
    {"retained_size", HS_INTEGER(struct row, retained.size), .doc = "The bytes of those."},
    {"retained_native_size", HS_INTEGER(struct row, retained.native_size), .doc = "Their native bytes."},
    {"example_object_id", HS_ROW_OR_NULL(struct row, example), .doc = "The child that retains most."},
    HS_DUMP_ARGUMENTS,
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object, or NULL for the top."},
    {"in_depth", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The levels to give. NULL or negative for all."},
    {"in_max_width", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The same for the classes below each row."},
};

const struct hs_table_function hs_dominated_function = {
    {"heap_graph_dominated",
     "The children of an object in the tree of heap_graph_retained_object, grouped by class and largest "
     "first, "
     "each group followed by its own. It reads only the children of the rows that it gives.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 5,
    .run = walk_tree,
};

const struct hs_table_function hs_dominated_entries_function = {
    {"heap_graph_dominated_entries",
     "As heap_graph_dominated, but a collection's node that another of its class dominates is in the same "
     "row. "
     "So a chain of entries is one level, however long.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 5,
    .run = walk_entries,
};
