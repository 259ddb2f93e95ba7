#include "analysis/holders/side_references.h"

#include "base/parallel.h"

static bool is_class_object(const struct hs_held_heap *heap, uint32_t object)
{
    return hs_bits_has(&heap->sides->statics_classes, heap->graph->object_classes.at[object]);
}

bool hs_is_static_field(const struct hs_held_heap *heap, uint32_t owner, uint32_t reference)
{
    if (!is_class_object(heap, owner))
        return false;
    const hs_string name = hs_declared_field_name(heap->graph, owner, reference);
    return name && !hs_starts_with(hs_after_last(hs_string_bytes(heap->store, name), '.'), "<");
}

bool hs_is_thread_root(const struct hs_store *store, uint32_t object)
{
    const uint8_t label = store->graph.object_labels.at[object].root_type;
    return label && hs_ends_with(hs_string_bytes(store, store->graph.labels[label]), "THREAD_OBJECT");
}

struct sweep {
    struct hs_held_heap heap;
    hs_string soft_kind, referent;
    struct hs_bits references, targets;
};

/* softness->ignored does not have the soft paths to roots. */
static bool holds_root(const struct sweep *sweep, uint32_t owner, uint32_t reference)
{
    const struct hs_graph *graph = sweep->heap.graph;
    return !is_class_object(&sweep->heap, graph->targets.at[reference]) &&
           !hs_bits_has(&sweep->heap.retained->softness->objects, owner) &&
           !(sweep->soft_kind && hs_class_of(graph, owner)->kind == sweep->soft_kind &&
             hs_field_of(graph, owner, reference).name == sweep->referent);
}

static hs_status sweep_owners(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    const struct sweep *sweep = context;
    const struct hs_graph *graph = sweep->heap.graph;
    const struct hs_retained *retained = sweep->heap.retained;
    const struct hs_range owners = hs_chunk_rows(chunk, hs_object_count(graph));
    for (uint32_t owner = owners.begin; owner < owners.end; owner++) {
        const uint32_t place = retained->places.at[owner];
        if (place == HS_NONE)
            continue;
        for (struct hs_range set = hs_references_of(graph, owner); set.begin < set.end; set.begin++) {
            const uint32_t target = graph->targets.at[set.begin];
            if (target == HS_NONE ||
                hs_idle_references(graph, retained->softness, set.begin / 64) >> set.begin % 64 & 1)
                continue;
            const uint32_t arrival = sweep->heap.paths->arrivals[target];
            if (arrival == set.begin + HS_FIRST_ARRIVAL ||
                (arrival == HS_ARRIVES_AS_ROOT && !holds_root(sweep, owner, set.begin)))
                continue;
            const uint32_t target_place = retained->places.at[target];
            if (target_place <= place && place < hs_end_of_place(retained, target_place))
                continue;
            hs_set_from_any_thread(&sweep->references, set.begin);
            hs_set_from_any_thread(&sweep->targets, target);
        }
    }
    return HS_OK;
}

/* A counting sort. While it fills, the item after a mark's says where its next reference goes. */
static hs_status sort_by_target(struct hs_pool *pool, const struct sweep *sweep,
                                struct hs_side_references *sides)
{
    const uint32_t *targets = sweep->heap.graph->targets.at;
    const struct hs_bits *found = &sweep->references;
    HS_TRY(HS_EXTEND(pool, &sides->starts, sides->shared.count + 1));
    uint32_t *next = sides->starts.at + 1;
    for (uint32_t at = 0; (at = hs_bits_next(found, at, HS_NONE)) != HS_NONE; at++)
        next[hs_marks_below(&sides->shared, targets[at])]++;
    uint32_t total = 0;
    for (uint32_t mark = 0; mark < sides->shared.count; mark++) {
        const uint32_t count = next[mark];
        next[mark] = total;
        total += count;
    }
    HS_TRY(hs_check_cancelled(pool->env));
    HS_TRY(HS_EXTEND(pool, &sides->references, total));
    for (uint32_t at = 0; (at = hs_bits_next(found, at, HS_NONE)) != HS_NONE; at++)
        sides->references.at[next[hs_marks_below(&sides->shared, targets[at])]++] = at;
    return HS_OK;
}

