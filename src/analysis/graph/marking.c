/* It goes in rounds. Each item of a round searches for a while from a slice of the waiting objects, and
 * leaves what it has not got to for the next round. */
#include "analysis/graph/marking.h"

#include "base/parallel.h"

enum {
    NARROWEST_SLICE = 8,
    WIDEST_SLICE = 1024,
    SLICES_PER_ROUND = 256,
    VISITS_PER_ITEM = 1 << 16,
    NEAR = 24,
    FAR = 64
};

struct round {
    const struct hs_graph *graph;
    struct hs_bits ignored, marked;
    hs_u32_array waiting;
    uint32_t slice;
    hs_u32_array left[HS_MOST_THREADS]; /* By worker. */
};

/* True for the one thread that marks it first. */
static inline bool mark(uint64_t *words, uint32_t object)
{
    const uint64_t bit = (uint64_t)1 << object % 64;
    uint64_t *word = &words[object / 64];
    return !(__atomic_load_n(word, __ATOMIC_RELAXED) & bit) &&
           !(__atomic_fetch_or(word, bit, __ATOMIC_RELAXED) & bit);
}

static HS_ALWAYS_INLINE void prefetch(const struct hs_graph *graph, const struct hs_bits *ignored,
                                      const uint32_t *waiting)
{
    __builtin_prefetch(&graph->first_references.at[waiting[FAR]]);
    uint32_t first = graph->first_references.at[waiting[NEAR]];
    first = first == HS_NONE ? 0 : first;
    __builtin_prefetch(&graph->targets.at[first]);
    __builtin_prefetch(&graph->set_starts.bits.words.at[first / 64]);
    if (first / 64 < ignored->words.count)
        __builtin_prefetch(&ignored->words.at[first / 64]);
}

static hs_status search_slice(void *context, uint32_t item, struct hs_worker *worker)
{
    struct round *round = context;
    const struct hs_graph *graph = round->graph;
    const struct hs_bits ignored = round->ignored;
    uint64_t *words = round->marked.words.at;
    hs_u32_array queue = round->left[worker->number];
    const uint32_t start = queue.count;
    const uint32_t first = item * round->slice;
    HS_TRY(HS_APPEND(&worker->pool, &queue, round->waiting.at + first,
                     HS_MIN(round->slice, round->waiting.count - first)));
    uint32_t head = start;
    for (; head < queue.count && head - start < VISITS_PER_ITEM; head++) {
        if (queue.count - head > FAR && graph->targets.count)
            prefetch(graph, &ignored, queue.at + head);
        const struct hs_range set = hs_references_of(graph, queue.at[head]);
        HS_TRY(HS_RESERVE(&worker->pool, &queue, set.end - set.begin));
        for (uint32_t reference = set.begin; reference < set.end; reference++) {
            const uint32_t target = graph->targets.at[reference];
            if (target != HS_NONE && !hs_bits_has(&ignored, reference) && mark(words, target))
                queue.at[queue.count++] = target;
        }
    }
    memmove(queue.at + start, queue.at + head, (queue.count - head) * sizeof *queue.at);
    queue.count -= head - start;
    round->left[worker->number] = queue;
    return HS_OK;
}

hs_status hs_mark_reached(struct hs_pool *pool, const struct hs_graph *graph, struct hs_bits ignored,
                          hs_u32_array starts, struct hs_bits *marked)
{
    HS_TRY(hs_bits_cover(pool, marked, hs_object_count(graph)));
    struct round round = {graph, ignored, *marked};
    for (uint32_t i = 0; i < starts.count; i++)
        if (mark(marked->words.at, starts.at[i]))
            HS_TRY(HS_PUSH(pool, &round.waiting, starts.at[i]));
    const bool is_small = hs_object_count(graph) <= VISITS_PER_ITEM;
    while (round.waiting.count) {
        round.slice = is_small
                          ? round.waiting.count
                          : HS_MIN(round.waiting.count / SLICES_PER_ROUND + NARROWEST_SLICE, WIDEST_SLICE);
        HS_TRY(hs_parallel_for(pool, (round.waiting.count - 1) / round.slice + 1, search_slice, &round));
        round.waiting.count = 0;
        for (unsigned worker = 0; worker < HS_MOST_THREADS; worker++) {
            HS_TRY(HS_APPEND(pool, &round.waiting, round.left[worker].at, round.left[worker].count));
            hs_free(pool, round.left[worker].at);
            round.left[worker] = (hs_u32_array){0};
        }
    }
    hs_free(pool, round.waiting.at);
    return HS_OK;
}
