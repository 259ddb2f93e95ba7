/* heap_graph_holders: a search backwards from a group. It passes through arrays and the fields of
 * collections, and makes a node of each field of the program, each static field and each kind of root. Nodes
 * are opened level by level, and no object is searched from twice. */
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/graph/origins.h"
#include "analysis/holders/cuts.h"

/* With a limit, these bound the work however large the group is. */
enum {
    ROWS_PER_WIDTH = 5,
    MOST_STARTS = 1000,
    SIDE_BUDGET = 1 << 14,
    CUT_SIDE_BUDGET = 1 << 20,
    LEAST_SIDES = 8
};

struct node {
    hs_u32_array objects; /* The owners of the field, or the roots. */
    uint32_t parent, level, first_child, shown_count, holder_count, sibling_count;
    uint32_t id, parent_id, count, example;
    hs_string field_name, class_name, root_type;
    bool is_static, is_repeat, is_open, is_partial;
};

typedef HS_ARRAY(struct node) node_array;

struct search {
    struct hs_pool *pool;
    struct hs_held_heap heap;
    const struct hs_cut *cut; /* May be NULL. */
    uint32_t width;           /* HS_NONE without a limit. */
    struct hs_bits members;   /* By place, as are the next. */
    struct hs_bits loaders;   /* The members that have loaded a class. */
    struct hs_bits in_loader; /* What those dominate. */
    hs_string loader_link;
    uint32_t sides_left;
    bool is_partial;
    node_array nodes;        /* The first stands for the group. */
    struct hs_map searchers; /* From an object to the node that has searched from it. */

    /* Of the node that is being opened. */
    uint32_t current;
    hs_u32_array queue;
    node_array found;
    struct hs_map found_rows, found_owners;
};

static bool is_at_or_above_current(const struct search *search, uint32_t node)
{
    uint32_t at = search->current;
    while (at != HS_NONE && at > node)
        at = search->nodes.at[at].parent;
    return at == node;
}

/* So a list or a tree of the program's own is one step. */
static bool is_recursive(const struct search *search, hs_string field_name)
{
    for (uint32_t at = search->current; at != HS_NONE; at = search->nodes.at[at].parent)
        if (search->nodes.at[at].field_name == field_name)
            return true;
    return false;
}

static hs_status enqueue(struct search *search, uint32_t object)
{
    const uint32_t searcher = hs_map_get(&search->searchers, object);
    if (searcher != HS_NONE) {
        search->nodes.at[search->current].is_repeat |= !is_at_or_above_current(search, searcher);
        return HS_OK;
    }
    HS_TRY(hs_map_put(search->pool, &search->searchers, object, search->current));
    return HS_PUSH(search->pool, &search->queue, object);
}

static hs_status add_holder(struct search *search, struct node holder, uint32_t object)
{
    holder.class_name = hs_stable_class_name(search->heap.graph, search->heap.retained->names, object);
    const uint64_t key = hs_pair(holder.root_type, holder.root_type ? holder.class_name : holder.field_name);
    uint32_t row = hs_map_get(&search->found_rows, key);
    if (row == HS_NONE) {
        row = search->found.count;
        holder.example = object;
        HS_TRY(HS_PUSH(search->pool, &search->found, holder));
        HS_TRY(hs_map_put(search->pool, &search->found_rows, key, row));
    }
    if (hs_map_get(&search->found_owners, hs_pair(object, row)) != HS_NONE)
        return HS_OK;
    HS_TRY(hs_map_put(search->pool, &search->found_owners, hs_pair(object, row), 0));
    search->found.at[row].count++;
    return HS_PUSH(search->pool, &search->found.at[row].objects, object);
}

/* A loader, its classes and their instances hold each other, so only a field outside them is an answer. */
static bool is_of_member_loader(const struct search *search, uint32_t object)
{
    const struct hs_held_heap *heap = &search->heap;
    const struct hs_class *class = hs_class_of(heap->graph, object);
    if (!search->loaders.words.count || !class)
        return false;
    const bool is_class_object = search->loader_link && hs_bits_has(&heap->sides->statics_classes,
                                                                    heap->graph->object_classes.at[object]);
    const uint32_t loader =
        is_class_object ? hs_follow(heap->graph, object, search->loader_link) : class->loader;
    return loader != HS_NONE && hs_bits_has(&search->loaders, heap->retained->places.at[loader]);
}

