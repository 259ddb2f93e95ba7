#include "analysis/graph/retained.h"

#include "analysis/graph/reachability.h"
#include "base/parallel.h"

enum { LOOK_AHEAD = 32 };

struct summing {
    const struct hs_graph *graph;
    struct hs_retained *retained;
    int64_t *chunk_sizes; /* By chunk of places. In the second pass, those of all earlier chunks. */
    atomic_uint_least64_t magnitude;
};

/* A negative size counts as too large for the narrow sums. */
static hs_status weigh_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    struct summing *summing = context;
    const struct hs_range objects = hs_chunk_rows(chunk, hs_object_count(summing->graph));
    uint64_t magnitude = 0;
    for (uint32_t object = objects.begin; object < objects.end; object++)
        magnitude += HS_MIN((uint64_t)hs_ints_get(&summing->graph->self_sizes, object), (uint64_t)UINT32_MAX);
    summing->magnitude += magnitude;
    return HS_OK;
}

static hs_status sum_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    const struct summing *summing = context;
    const struct hs_retained *retained = summing->retained;
    const struct hs_ints sizes = summing->graph->self_sizes;
    const uint32_t *classes = summing->graph->object_classes.at;
    struct hs_ints classes_by_place = retained->classes;
    const struct hs_range places = hs_chunk_rows(chunk, retained->tree.count);
    int64_t sum = 0;
    for (uint32_t place = places.begin; place < places.end; place++) {
        const uint32_t later = retained->tree.nodes[HS_MIN(place + LOOK_AHEAD, places.end - 1)];
        __builtin_prefetch(hs_ints_address(&sizes, later));
        __builtin_prefetch(&classes[later]);
        hs_ints_try_set(&classes_by_place, place, (int32_t)classes[retained->tree.nodes[place]]);
        hs_accumulate(&sum, hs_ints_get(&sizes, retained->tree.nodes[place]));
        if (retained->sizes_before)
            retained->sizes_before[place + 1] = (uint32_t)sum;
        else
            retained->wide_sizes_before[place + 1] = sum;
    }
    summing->chunk_sizes[chunk] = sum;
    return HS_OK;
}

static hs_status shift_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    const struct summing *summing = context;
    const struct hs_retained *retained = summing->retained;
    const struct hs_range places = hs_chunk_rows(chunk, retained->tree.count);
    const int64_t earlier = summing->chunk_sizes[chunk];
    for (uint32_t place = places.begin; retained->sizes_before && place < places.end; place++)
        retained->sizes_before[place + 1] += (uint32_t)earlier;
    for (uint32_t place = places.begin; !retained->sizes_before && place < places.end; place++)
        hs_accumulate(&retained->wide_sizes_before[place + 1], earlier);
    return HS_OK;
}

/* Objects lie anywhere, so their sizes and classes are gathered by place once, for all that goes by place. */
static hs_status gather_by_place(struct hs_derivation derivation, struct hs_retained *retained)
{
    struct summing summing = {&derivation.store->graph, retained};
    const uint32_t chunks = hs_chunk_count(retained->tree.count);
    HS_TRY(
        hs_parallel_for(derivation.scratch, hs_chunk_count(retained->places.count), weigh_chunk, &summing));
    if (summing.magnitude < UINT32_MAX)
        HS_ALLOC_OR_RETURN(derivation.kept, retained->sizes_before, (size_t)retained->tree.count + 1);
    else
        HS_ALLOC_OR_RETURN(derivation.kept, retained->wide_sizes_before, (size_t)retained->tree.count + 1);
    retained->classes.width = summing.graph->classes.count > INT16_MAX ? HS_INTS_32 : HS_INTS_16;
    HS_TRY(hs_ints_start(derivation.kept, &retained->classes, retained->tree.count));
    HS_ALLOC_OR_RETURN(derivation.scratch, summing.chunk_sizes, chunks);
    HS_TRY(hs_parallel_for(derivation.scratch, chunks, sum_chunk, &summing));
    int64_t earlier = 0;
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        const int64_t own = summing.chunk_sizes[chunk];
        summing.chunk_sizes[chunk] = earlier;
        hs_accumulate(&earlier, own);
    }
    return hs_parallel_for(derivation.scratch, chunks, shift_chunk, &summing);
}

