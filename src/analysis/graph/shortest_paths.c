#include "analysis/graph/shortest_paths.h"

#include "analysis/derived.h"
#include "analysis/graph/reachability.h"
#include "base/sort.h"
#include "tables/index.h"
#include "tables/trace.h"

struct search {
    const struct hs_store *store;
    struct hs_bits unfollowed;
    uint32_t *lengths, *references; /* The result. */
    bool has_lengths;               /* They are another part's, and must not be written. */
    hs_u32_array queue;
    struct hs_bits seen; /* Says which have a length, and stays in the cache. */
};

struct root_list {
    const struct hs_graph *graph;
    const uint32_t *roots;
};

static struct hs_cell root_class_name(const void *source, uint32_t root)
{
    const struct root_list *list = source;
    const struct hs_class *class = hs_class_of(list->graph, list->roots[root]);
    return hs_string_cell(class ? class->name : 0);
}

hs_status hs_list_roots_by_name(const struct hs_store *store, struct hs_pool *scratch, hs_u32_array *roots)
{
    const struct hs_graph *graph = &store->graph;
    HS_TRY(hs_list_roots(graph, scratch, roots));
    struct root_list list = {graph, roots->at};
    struct hs_reader names = {.read = root_class_name, .source = &list};
    struct hs_index by_name;
    HS_TRY(hs_index_build(scratch, names, roots->count, store, &by_name));
    for (uint32_t place = 0; place < roots->count; place++)
        by_name.rows[place] = roots->at[by_name.rows[place]];
    for (uint32_t place = 0; place < roots->count; place++)
        roots->at[place] = by_name.rows[place];
    hs_free(scratch, by_name.rows);
    return HS_OK;
}

/* Each step needs loads that depend on each other and miss the cache, so they start well ahead. */
static HS_ALWAYS_INLINE void prefetch(const struct search *search, const uint32_t *waiting, uint32_t count)
{
    const struct hs_graph *graph = &search->store->graph;
    enum { NEAR = 8, FAR = 20 };
    if (count <= FAR || !graph->targets.count)
        return;
    __builtin_prefetch(&graph->first_references.at[waiting[FAR]]);
    uint32_t first = graph->first_references.at[waiting[NEAR]];
    first = first == HS_NONE ? 0 : first;
    __builtin_prefetch(&graph->targets.at[first]);
    __builtin_prefetch(&graph->set_starts.bits.words.at[first / 64]);
    if (first / 64 < search->unfollowed.words.count)
        __builtin_prefetch(&search->unfollowed.words.at[first / 64]);
    __builtin_prefetch(&search->seen.words.at[waiting[NEAR] / 64]);
}

static hs_status spread(struct hs_env *env, struct search *search)
{
    const struct hs_graph *graph = &search->store->graph;
    uint32_t *queue = search->queue.at;
    uint32_t tail = search->queue.count;
    uint32_t level_end = tail;
    uint32_t length = 2;
    for (uint32_t head = 0; head < tail; head++) {
        HS_TRY(hs_check_cancelled_at(env, head));
        if (head == level_end) {
            level_end = tail;
            length++;
        }
        prefetch(search, queue + head, tail - head);
        struct hs_range set = hs_references_of(graph, queue[head]);
        uint32_t first_found = tail;
        for (uint32_t reference = set.begin; reference < set.end; reference++) {
            uint32_t target = graph->targets.at[reference];
            if (hs_bits_has(&search->seen, target) || target == HS_NONE ||
                hs_bits_has(&search->unfollowed, reference))
                continue;
            hs_bits_set(&search->seen, target);
            if (!search->has_lengths)
                search->lengths[target] = length;
            search->references[target] = reference;
            queue[tail++] = target;
        }
        if (tail - first_found > 1)
            hs_sort_rows(queue + first_found, tail - first_found);
    }
    return HS_OK;
}

static hs_status run_search(struct hs_derivation derivation, struct search *search)
{
    uint32_t objects = hs_object_count(&search->store->graph);
    if (!search->has_lengths)
        HS_ALLOC_OR_RETURN(derivation.kept, search->lengths, objects);
    HS_ALLOC_OR_RETURN(derivation.kept, search->references, objects);
    struct hs_pool *scratch = derivation.scratch;
    HS_TRY(HS_RESERVE(scratch, &search->queue, objects + 1));
    HS_TRY(hs_bits_cover(scratch, &search->seen, objects));
    HS_TRY(hs_list_roots_by_name(search->store, scratch, &search->queue));
    for (uint32_t i = 0; i < search->queue.count; i++) {
        if (!search->has_lengths)
            search->lengths[search->queue.at[i]] = 1;
        hs_bits_set(&search->seen, search->queue.at[i]);
    }
    return spread(scratch->env, search);
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    const struct hs_path_arrays *reachable = hs_trace_finished_part(derivation.store, HS_REACHABLE_PART);
    struct search search = {derivation.store, derivation.store->graph.unfollowed,
                            .lengths = reachable ? reachable->lengths : NULL, .has_lengths = reachable};
    HS_TRY(run_search(derivation, &search));
    *(struct hs_path_arrays *)result = (struct hs_path_arrays){search.lengths, search.references};
    return HS_OK;
}

hs_status hs_find_root_paths(struct hs_store *store)
{
    static const struct hs_derived_kind kind = {sizeof(struct hs_path_arrays), compute, HS_ROOT_PATHS_PART};
    const struct hs_path_arrays *arrays;
    HS_TRY(hs_derive(store, &kind, &arrays));
    store->graph.path_lengths = arrays->lengths;
    store->graph.path_references = arrays->references;
    return HS_OK;
}

static hs_status find_plain_paths(struct hs_derivation derivation, void *result)
{
    struct hs_root_paths *paths = result;
    const struct hs_graph *graph = &derivation.store->graph;
    HS_TRY(hs_find_root_paths(derivation.store));
    *paths = (struct hs_root_paths){graph, graph->path_lengths, graph->path_references};
    return hs_derive(derivation.store, &hs_softness_kind, &paths->softness);
}

static hs_status find_strong_paths(struct hs_derivation derivation, void *result)
{
    const struct hs_softness *softness;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &softness));
    if (!softness->ignores_more)
        return find_plain_paths(derivation, result);
    struct search search = {derivation.store, softness->ignored};
    HS_TRY(run_search(derivation, &search));
    *(struct hs_root_paths *)result =
        (struct hs_root_paths){&derivation.store->graph, search.lengths, search.references, softness};
    return HS_OK;
}

const struct hs_derived_kind hs_plain_paths_kind = {sizeof(struct hs_root_paths), find_plain_paths,
                                                    "plain_paths"};
const struct hs_derived_kind hs_strong_paths_kind = {sizeof(struct hs_root_paths), find_strong_paths,
                                                     "strong_paths"};