/* A thread's own fields, such as `threadLocals`, are the runtime's, but the program fills them. */
static bool is_passed_over(struct hs_bytes field)
{
    return hs_starts_with(hs_after_last(field, '.'), "<") ||
           (hs_is_plumbing_name(field) && !hs_starts_with(field, "java.lang.Thread."));
}

static hs_status follow_back(struct search *search, uint32_t reference)
{
    const struct hs_store *store = search->heap.store;
    const uint32_t owner = hs_owner_of(&store->graph, reference);
    if (search->cut &&
        (hs_bits_has(&search->cut->ignored, reference) || !hs_bits_has(&search->cut->alive, owner)))
        return HS_OK;
    if (hs_bits_has(&search->in_loader, search->heap.retained->places.at[owner]))
        return HS_OK;
    const hs_string declared = hs_declared_field_name(&store->graph, owner, reference);
    if (!declared || is_of_member_loader(search, owner))
        return enqueue(search, owner);
    const hs_string name = hs_stable_field_name(&store->graph, search->heap.retained->names, owner, declared);
    if (hs_is_static_field(&search->heap, owner, reference))
        return add_holder(search, (struct node){.field_name = name, .is_static = true}, owner);
    if (is_passed_over(hs_string_bytes(store, name)) || is_recursive(search, name))
        return enqueue(search, owner);
    const uint32_t searcher = hs_map_get(&search->searchers, owner);
    return searcher != HS_NONE && is_at_or_above_current(search, searcher)
               ? HS_OK
               : add_holder(search, (struct node){.field_name = name}, owner);
}

/* Takes up to `most` of its side references, evenly spread. */
static hs_status search_from(struct search *search, uint32_t object, uint32_t most, uint32_t *taken)
{
    const struct hs_held_heap *heap = &search->heap;
    const uint8_t label = heap->graph->object_labels.at[object].root_type;
    *taken = 0;
    if (label)
        HS_TRY(add_holder(search, (struct node){.root_type = heap->graph->labels[label]}, object));
    else
        HS_TRY(follow_back(search, hs_last_reference(heap->paths, object)));
    /* A running thread lives whoever refers to it. */
    if (hs_is_thread_root(heap->store, object) &&
        (search->current || !hs_bits_has(&search->members, heap->retained->places.at[object])))
        return HS_OK;
    const struct hs_range sides = hs_sides_of(heap->sides, object);
    const uint64_t count = sides.end - sides.begin;
    *taken = (uint32_t)HS_MIN(count, most);
    search->is_partial |= *taken < count;
    for (uint32_t i = 0; i < *taken; i++)
        HS_TRY(follow_back(search, heap->sides->references.at[sides.begin + i * count / *taken]));
    return HS_OK;
}

static hs_status find_holders(struct search *search)
{
    const bool is_bounded = search->width != HS_NONE;
    const hs_u32_array objects = search->nodes.at[search->current].objects;
    const uint32_t starts = is_bounded ? HS_MIN(objects.count, MOST_STARTS) : objects.count;
    search->is_partial |= starts < objects.count;
    search->queue.count = search->found.count = 0;
    for (uint64_t i = 0; i < starts; i++)
        HS_TRY(enqueue(search, objects.at[i * objects.count / starts]));
    uint32_t allowed = search->sides_left / 2;
    for (uint32_t head = 0, taken; head < search->queue.count; head++) {
        HS_TRY(hs_check_cancelled_at(search->pool->env, head));
        const uint32_t share = HS_MIN(allowed / (search->queue.count - head) + LEAST_SIDES, allowed);
        HS_TRY(search_from(search, search->queue.at[head], is_bounded ? share : HS_NONE, &taken));
        allowed -= is_bounded ? taken : 0;
        search->sides_left -= is_bounded ? taken : 0;
    }
    hs_free(search->pool, search->found_rows.entries);
    hs_free(search->pool, search->found_owners.entries);
    search->found_rows = search->found_owners = (struct hs_map){0};
    return HS_OK;
}

