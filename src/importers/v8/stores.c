/* The arrays in which V8 keeps what an object holds: its elements and properties, and the table of a Map or a
 * Set. */
#include "importers/v8/state.h"

enum { ARRAY_HEADER = 2, TABLE_HEADER = 3, LEAST_BUCKETS = 2 }; /* In words. */

/* After the header, a Map or a Set has a word for each bucket and then two entries for each, which end in a
 * link. A WeakMap has only keys and values. */
static const struct table_layout {
    uint8_t words_per_bucket, bucket_words, entry_words, link_words;
} layouts[] = {
    [HS_V8_MAP_TABLE] = {7, 1, 3, 1}, [HS_V8_SET_TABLE] = {5, 1, 2, 1}, [HS_V8_WEAK_TABLE] = {2, 0, 2, 0}};

/* Buckets come in powers of two, so no size fits two kinds of table, or both widths of a word. */
static enum hs_v8_table table_of_size(int64_t size, uint64_t *buckets)
{
    for (int64_t word = 4; word <= 8; word *= 2) {
        const int64_t words = size / word - ARRAY_HEADER - TABLE_HEADER;
        for (enum hs_v8_table kind = HS_V8_MAP_TABLE; words > 0 && kind <= HS_V8_WEAK_TABLE; kind++) {
            *buckets = (uint64_t)words / layouts[kind].words_per_bucket;
            if (size % word == 0 && words % layouts[kind].words_per_bucket == 0 &&
                *buckets >= LEAST_BUCKETS && __builtin_popcountll(*buckets) == 1)
                return kind;
        }
    }
    return HS_V8_NO_TABLE;
}

/* Turns its slots into elements: the key of the n-th entry is 2n, and its value, or a Set's member, 2n + 1.
 */
static hs_status open_table(struct hs_v8_import *import, uint32_t table)
{
    struct hs_v8_node *node = hs_v8_node(import, table);
    uint64_t buckets = 0;
    if (node->table || node->type != HS_V8_ARRAY)
        return HS_OK;
    node->table = table_of_size(hs_ints_get(&import->graph->self_sizes, table), &buckets);
    const struct table_layout layout = layouts[node->table];
    const uint64_t first = TABLE_HEADER + buckets * layout.bucket_words;
    for (struct hs_range set = hs_references_of(import->graph, table); node->table && set.begin < set.end;
         set.begin++) {
        const uint32_t edge = set.begin - import->references.begin;
        if (import->edges.at[edge] <= HS_V8_ELEMENT ||
            hs_v8_word(import, import->edge_names.at[edge]) != HS_WORD_INDEX)
            continue;
        const uint64_t slot = import->numbers.at[import->edge_names.at[edge]];
        const uint64_t part = (slot - first) % layout.entry_words;
        const bool is_entry = slot >= first && part + layout.link_words < layout.entry_words;
        import->edges.at[edge] = is_entry ? HS_V8_ELEMENT : HS_V8_UNNAMED;
        import->edge_names.at[edge] =
            (uint32_t)((slot - first) / layout.entry_words * 2 + part + (node->table == HS_V8_SET_TABLE));
    }
    const bool is_ordered = node->table == HS_V8_MAP_TABLE || node->table == HS_V8_SET_TABLE;
    if (!is_ordered)
        return HS_OK;
    return hs_sparse_set(&import->store->pool, &import->graph->snapshots.capacities, table,
                         (int64_t)HS_MIN(2 * buckets, INT32_MAX));
}

struct stores {
    struct hs_v8_import *import;
    struct hs_bits members; /* What the current owner has as properties and elements. */
    struct hs_bits opened;
    struct hs_bits shared; /* The objects that several edges hold, and roots. */
};

static void mark_members(struct stores *stores, struct hs_range set, bool is_member)
{
    for (; set.begin < set.end; set.begin++) {
        const uint32_t target = stores->import->graph->targets.at[set.begin];
        const enum hs_v8_edge edge = hs_v8_edge(stores->import, set.begin);
        if (target != HS_NONE && !hs_bits_has(&stores->import->graph->unfollowed, set.begin) &&
            (edge == HS_V8_PROPERTY || edge == HS_V8_ELEMENT))
            (is_member ? hs_bits_set : hs_bits_clear)(&stores->members, target);
    }
}

