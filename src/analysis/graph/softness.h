/* Which objects only soft references keep alive. The JVM frees those before it runs out of memory, so
 * heapsql's own paths and retained sizes never let them account for an object that is strongly held. */
#ifndef HS_ANALYSIS_GRAPH_SOFTNESS_H
#define HS_ANALYSIS_GRAPH_SOFTNESS_H

#include "analysis/derived.h"

struct hs_softness {
    struct hs_bits objects; /* Reachable, but by no strong path. */
    /* The graph's unfollowed and bypassed references, and those that lead from a soft path to a strongly held
     * object. */
    struct hs_bits ignored;
    bool ignores_more; /* Otherwise the paths and dominators are Perfetto's. */
};

extern const struct hs_derived_kind hs_softness_kind;

/* What even Perfetto's paths and dominators leave out: the unfollowed and bypassed references. */
hs_status hs_plainly_ignored(struct hs_pool *scratch, const struct hs_graph *graph, struct hs_bits *ignored);

/* Of 64 references, those that hold nothing, when the question is what would keep an object alive. Then a
 * bypassed one counts, and a repeat does not. */
static inline uint64_t hs_idle_references(const struct hs_graph *graph, const struct hs_softness *softness,
                                          uint32_t word)
{
    return (hs_bits_word(&softness->ignored, word) & ~hs_bits_word(&graph->snapshots.bypassed, word)) |
           hs_bits_word(&graph->snapshots.repeats, word);
}

#endif