static int most_objects_first(const void *left, const void *right, void *store)
{
    const struct node *a = left;
    const struct node *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->example != b->example)
        return a->example < b->example ? -1 : 1;
    return hs_compare(hs_string_bytes(store, a->field_name), hs_string_bytes(store, b->field_name));
}

static hs_status open_nodes(struct search *search, struct hs_store *store)
{
    const uint64_t most_nodes = (uint64_t)search->width * ROWS_PER_WIDTH + 1;
    for (; search->current < search->nodes.count && search->nodes.count < most_nodes; search->current++) {
        struct node *node = &search->nodes.at[search->current];
        if (!node->is_open)
            continue;
        HS_TRY(find_holders(search));
        if (search->found.count)
            qsort_r(search->found.at, search->found.count, sizeof *node, most_objects_first, store);
        const uint32_t shown = HS_MIN(search->found.count, search->width);
        for (uint32_t i = 0; i < shown; i++) {
            struct node *child = &search->found.at[i];
            child->parent = search->current;
            child->level = search->current ? node->level + 1 : 0;
            child->sibling_count = search->found.count;
            child->is_open = !child->root_type && !child->is_static;
        }
        node->is_open = false;
        node->first_child = search->nodes.count;
        node->holder_count = search->found.count;
        node->shown_count = shown;
        HS_TRY(HS_APPEND(search->pool, &search->nodes, search->found.at, shown));
    }
    return HS_OK;
}

/* Appends up to `most` of the members that have other paths, or that have none, evenly spread. */
static hs_status take_members(struct search *search, const struct hs_bits *members, bool have_others,
                              uint64_t most)
{
    const uint64_t *others = search->heap.sides->has_other_path.words.at;
    const uint64_t flip = have_others ? 0 : ~(uint64_t)0;
    uint64_t count = 0;
    for (uint32_t word = 0; word < members->words.count; word++)
        count += (uint64_t)__builtin_popcountll(members->words.at[word] & (others[word] ^ flip));
    most = HS_MIN(most, count);
    search->is_partial |= most < count;
    uint64_t passed = 0;
    uint64_t taken = 0;
    for (uint32_t word = 0; taken < most; word++) {
        for (uint64_t bits = members->words.at[word] & (others[word] ^ flip); bits; bits &= bits - 1) {
            if (passed++ * most < taken * count)
                continue;
            taken++;
            HS_TRY(HS_PUSH(search->pool, &search->nodes.at[0].objects,
                           search->heap.retained->tree.nodes[word * 64 + (uint32_t)__builtin_ctzll(bits)]));
        }
    }
    return HS_OK;
}

static hs_status find_member_loaders(struct search *search)
{
    const struct hs_graph *graph = search->heap.graph;
    const struct hs_retained *retained = search->heap.retained;
    search->loader_link = hs_find_string(search->heap.store, hs_text("<classloader>"));
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        const uint32_t loader = graph->classes.at[row].loader;
        if (loader != HS_NONE && hs_bits_has(&search->members, retained->places.at[loader]))
            HS_TRY(hs_bits_add(search->pool, &search->loaders, retained->places.at[loader]));
    }
    for (uint32_t place = 0; (place = hs_bits_next(&search->loaders, place, HS_NONE)) != HS_NONE;)
        for (const uint32_t end = hs_end_of_place(retained, place); place < end; place++)
            HS_TRY(hs_bits_add(search->pool, &search->in_loader, place));
    return HS_OK;
}

static hs_status start_from(struct search *search, struct hs_bits *members)
{
    for (uint32_t place = 0; search->cut && (place = hs_bits_next(members, place, HS_NONE)) != HS_NONE;
         place++)
        if (!hs_bits_has(&search->cut->alive, search->heap.retained->tree.nodes[place]))
            hs_bits_clear(members, place);
    search->members = *members;
    HS_TRY(find_member_loaders(search));
    HS_TRY(HS_PUSH(search->pool, &search->nodes,
                   (struct node){.parent = HS_NONE, .id = HS_NONE, .is_open = true}));
    const bool is_bounded = search->width != HS_NONE;
    HS_TRY(take_members(search, members, true, is_bounded ? MOST_STARTS / 2 : HS_NONE));
    return take_members(search, members, false,
                        is_bounded ? MOST_STARTS - search->nodes.at[0].objects.count : HS_NONE);
}