/* False if it has been opened for another owner. */
static bool open_once(struct stores *stores, uint32_t store)
{
    if (store == HS_NONE || hs_bits_has(&stores->opened, store))
        return false;
    hs_bits_set(&stores->opened, store);
    return true;
}

/* Those of a store that its owner alone holds change no dominator, and the search for them is better without.
 */
static void mark_repeats(struct stores *stores, uint32_t store, bool is_owned)
{
    struct hs_graph *graph = stores->import->graph;
    for (struct hs_range set = hs_references_of(graph, store); set.begin < set.end; set.begin++) {
        if (!hs_bits_has(&stores->members, graph->targets.at[set.begin]))
            continue;
        hs_bits_set(&graph->snapshots.repeats, set.begin);
        if (is_owned)
            hs_bits_set(&graph->snapshots.bypassed, set.begin);
    }
}

/* The global object keeps each value in a cell. */
static void open_store(struct stores *stores, struct hs_range members, uint32_t store, bool may_have_cells)
{
    const struct hs_graph *graph = stores->import->graph;
    if (!open_once(stores, store))
        return;
    mark_members(stores, members, true);
    mark_repeats(stores, store, !hs_bits_has(&stores->shared, store));
    for (struct hs_range set = hs_references_of(graph, store); may_have_cells && set.begin < set.end;
         set.begin++) {
        const uint32_t cell = graph->targets.at[set.begin];
        if (cell != HS_NONE && hs_v8_node_word(stores->import, cell) == HS_WORD_CELL &&
            open_once(stores, cell))
            mark_repeats(stores, cell, false);
    }
    mark_members(stores, members, false);
}

static hs_status find_shared(struct stores *stores)
{
    struct hs_v8_import *import = stores->import;
    struct hs_bits held = {0};
    HS_TRY(hs_bits_cover(&import->pool, &held, import->objects.end));
    HS_TRY(hs_bits_cover(&import->pool, &stores->shared, import->objects.end));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++)
        if (import->graph->object_labels.at[object].root_type)
            HS_TRY(hs_bits_add(&import->pool, &held, object));
    for (uint32_t reference = import->references.begin; reference < import->references.end; reference++) {
        const uint32_t target = hs_followed_target(import->graph, reference);
        if (target != HS_NONE)
            HS_TRY(hs_bits_add(&import->pool, hs_bits_has(&held, target) ? &stores->shared : &held, target));
    }
    return HS_OK;
}

hs_status hs_v8_open_stores(struct hs_v8_import *import)
{
    struct hs_graph *graph = import->graph;
    struct stores stores = {import};
    HS_TRY(hs_bits_cover(&import->pool, &stores.members, import->objects.end));
    HS_TRY(hs_bits_cover(&import->pool, &stores.opened, import->objects.end));
    HS_TRY(find_shared(&stores));
    HS_TRY(hs_bits_cover(&import->store->pool, &graph->snapshots.bypassed, import->references.end));
    HS_TRY(hs_bits_cover(&import->store->pool, &graph->snapshots.repeats, import->references.end));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        const struct hs_range set = hs_references_of(graph, object);
        uint32_t elements = HS_NONE;
        uint32_t properties = HS_NONE;
        for (uint32_t reference = set.begin; reference < set.end; reference++) {
            const enum hs_v8_word word = hs_v8_link_word(import, reference);
            const uint32_t target = graph->targets.at[reference];
            if (word == HS_WORD_TABLE && target != HS_NONE)
                HS_TRY(open_table(import, target));
            elements = word == HS_WORD_ELEMENTS ? target : elements;
            properties = word == HS_WORD_PROPERTIES ? target : properties;
        }
        open_store(&stores, set, elements, false);
        open_store(&stores, set, properties, true);
    }
    return HS_OK;
}