typedef struct hs_totals totals_reader(const struct hs_retained *retained, const struct hs_graph *graph,
                                       uint32_t place);

/* Its places have been set. */
static hs_status sum_sparsely(struct hs_derivation derivation, const struct hs_retained *retained,
                              totals_reader *read, struct hs_sparse_totals *totals)
{
    HS_TRY(hs_marks_recount(derivation.kept, &totals->places, 0));
    if (!totals->places.count)
        return HS_OK;
    HS_ALLOC_OR_RETURN(derivation.kept, totals->before, (size_t)totals->places.count + 1);
    for (uint32_t mark = 0, place = 0; mark < totals->places.count; mark++, place++) {
        place = hs_bits_next(&totals->places.bits, place, HS_NONE);
        totals->before[mark + 1] = totals->before[mark];
        hs_add_totals(&totals->before[mark + 1], read(retained, &derivation.store->graph, place));
    }
    return HS_OK;
}

static struct hs_totals own_totals(const struct hs_retained *retained, const struct hs_graph *graph,
                                   uint32_t place)
{
    return hs_self_totals(graph, retained->tree.nodes[place]);
}

static hs_status sum_native_sizes(struct hs_derivation derivation, struct hs_retained *retained)
{
    const struct hs_bits *owners = &derivation.store->graph.native_sizes.rows;
    for (uint32_t object = 0; (object = hs_bits_next(owners, object, HS_NONE)) != HS_NONE; object++)
        if (retained->places.at[object] != HS_NONE)
            HS_TRY(hs_bits_add(derivation.kept, &retained->native.places.bits, retained->places.at[object]));
    return sum_sparsely(derivation, retained, own_totals, &retained->native);
}

static hs_status find_depths(struct hs_pool *pool, struct hs_retained *retained)
{
    struct hs_ints *depths = &retained->depths;
    HS_TRY(hs_ints_start(pool, depths, retained->tree.count));
    for (uint32_t place = 0; place < retained->tree.count; place++) {
        const uint32_t dominator = retained->tree.dominators[place];
        HS_TRY(
            hs_ints_set(pool, depths, place, dominator == HS_NONE ? 1 : hs_ints_get(depths, dominator) + 1));
    }
    return hs_check_cancelled(pool->env);
}

static hs_status find_retained(struct hs_derivation derivation, struct hs_bits unfollowed,
                               struct hs_retained *retained)
{
    const struct hs_graph *graph = &derivation.store->graph;
    hs_u32_array roots = {0};
    HS_TRY(hs_list_roots(graph, derivation.scratch, &roots));
    struct hs_digraph heap = {
        .node_count = hs_object_count(graph),
        .edge_count = graph->targets.count,
        .first_edges = graph->first_references.at,
        .targets = graph->targets.at,
        .list_starts = graph->set_starts.bits,
        .unfollowed = unfollowed,
    };
    HS_TRY(hs_find_dominators(derivation.kept, &heap, roots.at, roots.count, &retained->tree));
    hs_pool_clear(derivation.scratch);
    HS_TRY(hs_put_in_preorder(derivation.kept, &retained->tree, heap.node_count, &retained->counts));
    retained->places = (hs_u32_array){retained->tree.places, heap.node_count, heap.node_count};
    HS_TRY(find_depths(derivation.kept, retained));
    HS_TRY(gather_by_place(derivation, retained));
    return sum_native_sizes(derivation, retained);
}

static hs_status find_plain_tree(struct hs_derivation derivation, void *retained)
{
    struct hs_bits ignored;
    HS_TRY(hs_plainly_ignored(derivation.scratch, &derivation.store->graph, &ignored));
    return find_retained(derivation, ignored, retained);
}

static hs_status find_strong_tree(struct hs_derivation derivation, void *retained)
{
    const struct hs_softness *softness;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &softness));
    return find_retained(derivation, softness->ignored, retained);
}

