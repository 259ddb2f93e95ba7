#include "analysis/graph/shortest_paths.h"

#include "analysis/derived.h"
#include "analysis/graph/reachability.h"
#include "base/sort.h"
#include "tables/index.h"

struct search {
    const struct hs_store *store;
    struct hs_bits unfollowed;
    uint32_t *arrivals; /* NULL if only the queue is wanted. */
    hs_u32_array queue;
    struct hs_bits seen; /* Says which have arrived, and stays in the cache. */
    struct hs_pool *pool;
    hs_u32_array detours; /* References that have been put off. */
};

enum { WORTH_REUSING = 1 << 16 };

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
    enum { NEAR = 24, FAR = 64, USUAL_SET = 4 };
    if (count <= FAR || !graph->targets.count)
        return;
    __builtin_prefetch(&graph->first_references.at[waiting[FAR]]);
    uint32_t first = graph->first_references.at[waiting[NEAR]];
    first = first == HS_NONE ? 0 : first;
    __builtin_prefetch(&graph->targets.at[first]);
    __builtin_prefetch(&graph->targets.at[HS_MIN(first + USUAL_SET, graph->targets.count - 1)]);
    __builtin_prefetch(&graph->set_starts.bits.words.at[first / 64]);
    if (first / 64 < search->unfollowed.words.count)
        __builtin_prefetch(&search->unfollowed.words.at[first / 64]);
    __builtin_prefetch(&search->seen.words.at[waiting[NEAR] / 64]);
}

static inline uint32_t arrive(struct search *search, uint32_t reference, uint32_t target)
{
    hs_bits_set(&search->seen, target);
    if (search->arrivals)
        search->arrivals[target] = reference + HS_FIRST_ARRIVAL;
    return target;
}

/* Gives the queue's new length. */
static uint32_t take_detours(struct search *search, uint32_t tail)
{
    for (uint32_t i = 0; i < search->detours.count; i++) {
        const uint32_t target = search->store->graph.targets.at[search->detours.at[i]];
        if (!hs_bits_has(&search->seen, target))
            search->queue.at[tail++] = arrive(search, search->detours.at[i], target);
    }
    search->detours.count = 0;
    return tail;
}

static hs_status spread(struct hs_env *env, struct search *search)
{
    const struct hs_graph *graph = &search->store->graph;
    const struct hs_bits detours = graph->snapshots.detours;
    uint32_t *queue = search->queue.at;
    uint32_t tail = search->queue.count;
    for (uint32_t head = 0, visits = 0; head < tail || head < (tail = take_detours(search, tail));
         head++, visits++) {
        if (visits % WORTH_REUSING == 0)
            HS_TRY(hs_progress(env, HS_STAGE_PATHS, visits, hs_object_count(graph)));
        if (search->arrivals && head >= WORTH_REUSING &&
            head >= tail - head) { /* Then it touches little more than it holds. */
            memcpy(queue, queue + head, (tail - head) * sizeof *queue);
            tail -= head;
            head = 0;
        }
        prefetch(search, queue + head, tail - head);
        struct hs_range set = hs_references_of(graph, queue[head]);
        uint32_t first_found = tail;
        for (uint32_t reference = set.begin; reference < set.end; reference++) {
            uint32_t target = graph->targets.at[reference];
            if (hs_bits_has(&search->seen, target) || target == HS_NONE ||
                hs_bits_has(&search->unfollowed, reference))
                continue;
            if (hs_bits_has(&detours, reference))
                HS_TRY(HS_PUSH(search->pool, &search->detours, reference));
            else
                queue[tail++] = arrive(search, reference, target);
        }
        if (tail - first_found > 1)
            hs_sort_rows(queue + first_found, tail - first_found);
    }
    search->queue.count = tail;
    return HS_OK;
}

static hs_status search_from_roots(struct hs_pool *scratch, struct search *search)
{
    const uint32_t objects = hs_object_count(&search->store->graph);
    search->pool = scratch;
    HS_TRY(HS_RESERVE(scratch, &search->queue, objects + 1));
    HS_TRY(hs_bits_cover(scratch, &search->seen, objects));
    HS_TRY(hs_list_roots_by_name(search->store, scratch, &search->queue));
    for (uint32_t i = 0; i < search->queue.count; i++) {
        if (search->arrivals)
            search->arrivals[search->queue.at[i]] = HS_ARRIVES_AS_ROOT;
        hs_bits_set(&search->seen, search->queue.at[i]);
    }
    return spread(scratch->env, search);
}

static hs_status run_search(struct hs_derivation derivation, struct hs_bits unfollowed,
                            hs_u32_array *arrivals)
{
    const uint32_t objects = hs_object_count(&derivation.store->graph);
    struct search search = {derivation.store, unfollowed};
    HS_ALLOC_OR_RETURN(derivation.kept, search.arrivals, objects);
    *arrivals = (hs_u32_array){search.arrivals, objects, objects};
    return search_from_roots(derivation.scratch, &search);
}

hs_status hs_list_by_distance(struct hs_derivation derivation, const struct hs_root_paths *paths,
                              hs_u32_array *objects)
{
    struct search search = {derivation.store, paths->softness->ignored};
    HS_TRY(search_from_roots(derivation.scratch, &search));
    *objects = search.queue;
    return HS_OK;
}

static hs_status search_plainly(struct hs_derivation derivation, void *arrivals)
{
    struct hs_bits ignored;
    HS_TRY(hs_plainly_ignored(derivation.scratch, &derivation.store->graph, &ignored));
    return run_search(derivation, ignored, arrivals);
}

static hs_status search_strongly(struct hs_derivation derivation, void *arrivals)
{
    const struct hs_softness *softness;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &softness));
    return run_search(derivation, softness->ignored, arrivals);
}

static void list_arrays(struct hs_image *image, void *arrivals)
{
    HS_IMAGE_ARRAY(image, *(hs_u32_array *)arrivals);
}

static const struct hs_derived_kind plain_search = {sizeof(hs_u32_array), search_plainly, "plain_arrivals",
                                                    HS_SHARED, list_arrays};
static const struct hs_derived_kind strong_search = {sizeof(hs_u32_array), search_strongly, "strong_arrivals",
                                                     HS_SHARED, list_arrays};

static hs_status use_search(struct hs_store *store, const struct hs_derived_kind *search,
                            struct hs_root_paths *paths)
{
    const hs_u32_array *arrivals;
    HS_TRY(hs_derive(store, search, &arrivals));
    paths->graph = &store->graph;
    paths->arrivals = arrivals->at;
    return HS_OK;
}

static hs_status find_bare_paths(struct hs_derivation derivation, void *paths)
{
    return use_search(derivation.store, &plain_search, paths);
}

static hs_status find_plain_paths(struct hs_derivation derivation, void *result)
{
    struct hs_root_paths *paths = result;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &paths->softness));
    return use_search(derivation.store, &plain_search, paths);
}

static hs_status find_strong_paths(struct hs_derivation derivation, void *result)
{
    struct hs_root_paths *paths = result;
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &paths->softness));
    return use_search(derivation.store, paths->softness->ignores_more ? &strong_search : &plain_search,
                      paths);
}

const struct hs_derived_kind hs_bare_paths_kind = {sizeof(struct hs_root_paths), find_bare_paths,
                                                   "bare_paths"};
const struct hs_derived_kind hs_plain_paths_kind = {sizeof(struct hs_root_paths), find_plain_paths,
                                                    "plain_paths"};
const struct hs_derived_kind hs_strong_paths_kind = {sizeof(struct hs_root_paths), find_strong_paths,
                                                     "strong_paths"};
