#include "analysis/objects/javascript.h"

#include "base/text.h"

enum {
    MOST_PIECES = 1 << 22, /* Of a string. Pieces can be shared, so there may be far more than objects. */
    USUAL_GAPS = 1024,
    GAPS_PER_ELEMENT = 16
};

/* Takes what it adds off *most. False if that did not suffice. */
static bool add_characters(struct hs_buffer *out, struct hs_bytes text, uint32_t *most)
{
    size_t size = 0;
    for (; size < text.size; size++)
        if ((text.data[size] & 0xc0) != 0x80 && !(*most)--)
            break;
    hs_buffer_add(out, hs_head(text, size));
    return size == text.size;
}

/* The first comes last. */
static hs_status push_halves(const struct hs_graph *graph, uint32_t string, struct hs_pool *pool,
                             hs_u32_array *waiting)
{
    for (struct hs_range set = hs_references_of(graph, string); set.end-- > set.begin;)
        if (hs_has_trait(graph, graph->targets.at[set.end], HS_CLASS_JS_STRING))
            HS_TRY(HS_PUSH(pool, waiting, graph->targets.at[set.end]));
    return HS_OK;
}

bool hs_add_javascript_text(const struct hs_graph *graph, uint32_t object, uint32_t most,
                            struct hs_buffer *out)
{
    if (!hs_bits_has(&graph->snapshots.with_text.bits, object) &&
        !hs_has_trait(graph, object, HS_CLASS_JS_JOINED))
        return false;
    struct hs_pool pool = hs_pool_new(out->pool->env);
    hs_u32_array waiting = {0};
    hs_status status = HS_PUSH(&pool, &waiting, object);
    bool fits = true;
    for (uint32_t pieces = 0; status == HS_OK && fits && waiting.count; pieces++) {
        const uint32_t piece = waiting.at[--waiting.count];
        const struct hs_bytes text = hs_text_of_node(graph, piece);
        if (pieces > HS_MIN(MOST_PIECES, 2 * (uint64_t)hs_object_count(graph)))
            fits = false;
        else if (!text.data && hs_has_trait(graph, piece, HS_CLASS_JS_JOINED))
            status = push_halves(graph, piece, &pool, &waiting);
        else
            fits = add_characters(out, text.data ? text : hs_text(HS_ELLIPSIS), &most);
    }
    hs_pool_clear(&pool);
    hs_buffer_add_text(out, fits ? "" : HS_ELLIPSIS);
    if (status != HS_OK)
        out->status = status;
    return true;
}

static bool is_table(const struct hs_graph *graph, uint32_t object)
{
    return hs_has_trait(graph, object, HS_CLASS_MAP_TABLE | HS_CLASS_SET_TABLE);
}

uint32_t hs_table_reference(const struct hs_store *store, uint32_t object)
{
    const struct hs_graph *graph = &store->graph;
    if (hs_has_trait(graph, object, HS_CLASS_ENGINE | HS_CLASS_GENERIC))
        return HS_NONE;
    for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++)
        if (is_table(graph, graph->targets.at[set.begin]))
            return set.begin;
    return HS_NONE;
}

/* HS_NONE unless it is an element. */
static uint32_t index_of(const struct hs_graph *graph, uint32_t owner, uint32_t reference)
{
    const hs_string name = hs_field_of(graph, owner, reference).name;
    return hs_is_element_name(name) ? hs_element_index(name) : HS_NONE;
}

static bool is_keyed(const struct hs_graph *graph, uint32_t reference)
{
    return hs_bits_has(&graph->snapshots.keyed, reference);
}

/* An Array whose indexes are far apart, or in no order, is kept and listed like a map. */
static enum hs_collection_kind kind_by_members(const struct hs_graph *graph, uint32_t object, uint32_t *count)
{
    bool is_list = hs_has_trait(graph, object, HS_CLASS_JS_ARRAY);
    uint32_t length = 0;
    *count = 0;
    for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++) {
        const uint32_t index = index_of(graph, object, set.begin);
        if (index == HS_NONE && !is_keyed(graph, set.begin))
            continue;
        is_list = is_list && index != HS_NONE && index >= length;
        length = index + 1;
        ++*count;
    }
    if (!is_list || length > (uint64_t)*count * GAPS_PER_ELEMENT + USUAL_GAPS)
        return *count ? HS_MAP : HS_NO_COLLECTION;
    *count = length;
    return HS_LIST;
}

