/* What each object alone keeps alive: the heap's dominator tree, with totals. */
#ifndef HS_ANALYSIS_GRAPH_RETAINED_H
#define HS_ANALYSIS_GRAPH_RETAINED_H

#include "analysis/algorithms/dominators.h"
#include "analysis/graph/softness.h"
#include "analysis/graph/stable_names.h"

struct hs_totals {
    int64_t count, size, native_size;
};

struct hs_retained {
    const struct hs_store *store;
    hs_u32_array places; /* tree.places, as an array with an item for each object. */
    struct hs_dominator_tree tree;
    /* By place. */
    uint32_t *depths, *counts;
    struct hs_ints sizes, native_sizes;

    /* Only in hs_strong_retained_kind. */
    const struct hs_stable_names *names;
    const struct hs_softness *softness;
    struct hs_marks holds_soft;    /* By place: it is strongly held, and dominates an object that is not. */
    struct hs_totals *soft_totals; /* By mark. */
};

/* The first is Perfetto's, to which a soft reference is like any other. In the second, which is for heapsql's
 * own tables, only strong paths count for a strongly held object. */
extern const struct hs_derived_kind hs_retained_kind, hs_strong_retained_kind;

static inline void hs_add_totals(struct hs_totals *sum, struct hs_totals totals)
{
    sum->count += totals.count;
    hs_accumulate(&sum->size, totals.size);
    hs_accumulate(&sum->native_size, totals.native_size);
}

static inline int64_t hs_total_size(struct hs_totals totals)
{
    return hs_wrapping_add(totals.size, totals.native_size);
}

static inline struct hs_totals hs_self_totals(const struct hs_graph *graph, uint32_t object)
{
    return (struct hs_totals){1, hs_ints_get(&graph->self_sizes, object),
                              hs_sparse_get(&graph->native_sizes, object)};
}

static inline struct hs_totals hs_retained_at(const struct hs_retained *retained, uint32_t place)
{
    return (struct hs_totals){retained->counts[place], hs_ints_get(&retained->sizes, place),
                              hs_ints_get(&retained->native_sizes, place)};
}

/* The part of that which only soft references keep alive. */
static inline struct hs_totals hs_softly_retained_at(const struct hs_retained *retained, uint32_t place)
{
    if (hs_bits_has(&retained->holds_soft.bits, place))
        return retained->soft_totals[hs_marks_below(&retained->holds_soft, place)];
    return hs_bits_has(&retained->softness->objects, retained->tree.nodes[place])
               ? hs_retained_at(retained, place)
               : (struct hs_totals){0};
}

#endif