static hs_status list_in_preorder(struct search *search, struct hs_pool *pool, node_array *rows)
{
    hs_u32_array waiting = {0};
    HS_TRY(HS_PUSH(search->pool, &waiting, 0));
    while (waiting.count) {
        struct node *node = &search->nodes.at[waiting.at[--waiting.count]];
        for (uint32_t i = node->shown_count; i-- > 0;)
            HS_TRY(HS_PUSH(search->pool, &waiting, node->first_child + i));
        if (node->parent == HS_NONE)
            continue;
        node->id = rows->count;
        node->parent_id = search->nodes.at[node->parent].id;
        node->is_partial = search->is_partial;
        HS_TRY(HS_PUSH(pool, rows, *node));
    }
    return HS_OK;
}

static hs_status search_holders(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { FIELDS = 2, CLASSES, WIDTH };
    const char *name = hs_holders_function.table.name;
    const struct hs_cell width = arguments[WIDTH].integer;
    const bool has_cut =
        arguments[FIELDS].type != HS_ARGUMENT_NULL || arguments[CLASSES].type != HS_ARGUMENT_NULL;
    struct hs_group group;
    struct hs_cut cut;
    HS_TRY(hs_read_group(call, name, arguments, &group));
    if (has_cut)
        HS_TRY(hs_make_cut(call, name, arguments + FIELDS, &cut));
    struct search search = {call.scratch, group.heap, has_cut ? &cut : NULL,
                            width.present ? (uint32_t)HS_MIN((uint64_t)width.value, HS_NONE) : HS_NONE,
                            .sides_left = has_cut ? CUT_SIDE_BUDGET : SIDE_BUDGET};
    HS_TRY(start_from(&search, &group.members));
    HS_TRY(open_nodes(&search, call.store));
    return list_in_preorder(&search, call.kept, rows);
}

static const struct hs_column columns[] = {
    {"id", HS_INTEGER(struct node, id), .doc = "Numbers the rows, each before those that hold it."},
    {"parent_id", HS_ROW_OR_NULL(struct node, parent_id),
     .doc = "The row whose objects it holds. NULL if it holds members."},
    {"level", HS_INTEGER(struct node, level), .doc = "0 if it holds members."},
    {"field_name", HS_TEXT(struct node, field_name), .doc = "The field. NULL for a root."},
    {"is_static", HS_INTEGER(struct node, is_static), .doc = "It is a static field, where the search ends."},
    {"root_type", HS_TEXT(struct node, root_type), .doc = "Why its objects are roots, where it ends too."},
    {"class_name", HS_TEXT(struct node, class_name), .doc = "The class of the example."},
    {"object_count", HS_INTEGER(struct node, count),
     .doc = "The objects found that have the field, or are roots."},
    {"example_object_id", HS_INTEGER(struct node, example), .doc = "One of them."},
    {"holder_count", HS_INTEGER(struct node, holder_count),
     .doc = "The rows found just below it, listed or not."},
    {"sibling_count", HS_INTEGER(struct node, sibling_count), .doc = "The same for its parent."},
    {"is_repeat", HS_INTEGER(struct node, is_repeat),
     .doc = "Holders of its objects belong to another branch."},
    {"is_open", HS_INTEGER(struct node, is_open),
     .doc = "The limit was reached before its holders were sought."},
    {"is_partial", HS_INTEGER(struct node, is_partial),
     .doc = "The whole tree is from a sample of the objects or references, so it may lack holders."},
    HS_GROUP_ARGUMENTS,
    HS_CUT_ARGUMENTS,
    {"in_max_width", HS_ALWAYS_NULL(HS_TYPE_INTEGER),
     .doc =
         "The most rows just below any one. The tree then has about five times as many, and large groups are "
         "sampled. NULL or negative for all."},
};

const struct hs_table_function hs_holders_function = {
    {"heap_graph_holders",
     "Every holder of a group of objects, as a tree that leads from them to static fields and roots. It "
     "passes over arrays, the fields of collections and of the runtime other than a thread's, and a member "
     "loader's own classes and instances. With fields or classes to do without, it is about the members that "
     "would stay.",
     HS_RESULT_ROWS(struct node), HS_COLUMNS(columns)},
    .argument_count = 5,
    .run = search_holders,
};
