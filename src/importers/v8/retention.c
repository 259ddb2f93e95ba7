/* Which edges keep their targets alive, and which nodes are roots. The rules are those of Chrome's DevTools,
 * so that retained sizes are too. */
#include "analysis/graph/marking.h"
#include "importers/v8/state.h"

struct search {
    struct hs_v8_import *import;
    struct hs_graph *graph;
    struct hs_pool *kept;
    struct hs_bits reached;
    hs_u32_array starts;
};

/* What the table and the key of a pair both know: the table's id, or failing that the key and the value. */
static uint64_t pair_mark(const struct search *search, uint32_t key, uint32_t reference)
{
    const uint32_t table_id = search->import->numbers.at[hs_v8_edge_name(search->import, reference)];
    return table_id == HS_NONE ? hs_pair(key, search->graph->targets.at[reference])
                               : hs_pair(HS_NONE, table_id);
}

/* A WeakMap's value has an edge from the table and one from the key. Only the key's counts. The table's
 * follows its weak ones to the key and to the value. */
static hs_status sort_pair(struct search *search, uint32_t owner, uint32_t reference, struct hs_map *tables)
{
    struct hs_v8_import *import = search->import;
    struct hs_graph *graph = search->graph;
    if (hs_v8_node(import, owner)->type != HS_V8_ARRAY)
        return HS_PUSH(search->kept, &graph->snapshots.ephemerons, (struct hs_ephemeron){reference});
    hs_bits_set(&graph->unfollowed, reference);
    const uint32_t key =
        graph->targets.at[reference - HS_MIN(2, reference - graph->first_references.at[owner])];
    return hs_map_put(&import->pool, tables, pair_mark(search, key, reference), owner);
}

static hs_status find_weak_edges(struct search *search)
{
    const struct hs_v8_import *import = search->import;
    struct hs_graph *graph = search->graph;
    const uint32_t first_pair = graph->snapshots.ephemerons.count;
    const uint32_t root_end = hs_references_of(graph, import->objects.begin).end;
    struct hs_map tables = {0};
    HS_TRY(hs_bits_cover(search->kept, &graph->unfollowed, import->references.end));
    for (uint32_t reference = import->references.begin; reference < import->references.end; reference++) {
        const enum hs_v8_edge edge = hs_v8_edge(import, reference);
        if (edge == HS_V8_WEAK || (edge == HS_V8_SHORTCUT && reference >= root_end))
            hs_bits_set(&graph->unfollowed, reference);
        else if (hs_v8_link_word(import, reference) == HS_WORD_PAIR)
            HS_TRY(sort_pair(search, hs_owner_of(graph, reference), reference, &tables));
    }
    uint32_t count = first_pair;
    for (uint32_t i = first_pair; i < graph->snapshots.ephemerons.count; i++) {
        struct hs_ephemeron pair = graph->snapshots.ephemerons.at[i];
        pair.table =
            hs_map_get(&tables, pair_mark(search, hs_owner_of(graph, pair.reference), pair.reference));
        if (pair.table != HS_NONE && graph->targets.at[pair.reference] != HS_NONE)
            graph->snapshots.ephemerons.at[count++] = pair;
    }
    graph->snapshots.ephemerons.count = count;
    return HS_OK;
}

static hs_status reach_from_starts(struct search *search)
{
    HS_TRY(hs_mark_reached(&search->import->pool, search->graph, search->graph->unfollowed, search->starts,
                           &search->reached));
    search->starts.count = 0;
    return HS_OK;
}

static hs_status add_root(struct search *search, uint32_t object, const char *type)
{
    return hs_root_label(&search->import->trackers->graphs, type, HS_ROOT_OTHER,
                         &search->graph->object_labels.at[object].root_type);
}

/* The first node and `(GC roots)` only list others. With those as roots, no one object dominates the heap. */
static hs_status add_listed_roots(struct search *search, uint32_t list)
{
    const struct hs_v8_import *import = search->import;
    for (struct hs_range set = hs_references_of(search->graph, list); set.begin < set.end; set.begin++) {
        const uint32_t root = hs_followed_target(search->graph, set.begin);
        if (root == HS_NONE)
            continue;
        HS_TRY(hs_bits_add(search->kept, &search->graph->snapshots.repeats, set.begin));
        const bool is_global = hs_v8_edge(import, set.begin) == HS_V8_SHORTCUT;
        HS_TRY(add_root(search, root, is_global ? "GLOBAL_OBJECT" : "ENGINE"));
        if (is_global || hs_v8_node_word(import, root) == HS_WORD_DOM_ROOTS)
            HS_TRY(HS_PUSH(&search->import->pool, &search->starts, root));
    }
    return HS_OK;
}

static hs_status add_roots(struct search *search)
{
    const struct hs_v8_import *import = search->import;
    const uint32_t top = import->objects.begin;
    HS_TRY(add_root(search, top, "ENGINE"));
    for (struct hs_range set = hs_references_of(search->graph, top); set.begin < set.end; set.begin++) {
        const uint32_t list = hs_followed_target(search->graph, set.begin);
        if (list != HS_NONE && !search->graph->object_labels.at[list].root_type &&
            hs_v8_node_word(import, list) == HS_WORD_GC_ROOTS) {
            HS_TRY(add_root(search, list, "ENGINE"));
            HS_TRY(add_listed_roots(search, list));
        }
    }
    return add_listed_roots(search, top);
}