static void list_sparse_totals(struct hs_image *image, void *result)
{
    struct hs_sparse_totals *totals = result;
    hs_image_marks(image, &totals->places);
    HS_IMAGE_ITEMS(image, totals->before, (size_t)totals->places.count + 1);
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct hs_retained *retained = result;
    const size_t count = retained->tree.count;
    HS_IMAGE_ARRAY(image, retained->places);
    retained->tree.places = retained->places.at;
    HS_IMAGE_ITEMS(image, retained->tree.nodes, count);
    HS_IMAGE_ITEMS(image, retained->tree.dominators, count);
    HS_IMAGE_ITEMS(image, retained->counts, count);
    hs_image_ints(image, &retained->depths);
    hs_image_ints(image, &retained->classes);
    HS_IMAGE_ITEMS(image, retained->sizes_before, count + 1);
    HS_IMAGE_ITEMS(image, retained->wide_sizes_before, count + 1);
    list_sparse_totals(image, &retained->native);
}

/* These two are what is saved, so they have no store, names or softness. */
static const struct hs_derived_kind plain_tree = {sizeof(struct hs_retained), find_plain_tree, "plain_tree",
                                                  HS_SHARED, list_arrays};
static const struct hs_derived_kind strong_tree = {sizeof(struct hs_retained), find_strong_tree,
                                                   "strong_tree", HS_SHARED, list_arrays};

static hs_status use_tree(struct hs_store *store, const struct hs_derived_kind *kind,
                          struct hs_retained *retained)
{
    const struct hs_retained *tree;
    HS_TRY(hs_derive(store, kind, &tree));
    *retained = *tree;
    retained->store = store;
    return HS_OK;
}

static hs_status compute_plain(struct hs_derivation derivation, void *retained)
{
    return use_tree(derivation.store, &plain_tree, retained);
}

const struct hs_derived_kind hs_retained_kind = {sizeof(struct hs_retained), compute_plain,
                                                 "plain_dominators"};

static struct hs_totals retained_totals(const struct hs_retained *retained, const struct hs_graph *graph,
                                        uint32_t place)
{
    (void)graph;
    return hs_retained_at(retained, place);
}

static hs_status sum_soft_parts(struct hs_derivation derivation, void *result)
{
    struct hs_sparse_totals *totals = result;
    const struct hs_softness *softness;
    const struct hs_retained *retained;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &softness));
    HS_TRY(hs_derive(derivation.store, softness->ignores_more ? &strong_tree : &plain_tree, &retained));
    const struct hs_bits *soft = &softness->objects;
    for (uint32_t object = 0; (object = hs_bits_next(soft, object, HS_NONE)) != HS_NONE; object++) {
        const uint32_t place = retained->places.at[object];
        const uint32_t dominator = retained->tree.dominators[place];
        if (dominator == HS_NONE || !hs_bits_has(soft, retained->tree.nodes[dominator]))
            HS_TRY(hs_bits_add(derivation.kept, &totals->places.bits, place));
    }
    return sum_sparsely(derivation, retained, retained_totals, totals);
}

static hs_status compute_strong(struct hs_derivation derivation, void *result)
{
    static const struct hs_derived_kind soft_parts = {sizeof(struct hs_sparse_totals), sum_soft_parts,
                                                      "soft_parts", HS_SHARED, list_sparse_totals};
    struct hs_retained *retained = result;
    const struct hs_softness *softness;
    const struct hs_sparse_totals *soft;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &softness));
    HS_TRY(use_tree(derivation.store, softness->ignores_more ? &strong_tree : &plain_tree, retained));
    HS_TRY(hs_derive(derivation.store, &soft_parts, &soft));
    retained->softness = softness;
    retained->soft = *soft;
    return hs_derive(derivation.store, &hs_stable_names_kind, &retained->names);
}

const struct hs_derived_kind hs_strong_retained_kind = {sizeof(struct hs_retained), compute_strong,
                                                        "strong_dominators"};
