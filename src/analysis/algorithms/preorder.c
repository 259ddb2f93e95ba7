/* A dominator tree in its own preorder. The arrays take each other's memory in turn, which keeps the peak
 * below that of finding the tree. */
#include "analysis/algorithms/dominators.h"
#include "base/parallel.h"

struct move {
    struct hs_dominator_tree *tree;
    const uint32_t *new_places; /* By old place. */
    const uint32_t *from;
    uint32_t *to;
    enum { COUNTS, DOMINATORS, NODES } what;
};

static hs_status move_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    const struct move move = *(const struct move *)context;
    const struct hs_range places = hs_chunk_rows(chunk, move.tree->count);
    uint32_t *by_node = move.tree->places;
    for (uint32_t place = places.begin; place < places.end; place++) {
        const uint32_t value = move.from[place];
        move.to[move.new_places[place]] =
            move.what == DOMINATORS && value != HS_NONE ? move.new_places[value] : value;
        if (move.what == NODES)
            by_node[value] = move.new_places[place];
    }
    return HS_OK;
}

/* Going backwards, each gets its distance from the end of its dominator's run. Then that becomes a place. */
static void find_new_places(const struct hs_dominator_tree *tree, uint32_t *counts, uint32_t *new_places)
{
    uint32_t top_count = 0;
    for (uint32_t place = tree->count; place-- > 0;) {
        uint32_t *above = tree->dominators[place] == HS_NONE ? &top_count : &counts[tree->dominators[place]];
        new_places[place] = *above += ++counts[place];
    }
    for (uint32_t place = 0; place < tree->count; place++) {
        const uint32_t above = tree->dominators[place];
        new_places[place] =
            (above == HS_NONE ? top_count : new_places[above] + counts[above]) - new_places[place];
    }
}

hs_status hs_put_in_preorder(struct hs_pool *pool, struct hs_dominator_tree *tree, uint32_t **counts)
{
    uint32_t *old_counts = hs_alloc(pool, tree->count, sizeof *old_counts);
    uint32_t *new_places = hs_realloc(pool, NULL, tree->count, sizeof *new_places);
    *counts = hs_realloc(pool, NULL, tree->count, sizeof **counts);
    if (!old_counts || !new_places || !*counts)
        return HS_NOMEM;
    find_new_places(tree, old_counts, new_places);
    struct move moves[] = {{tree, new_places, old_counts, *counts, COUNTS},
                           {tree, new_places, tree->dominators, old_counts, DOMINATORS},
                           {tree, new_places, tree->nodes, tree->dominators, NODES}};
    for (size_t i = 0; i < HS_COUNT(moves); i++)
        HS_TRY(hs_parallel_for(pool, hs_chunk_count(tree->count), move_chunk, &moves[i]));
    hs_free(pool, tree->nodes);
    hs_free(pool, new_places);
    tree->dominators = moves[DOMINATORS].to;
    tree->nodes = moves[NODES].to;
    return HS_OK;
}
