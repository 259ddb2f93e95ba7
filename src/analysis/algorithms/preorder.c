/* A dominator tree in its own preorder. The arrays take each other's memory in turn, which keeps the peak
 * below that of finding the tree. */
#include "analysis/algorithms/dominators.h"
#include "base/parallel.h"

struct move {
    struct hs_dominator_tree *tree;
    const uint32_t *new_places; /* By old place. */
    const uint32_t *from;
    uint32_t *to;
    bool moves_places; /* The values are places too. */
    uint32_t node_count;
};

static hs_status move_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    const struct move move = *(const struct move *)context;
    const struct hs_range places = hs_chunk_rows(chunk, move.tree->count);
    for (uint32_t place = places.begin; place < places.end; place++) {
        const uint32_t value = move.from[place];
        move.to[move.new_places[place]] =
            move.moves_places && value != HS_NONE ? move.new_places[value] : value;
    }
    return HS_OK;
}

/* Without new places, it keeps the old ones. */
static hs_status list_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    enum { LOOK_AHEAD = 32 };
    const struct move move = *(const struct move *)context;
    const struct hs_range nodes = hs_chunk_rows(chunk, move.node_count);
    uint32_t *places = move.tree->places;
    for (uint32_t node = nodes.begin; move.new_places && node < nodes.end; node++) {
        const uint32_t later = places[HS_MIN(node + LOOK_AHEAD, nodes.end - 1)];
        __builtin_prefetch(&move.new_places[later == HS_NONE ? 0 : later]);
        places[node] = places[node] == HS_NONE ? HS_NONE : move.new_places[places[node]];
    }
    for (uint32_t node = nodes.begin; node < nodes.end; node++) {
        const uint32_t later = places[HS_MIN(node + LOOK_AHEAD, nodes.end - 1)];
        __builtin_prefetch(&move.to[later == HS_NONE ? 0 : later]);
        if (places[node] != HS_NONE)
            move.to[places[node]] = node;
    }
    return HS_OK;
}

hs_status hs_list_nodes(struct hs_pool *pool, struct hs_dominator_tree *tree, uint32_t node_count)
{
    tree->nodes = hs_realloc(pool, NULL, tree->count, sizeof *tree->nodes);
    struct move move = {tree, .to = tree->nodes, .node_count = node_count};
    return tree->nodes ? hs_parallel_for(pool, hs_chunk_count(node_count), list_chunk, &move) : HS_NOMEM;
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

hs_status hs_put_in_preorder(struct hs_pool *pool, struct hs_dominator_tree *tree, uint32_t node_count,
                             uint32_t **counts)
{
    uint32_t *old_counts = hs_alloc(pool, tree->count, sizeof *old_counts);
    uint32_t *new_places = hs_realloc(pool, NULL, tree->count, sizeof *new_places);
    *counts = hs_realloc(pool, NULL, tree->count, sizeof **counts);
    if (!old_counts || !new_places || !*counts)
        return HS_NOMEM;
    find_new_places(tree, old_counts, new_places);
    struct move of_counts = {tree, new_places, old_counts, *counts};
    struct move of_dominators = {tree, new_places, tree->dominators, old_counts, true};
    struct move of_nodes = {tree, new_places, .to = tree->dominators, .node_count = node_count};
    HS_TRY(hs_parallel_for(pool, hs_chunk_count(tree->count), move_chunk, &of_counts));
    HS_TRY(hs_parallel_for(pool, hs_chunk_count(tree->count), move_chunk, &of_dominators));
    HS_TRY(hs_parallel_for(pool, hs_chunk_count(node_count), list_chunk, &of_nodes));
    hs_free(pool, new_places);
    tree->dominators = of_dominators.to;
    tree->nodes = of_nodes.to;
    return HS_OK;
}
