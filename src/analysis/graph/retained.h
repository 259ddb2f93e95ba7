/* What each object alone keeps alive: the heap's dominator tree, with totals. */
#ifndef HS_ANALYSIS_GRAPH_RETAINED_H
#define HS_ANALYSIS_GRAPH_RETAINED_H

#include "analysis/algorithms/dominators.h"
#include "analysis/graph/softness.h"
#include "analysis/graph/stable_names.h"

struct hs_totals {
    int64_t count, size, native_size;
};

/* Totals that few places have, for summing over any run of places. */
struct hs_sparse_totals {
    struct hs_marks places;
    struct hs_totals *before; /* By mark, and one more. NULL without marks. */
};

/* Places are in the tree's preorder, so what an object retains is a run of them, and a difference of sums. */
struct hs_retained {
    const struct hs_store *store;
    hs_u32_array places; /* tree.places, as an array with an item for each object. */
    struct hs_dominator_tree tree;
    /* By place. */
    uint32_t *counts;
    struct hs_ints depths, classes;
    /* The bytes of all earlier places, with one more item for the whole. The second is for 4 GiB or more. */
    uint32_t *sizes_before;
    int64_t *wide_sizes_before;
    struct hs_sparse_totals native;

    /* Only in hs_strong_retained_kind. */
    const struct hs_stable_names *names;
    const struct hs_softness *softness;
    struct hs_sparse_totals soft; /* What the outermost objects retain that only soft references hold. */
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

/* HS_NONE for an object that never arrived. */
static inline uint32_t hs_class_at(const struct hs_retained *retained, uint32_t place)
{
    return (uint32_t)hs_ints_get(&retained->classes, place);
}

/* The place after all that this one dominates. */
static inline uint32_t hs_end_of_place(const struct hs_retained *retained, uint32_t place)
{
    return place + retained->counts[place];
}

static inline int64_t hs_size_between(const struct hs_retained *retained, uint32_t begin, uint32_t end)
{
    return retained->sizes_before
               ? retained->sizes_before[end] - retained->sizes_before[begin]
               : hs_wrapping_subtract(retained->wide_sizes_before[end], retained->wide_sizes_before[begin]);
}

static inline struct hs_totals hs_totals_between(const struct hs_sparse_totals *totals, uint32_t begin,
                                                 uint32_t end)
{
    if (!totals->before)
        return (struct hs_totals){0};
    const struct hs_totals *first = &totals->before[hs_marks_below(&totals->places, begin)];
    const struct hs_totals *last = &totals->before[hs_marks_below(&totals->places, end)];
    return (struct hs_totals){last->count - first->count, hs_wrapping_subtract(last->size, first->size),
                              hs_wrapping_subtract(last->native_size, first->native_size)};
}

static inline struct hs_totals hs_retained_at(const struct hs_retained *retained, uint32_t place)
{
    const uint32_t end = hs_end_of_place(retained, place);
    return (struct hs_totals){end - place, hs_size_between(retained, place, end),
                              hs_totals_between(&retained->native, place, end).native_size};
}

/* The part of that which only soft references keep alive. */
static inline struct hs_totals hs_softly_retained_at(const struct hs_retained *retained, uint32_t place)
{
    return hs_bits_has(&retained->softness->objects, retained->tree.nodes[place])
               ? hs_retained_at(retained, place)
               : hs_totals_between(&retained->soft, place, hs_end_of_place(retained, place));
}

#endif
