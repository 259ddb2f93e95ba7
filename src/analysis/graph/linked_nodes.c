#include "analysis/graph/linked_nodes.h"

#include "base/parallel.h"

enum {
    WIDEST_NODE = 64, /* An object with more references is no node. It bounds the work for each. */
    DEEPEST_CLASS = 32
};

struct search {
    const struct hs_graph *graph;
    uint32_t *families; /* By class: its ancestor below java.lang.Object. Only relatives share fields. */
    struct hs_bits *marked;
};

static uint32_t family_of(const struct hs_graph *graph, uint32_t class)
{
    for (unsigned step = 0; step < DEEPEST_CLASS; step++) {
        uint32_t above = graph->classes.at[class].superclass;
        if (above == HS_NONE || graph->classes.at[above].superclass == HS_NONE)
            break;
        class = above;
    }
    return class;
}

static bool has_field(const struct hs_graph *graph, uint32_t object, hs_string name)
{
    struct hs_range layout = hs_class_of(graph, object)->layout;
    for (uint32_t i = layout.begin; i < layout.end && i - layout.begin < WIDEST_NODE; i++)
        if (graph->layouts.at[i] != HS_NONE &&
            hs_field_display_name(graph->fields.at[graph->layouts.at[i]]) == name)
            return true;
    return false;
}

static inline struct hs_range node_references(const struct hs_graph *graph, uint32_t object)
{
    struct hs_range set = hs_references_of(graph, object);
    return set.end - set.begin > WIDEST_NODE ? (struct hs_range){0, 0} : set;
}

/* The name of the field by which `from` holds `to`, if `to` has that field too. Otherwise 0. */
static hs_string shared_field(const struct hs_graph *graph, uint32_t from, uint32_t reference, uint32_t to)
{
    hs_string name = hs_declared_field_name(graph, from, reference);
    bool is_alike = graph->object_classes.at[from] == graph->object_classes.at[to];
    return is_alike || has_field(graph, to, name) ? name : 0;
}

static bool refers_back(const struct hs_graph *graph, uint32_t owner, uint32_t reference, uint32_t target)
{
    for (struct hs_range set = node_references(graph, target); set.begin < set.end; set.begin++) {
        if (graph->targets.at[set.begin] != owner || hs_bits_has(&graph->unfollowed, set.begin))
            continue;
        hs_string forth = shared_field(graph, owner, reference, target);
        hs_string back = shared_field(graph, target, set.begin, owner);
        if (forth && back && forth != back)
            return true;
    }
    return false;
}

static inline bool is_relative(const struct search *search, uint32_t owner, uint32_t reference)
{
    const struct hs_graph *graph = search->graph;
    const uint32_t target = graph->targets.at[reference];
    const uint32_t class = target == HS_NONE ? HS_NONE : graph->object_classes.at[target];
    return class != HS_NONE && search->families[class] == search->families[graph->object_classes.at[owner]] &&
           target != owner && !hs_bits_has(&graph->unfollowed, reference);
}

/* A node has two fields that lead along its structure, so most objects are passed over by their class. */
static bool may_be_node(const struct hs_graph *graph, uint32_t object)
{
    const struct hs_class *class = hs_class_of(graph, object);
    return class && (graph->own_fields.count || class->layout.end - class->layout.begin >= 2);
}

struct relative {
    uint32_t owner, reference, target;
};

static void mark_linked(const struct search *search, const struct relative *relatives, uint32_t count)
{
    const struct hs_graph *graph = search->graph;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t first = graph->first_references.at[relatives[i].target];
        __builtin_prefetch(&graph->targets.at[first == HS_NONE ? 0 : first]);
        __builtin_prefetch(&graph->set_starts.bits.words.at[first == HS_NONE ? 0 : first / 64]);
    }
    for (const struct relative *each = relatives; each < relatives + count; each++)
        if (!hs_bits_has(search->marked, each->owner) &&
            refers_back(graph, each->owner, each->reference, each->target))
            hs_bits_set(search->marked, each->owner);
}

