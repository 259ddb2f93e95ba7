/* The references that lead to an object beside the last one of its shortest path. With the paths they are the
 * graph backwards, without what cannot matter: garbage, weak references, soft paths to strongly held objects,
 * references from what the target dominates, and those to a class that is a root. */
#ifndef HS_ANALYSIS_HOLDERS_SIDE_REFERENCES_H
#define HS_ANALYSIS_HOLDERS_SIDE_REFERENCES_H

#include "analysis/graph/retained.h"
#include "analysis/graph/shortest_paths.h"

struct hs_side_references {
    struct hs_marks shared; /* The objects that have some. */
    /* By mark: where its references start, with one more item; and the place of the object before it on its
     * path, or HS_NONE. */
    hs_u32_array starts, holder_places;
    hs_u32_array references;
    /* By place: it is shared, or an object on its path is, below the last static field or thread. */
    struct hs_bits has_other_path;
    struct hs_bits statics_classes; /* Those whose instance is a class object, or a JavaScript module. */
};

/* All that the questions about holders read. Places are those of `retained`. */
struct hs_held_heap {
    const struct hs_store *store;
    const struct hs_graph *graph;
    const struct hs_retained *retained;
    const struct hs_root_paths *paths;
    const struct hs_side_references *sides;
};

hs_status hs_get_held_heap(struct hs_store *store, struct hs_held_heap *heap);

/* In `references`. */
static inline struct hs_range hs_sides_of(const struct hs_side_references *sides, uint32_t object)
{
    if (!hs_bits_has(&sides->shared.bits, object))
        return (struct hs_range){0, 0};
    const uint32_t mark = hs_marks_below(&sides->shared, object);
    return (struct hs_range){sides->starts.at[mark], sides->starts.at[mark + 1]};
}

/* Unlike the links that a dump makes up, such as `<classloader>`. */
bool hs_is_static_field(const struct hs_held_heap *heap, uint32_t owner, uint32_t reference);

bool hs_is_thread_root(const struct hs_store *store, uint32_t object);

/* The position must be covered. */
static inline void hs_set_from_any_thread(const struct hs_bits *bits, uint32_t position)
{
    const uint64_t bit = (uint64_t)1 << position % 64;
    uint64_t *word = &bits->words.at[position / 64];
    if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
}

#endif