static struct hs_entry next_in_table(const struct hs_store *store, struct hs_javascript_walk *walk)
{
    const struct hs_graph *graph = &store->graph;
    struct hs_entry entry = {0};
    for (uint32_t number = HS_NONE; walk->left.begin < walk->left.end; walk->left.begin++) {
        const uint32_t index = index_of(graph, walk->owner, walk->left.begin);
        const uint32_t target = graph->targets.at[walk->left.begin];
        if (index == HS_NONE || hs_has_trait(graph, target, HS_CLASS_JS_HOLE))
            continue;
        if (entry.exists && index / 2 != number)
            break;
        number = index / 2;
        *(index % 2 ? &entry.value : &entry.key) = hs_reference_to(target);
        entry.exists = true;
    }
    return entry;
}

static struct hs_entry next_member(const struct hs_graph *graph, struct hs_javascript_walk *walk)
{
    for (; walk->left.begin < walk->left.end; walk->left.begin++) {
        const uint32_t reference = walk->left.begin;
        const uint32_t index = index_of(graph, walk->owner, reference);
        if (index == HS_NONE && !is_keyed(graph, reference))
            continue;
        struct hs_entry entry = {.exists = true};
        if (walk->kind == HS_LIST && index > walk->index)
            return entry;
        if (walk->kind == HS_MAP && index != HS_NONE)
            entry.key = (struct hs_java_value){HS_JAVA_LONG, index};
        else if (walk->kind == HS_MAP && hs_key_of(graph, reference) != HS_NONE)
            entry.key = hs_reference_to(hs_key_of(graph, reference));
        entry.value = hs_reference_to(graph->targets.at[walk->left.begin++]);
        return entry;
    }
    return (struct hs_entry){0};
}

struct hs_entry hs_next_javascript_entry(const struct hs_store *store, struct hs_javascript_walk *walk)
{
    const struct hs_entry entry =
        walk->has_table ? next_in_table(store, walk) : next_member(&store->graph, walk);
    walk->index += entry.exists;
    return entry;
}

static void measure_table(const struct hs_store *store, struct hs_javascript_walk *walk)
{
    struct hs_javascript_walk counting = *walk;
    bool is_irregular = false;
    for (struct hs_entry entry; (entry = next_in_table(store, &counting)).exists; walk->count++)
        is_irregular |= walk->kind == HS_MAP && !entry.key.type;
    /* Entries are added at the end, so those of a table without gaps are numbered as they are counted. */
    for (uint32_t reference = walk->left.begin, places = walk->count; reference < walk->left.end;
         reference++) {
        const uint32_t index = index_of(&store->graph, walk->owner, reference);
        const bool is_hole =
            hs_has_trait(&store->graph, store->graph.targets.at[reference], HS_CLASS_JS_HOLE);
        places += is_hole && index != HS_NONE && index % 2;
        is_irregular |= index != HS_NONE && index / 2 >= places;
    }
    walk->capacity = (uint32_t)hs_sparse_get(&store->graph.snapshots.capacities, walk->owner);
    walk->may_lack_entries =
        walk->count < walk->capacity && (is_irregular || hs_fewest_entries(walk) > walk->count);
}

bool hs_start_javascript_walk(const struct hs_store *store, uint32_t object, struct hs_javascript_walk *walk)
{
    const struct hs_graph *graph = &store->graph;
    const uint32_t table = hs_table_reference(store, object);
    *walk = (struct hs_javascript_walk){.owner = table == HS_NONE ? object : graph->targets.at[table],
                                        .has_table = table != HS_NONE};
    walk->left = hs_references_of(graph, walk->owner);
    if (!walk->has_table) {
        if (!hs_has_trait(graph, object, HS_CLASS_ENGINE | HS_CLASS_JS_NATIVE))
            walk->kind = kind_by_members(graph, object, &walk->count);
    } else if (!hs_ends_with(hs_class_name_of(store, object), " Iterator")) {
        walk->kind = hs_has_trait(graph, walk->owner, HS_CLASS_SET_TABLE) ? HS_SET : HS_MAP;
        measure_table(store, walk);
    }
    return walk->kind;
}

enum hs_collection_kind hs_javascript_kind_of(const struct hs_store *store, uint32_t object)
{
    struct hs_javascript_walk walk;
    hs_start_javascript_walk(store, object, &walk);
    return walk.kind;
}

uint32_t hs_find_javascript_member(const struct hs_store *store, uint32_t object, struct hs_bytes name)
{
    const struct hs_graph *graph = &store->graph;
    const hs_string element = hs_parse_element_name(name);
    if (element)
        return hs_follow(graph, object, element);
    for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++)
        if (is_keyed(graph, set.begin) && hs_key_of(graph, set.begin) != HS_NONE &&
            hs_equal(hs_text_of_node(graph, hs_key_of(graph, set.begin)), name))
            return graph->targets.at[set.begin];
    return HS_NONE;
}