/* Targets lie anywhere, so their classes are fetched ahead, and their references for many at once. */
static hs_status mark_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    enum { LOOK_AHEAD = 64, RELATIVES_AT_ONCE = 32 };
    (void)worker;
    const struct search search = *(const struct search *)context;
    const struct hs_graph *graph = search.graph;
    const struct hs_range objects = hs_chunk_rows(chunk, hs_object_count(graph));
    struct relative relatives[RELATIVES_AT_ONCE + WIDEST_NODE];
    uint32_t count = 0;
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        if (!may_be_node(graph, object))
            continue;
        for (struct hs_range set = node_references(graph, object); set.begin < set.end; set.begin++) {
            const uint32_t later =
                graph->targets.at[HS_MIN((uint64_t)set.begin + LOOK_AHEAD, graph->targets.count - 1)];
            __builtin_prefetch(&graph->object_classes.at[later == HS_NONE ? 0 : later]);
            if (!is_relative(&search, object, set.begin))
                continue;
            __builtin_prefetch(&graph->first_references.at[graph->targets.at[set.begin]]);
            relatives[count++] = (struct relative){object, set.begin, graph->targets.at[set.begin]};
        }
        if (count >= RELATIVES_AT_ONCE) {
            mark_linked(&search, relatives, count);
            count = 0;
        }
    }
    mark_linked(&search, relatives, count);
    return HS_OK;
}

static hs_status mark_nodes(struct hs_pool *pool, struct search *search, struct hs_linked_nodes *linked)
{
    const uint32_t count = hs_object_count(search->graph);
    search->marked = &linked->objects.bits;
    HS_TRY(hs_bits_cover(pool, search->marked, count));
    HS_TRY(hs_parallel_for(pool, hs_chunk_count(count), mark_chunk, search));
    for (uint32_t object = 0; (object = hs_bits_next(search->marked, object, HS_NONE)) != HS_NONE; object++)
        HS_TRY(hs_bits_add(pool, &linked->classes, search->graph->object_classes.at[object]));
    return hs_marks_recount(pool, &linked->objects, 0);
}

/* Gives all that is linked to `first` its number, unless it has one. */
static hs_status flood(struct hs_pool *pool, const struct search *search, uint32_t first,
                       hs_u32_array *waiting, struct hs_linked_nodes *linked)
{
    HS_TRY(HS_PUSH(pool, waiting, first));
    while (waiting->count) {
        uint32_t object = waiting->at[--waiting->count];
        uint32_t mark = hs_marks_below(&linked->objects, object);
        if (linked->structures[mark] != HS_NONE)
            continue;
        HS_TRY(hs_check_cancelled_at(pool->env, mark));
        linked->structures[mark] = first;
        for (struct hs_range set = node_references(search->graph, object); set.begin < set.end; set.begin++) {
            const uint32_t target = search->graph->targets.at[set.begin];
            if (hs_bits_has(&linked->objects.bits, target) &&
                linked->structures[hs_marks_below(&linked->objects, target)] == HS_NONE &&
                is_relative(search, object, set.begin) &&
                refers_back(search->graph, object, set.begin, target))
                HS_TRY(HS_PUSH(pool, waiting, target));
        }
    }
    return HS_OK;
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct hs_linked_nodes *linked = result;
    struct search search = {&derivation.store->graph};
    HS_ALLOC_OR_RETURN(derivation.scratch, search.families, search.graph->classes.count);
    for (uint32_t row = 0; row < search.graph->classes.count; row++)
        search.families[row] = family_of(search.graph, row);
    HS_TRY(mark_nodes(derivation.kept, &search, linked));
    HS_ALLOC_OR_RETURN(derivation.kept, linked->structures, linked->objects.count);
    memset(linked->structures, 0xff, linked->objects.count * sizeof *linked->structures);
    hs_u32_array waiting = {0};
    for (uint32_t object = 0; (object = hs_bits_next(&linked->objects.bits, object, HS_NONE)) != HS_NONE;
         object++)
        HS_TRY(flood(derivation.scratch, &search, object, &waiting, linked));
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct hs_linked_nodes *linked = result;
    hs_image_marks(image, &linked->objects);
    HS_IMAGE_ITEMS(image, linked->structures, linked->objects.count);
    hs_image_bits(image, &linked->classes);
}

const struct hs_derived_kind hs_linked_nodes_kind = {sizeof(struct hs_linked_nodes), compute, "linked_nodes",
                                                     HS_SHARED, list_arrays};