/* What the global object reaches belongs to the program, whatever the engine or a debugger has of it too. */
static hs_status find_inward_edges(struct search *search)
{
    const struct hs_v8_import *import = search->import;
    struct hs_graph *graph = search->graph;
    const bool has_global = search->starts.count;
    HS_TRY(reach_from_starts(search));
    for (uint32_t object = import->objects.begin + 1; has_global && object < import->objects.end; object++) {
        if (hs_bits_has(&search->reached, object))
            continue;
        for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++)
            if (hs_bits_has(&search->reached, hs_followed_target(graph, set.begin)))
                HS_TRY(hs_bits_add(search->kept, &graph->snapshots.bypassed, set.begin));
    }
    return HS_OK;
}

/* While V8 optimises a function, it has handles to the objects that the function uses. So a handle is no
 * holder of what something else holds too. The strong roots that have names are there for good. */
static hs_status reach_from_roots(struct search *search)
{
    struct hs_v8_import *import = search->import;
    struct hs_graph *graph = search->graph;
    hs_u32_array handles = {0};
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        if (!graph->object_labels.at[object].root_type || hs_v8_node_word(import, object) != HS_WORD_HANDLES)
            continue;
        for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++) {
            const bool is_numbered =
                hs_v8_is_element(import, set.begin) || hs_v8_link_word(import, set.begin) == HS_WORD_NUMBERED;
            if (!is_numbered || hs_followed_target(graph, set.begin) == HS_NONE)
                continue;
            HS_TRY(HS_PUSH(&import->pool, &handles, set.begin));
            hs_bits_set(&graph->unfollowed, set.begin);
        }
    }
    HS_TRY(HS_PUSH(&import->pool, &search->starts, import->objects.begin));
    HS_TRY(reach_from_starts(search));
    for (uint32_t i = 0; i < handles.count; i++) {
        const uint32_t handle = handles.at[i];
        const uint32_t target = graph->targets.at[handle];
        hs_bits_clear(&graph->unfollowed, handle);
        HS_TRY(hs_bits_add(search->kept, &graph->snapshots.detours, handle));
        HS_TRY(hs_bits_has(&search->reached, target)
                   ? hs_bits_add(search->kept, &graph->snapshots.repeats, handle)
                   : HS_PUSH(&import->pool, &search->starts, target));
    }
    return reach_from_starts(search);
}

static uint32_t next_unreached(const struct search *search, uint32_t object)
{
    while (object < search->import->objects.end && hs_bits_has(&search->reached, object))
        object++;
    return object;
}

/* V8 collects garbage before a snapshot, so what no root reaches is alive too. Those of them that nothing
 * holds become roots, and then all that are left, which hold each other. */
static hs_status adopt_orphans(struct search *search)
{
    struct hs_v8_import *import = search->import;
    const struct hs_range all = import->objects;
    struct hs_bits held = {0};
    for (uint32_t object = all.begin; (object = next_unreached(search, object)) < all.end; object++) {
        for (struct hs_range set = hs_references_of(search->graph, object); set.begin < set.end;
             set.begin++) {
            const uint32_t target = hs_followed_target(search->graph, set.begin);
            if (target != HS_NONE && target != object)
                HS_TRY(hs_bits_add(&import->pool, &held, target));
        }
    }
    for (int round = 0; round < 2; round++) {
        for (uint32_t object = all.begin; (object = next_unreached(search, object)) < all.end; object++) {
            if (!round && hs_bits_has(&held, object))
                continue;
            HS_TRY(add_root(search, object, "NO_KNOWN_HOLDER"));
            HS_TRY(HS_PUSH(&import->pool, &search->starts, object));
        }
        for (uint32_t i = 0; i < search->starts.count; i++)
            for (struct hs_range set = hs_references_of(search->graph, search->starts.at[i]);
                 set.begin < set.end; set.begin++)
                HS_TRY(hs_bits_add(search->kept, &search->graph->snapshots.detours, set.begin));
        HS_TRY(reach_from_starts(search));
    }
    return HS_OK;
}

/* Code, shapes and the stack hold objects only for a while, and by nothing that the program names. */
static hs_status find_detours(struct search *search)
{
    const struct hs_v8_import *import = search->import;
    struct hs_bits *detours = &search->graph->snapshots.detours;
    HS_TRY(hs_bits_cover(search->kept, detours, import->references.end));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        const enum hs_v8_type type = hs_v8_node(import, object)->type;
        if (type == HS_V8_CODE || type == HS_V8_SHAPE ||
            (type == HS_V8_SYNTHETIC && hs_v8_node_word(import, object) == HS_WORD_PASSING_ROOTS))
            for (struct hs_range set = hs_references_of(search->graph, object); set.begin < set.end;
                 set.begin++)
                hs_bits_set(detours, set.begin);
    }
    return HS_OK;
}

hs_status hs_v8_find_retention(struct hs_v8_import *import)
{
    struct search search = {import, import->graph, &import->store->pool};
    HS_TRY(find_weak_edges(&search));
    HS_TRY(add_roots(&search));
    HS_TRY(find_inward_edges(&search));
    HS_TRY(reach_from_roots(&search));
    HS_TRY(adopt_orphans(&search));
    hs_free(&import->pool, search.starts.at);
    return find_detours(&search);
}