static hs_status place_shared(struct hs_pool *pool, const struct hs_held_heap *heap,
                              struct hs_side_references *sides)
{
    const uint32_t *places = heap->retained->places.at;
    HS_TRY(HS_EXTEND(pool, &sides->holder_places, sides->shared.count));
    HS_TRY(hs_bits_cover(pool, &sides->has_other_path, heap->retained->tree.count));
    for (uint32_t mark = 0, object = 0; mark < sides->shared.count; mark++, object++) {
        object = hs_bits_next(&sides->shared.bits, object, HS_NONE);
        const uint32_t holder = hs_holder_in(heap->paths, object);
        sides->holder_places.at[mark] = holder == HS_NONE ? HS_NONE : places[holder];
        hs_bits_set(&sides->has_other_path, places[object]);
    }
    return hs_check_cancelled(pool->env);
}

/* The holder of an object that is not shared is its dominator, which has an earlier place. */
static void pass_down_other_paths(const struct hs_held_heap *heap, struct hs_bits *has_other_path)
{
    const struct hs_dominator_tree *tree = &heap->retained->tree;
    for (uint32_t place = 0; place < tree->count; place++) {
        const uint32_t above = tree->dominators[place];
        if (above == HS_NONE || !hs_bits_has(has_other_path, above) || hs_bits_has(has_other_path, place))
            continue;
        const uint32_t holder = tree->nodes[above];
        if (!hs_is_thread_root(heap->store, holder) &&
            !(is_class_object(heap, holder) &&
              hs_is_static_field(heap, holder, hs_last_reference(heap->paths, tree->nodes[place]))))
            hs_bits_set(has_other_path, place);
    }
}

static hs_status get_trees(struct hs_store *store, struct hs_held_heap *heap)
{
    *heap = (struct hs_held_heap){store, &store->graph};
    HS_TRY(hs_derive(store, &hs_strong_retained_kind, &heap->retained));
    return hs_derive(store, &hs_strong_paths_kind, &heap->paths);
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct hs_side_references *sides = result;
    const struct hs_graph *graph = &derivation.store->graph;
    struct sweep sweep = {
        .soft_kind = hs_find_string(derivation.store, hs_text("KIND_SOFT_REFERENCE")),
        .referent = hs_find_string(derivation.store, hs_text("java.lang.ref.Reference.referent")),
    };
    HS_TRY(get_trees(derivation.store, &sweep.heap));
    sweep.heap.sides = sides;
    for (uint32_t row = 0; row < graph->classes.count; row++)
        if (graph->classes.at[row].traits & HS_CLASS_MODULE ||
            hs_starts_with(hs_string_bytes(derivation.store, graph->classes.at[row].name),
                           "java.lang.Class<"))
            HS_TRY(hs_bits_add(derivation.kept, &sides->statics_classes, row));
    HS_TRY(hs_bits_cover(derivation.scratch, &sweep.references, graph->targets.count));
    HS_TRY(hs_bits_cover(derivation.kept, &sweep.targets, hs_object_count(graph)));
    HS_TRY(hs_parallel_for(derivation.scratch, hs_chunk_count(hs_object_count(graph)), sweep_owners, &sweep));
    sides->shared.bits = sweep.targets;
    HS_TRY(hs_marks_recount(derivation.kept, &sides->shared, 0));
    HS_TRY(sort_by_target(derivation.kept, &sweep, sides));
    HS_TRY(place_shared(derivation.kept, &sweep.heap, sides));
    pass_down_other_paths(&sweep.heap, &sides->has_other_path);
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct hs_side_references *sides = result;
    hs_image_marks(image, &sides->shared);
    HS_IMAGE_ARRAY(image, sides->starts);
    HS_IMAGE_ARRAY(image, sides->holder_places);
    HS_IMAGE_ARRAY(image, sides->references);
    hs_image_bits(image, &sides->has_other_path);
    hs_image_bits(image, &sides->statics_classes);
}

hs_status hs_get_held_heap(struct hs_store *store, struct hs_held_heap *heap)
{
    static const struct hs_derived_kind kind = {sizeof(struct hs_side_references), compute, "side_references",
                                                HS_SHARED, list_arrays};
    HS_TRY(get_trees(store, heap));
    return hs_derive(store, &kind, &heap->sides);
}
