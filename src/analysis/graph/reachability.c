/* A breadth-first search. It waits mostly for memory, so it keeps to one word an object: where the object's
 * references start until it is visited, and its distance from then on. */
#include "analysis/graph/reachability.h"

#include "analysis/derived.h"

enum { NEAR = 24, FAR = 96, USUAL_SET = 7, NARROW = 4, WORTH_REUSING = 1024 };

struct search {
    uint32_t *words;
    hs_u32_array queue;
    struct hs_bits seen;       /* By one more than the object, which makes null the first. */
    struct hs_bits unfollowed; /* A copy, which stays in registers. */
};

hs_status hs_list_roots(const struct hs_graph *graph, struct hs_pool *scratch, hs_u32_array *roots)
{
    enum {
        STRETCH = 256
    }; /* Roots are few, and a stretch without one is passed over in a few instructions. */
    const struct hs_object_labels *labels = graph->object_labels.at;
    for (uint64_t begin = 0, count = hs_object_count(graph); begin < count; begin += STRETCH) {
        const uint64_t end = HS_MIN(begin + STRETCH, count);
        uint8_t any = end - begin < STRETCH;
        if (!any)
            for (uint64_t i = 0; i < STRETCH; i++)
                any |= labels[begin + i].root_type;
        for (uint64_t object = begin; any && object < end; object++)
            if (labels[object].root_type)
                HS_TRY(HS_PUSH(scratch, roots, (uint32_t)object));
    }
    return HS_OK;
}

/* Each step needs loads that depend on each other and miss the cache, so they start well ahead. */
static HS_ALWAYS_INLINE void prefetch(const struct hs_graph *graph, const struct search *search,
                                      const uint32_t *waiting)
{
    const uint32_t *words = search->words;
    __builtin_prefetch(&words[waiting[FAR]]);
    uint32_t first = words[waiting[NEAR]];
    first = first == HS_NONE ? 0 : first;
    __builtin_prefetch(&graph->targets.at[first]);
    __builtin_prefetch(&graph->targets.at[HS_MIN(first + USUAL_SET, graph->targets.count - 1)]);
    __builtin_prefetch(&graph->set_starts.bits.words.at[first / 64]);
    if (first / 64 < search->unfollowed.words.count)
        __builtin_prefetch(&search->unfollowed.words.at[first / 64]);
}

/* Queues the targets that are new, and gives the queue's new length. In a wide level, whether a target is new
 * is random, so nothing branches on it. A narrow level is part of a list, whose nodes are alike. There each
 * step waits for the one before, and only a predicted branch lets it start early. */
static HS_ALWAYS_INLINE uint32_t queue_targets(const struct hs_graph *graph, const struct search *search,
                                               struct hs_range set, uint32_t tail, bool is_narrow)
{
    for (uint32_t reference = set.begin; reference < set.end; reference++) {
        const uint32_t position = graph->targets.at[reference] + 1;
        const uint64_t word = search->seen.words.at[position / 64];
        const uint32_t is_new = ~word >> position % 64 & 1;
        if ((is_narrow && !is_new) || hs_bits_has(&search->unfollowed, reference))
            continue;
        search->seen.words.at[position / 64] = word | (uint64_t)1 << position % 64;
        search->queue.at[tail] = position - 1;
        tail += is_narrow || is_new;
    }
    return tail;
}

static hs_status spread(struct hs_env *env, const struct hs_graph *graph, struct search search)
{
    uint32_t *queue = search.queue.at;
    uint32_t tail = search.queue.count;
    for (uint32_t head = 0, level_end = tail, length = 1, visits = 0; head < tail; head++) {
        HS_TRY(hs_check_cancelled_at(env, visits++));
        if (head == level_end) {
            if (head >= WORTH_REUSING) { /* Then the queue touches only as much memory as two levels need. */
                memmove(queue, queue + head, (tail - head) * sizeof *queue);
                tail -= head;
                head = 0;
            }
            level_end = tail;
            length++;
        }
        if (tail - head > FAR && graph->targets.count)
            prefetch(graph, &search, queue + head);
        const uint32_t first = search.words[queue[head]];
        search.words[queue[head]] = length;
        if (first == HS_NONE)
            continue;
        const struct hs_range set = hs_set_at(graph, first);
        tail = tail - head <= NARROW ? queue_targets(graph, &search, set, tail, true)
                                     : queue_targets(graph, &search, set, tail, false);
    }
    return HS_OK;
}

static hs_status measure_paths(struct hs_derivation derivation, void *result)
{
    const struct hs_graph *graph = &derivation.store->graph;
    struct hs_pool *scratch = derivation.scratch;
    const uint32_t objects = hs_object_count(graph);
    struct search search = {.unfollowed = graph->unfollowed};
    HS_ALLOC_OR_RETURN(derivation.kept, search.words, objects);
    if (objects)
        memcpy(search.words, graph->first_references.at, objects * sizeof *search.words);
    HS_TRY(HS_RESERVE(scratch, &search.queue, objects + 1));
    HS_TRY(hs_list_roots(graph, scratch, &search.queue));
    HS_TRY(hs_bits_cover(scratch, &search.seen, (uint64_t)objects + 1));
    hs_bits_set(&search.seen, 0);
    for (uint32_t i = 0; i < search.queue.count; i++)
        hs_bits_set(&search.seen, search.queue.at[i] + 1);
    HS_TRY(spread(scratch->env, graph, search));
    for (uint32_t object = 0; object < objects; object++)
        search.words[object] &= -(uint32_t)hs_bits_has(&search.seen, object + 1);
    *(hs_u32_array *)result = (hs_u32_array){search.words, objects, objects};
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *lengths)
{
    HS_IMAGE_ARRAY(image, *(hs_u32_array *)lengths);
}

hs_status hs_find_reachable(struct hs_store *store)
{
    static const struct hs_derived_kind kind = {sizeof(hs_u32_array), measure_paths, "path_lengths",
                                                HS_SHARED, list_arrays};
    if (store->graph.path_lengths)
        return HS_OK;
    const hs_u32_array *lengths;
    HS_TRY(hs_derive(store, &kind, &lengths));
    store->graph.path_lengths = lengths->at;
    return HS_OK;
}
