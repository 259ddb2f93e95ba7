/* Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems", 2005), from an
 * imaginary node above all roots. Its last step climbs the dominator tree, which is quadratic on a long list
 * whose items an array also holds; jump pointers make each climb logarithmic.
 *
 * Places are signed here, so that the imaginary node, -1, is before all others and reads as HS_NONE. */
#include "analysis/algorithms/dominators.h"

enum { TOP = -1, UNSEEN = -1, WAITING_ROOT = -2, STEPS_BETWEEN_REPORTS = 1 << 16 };

struct vertex {
    int32_t semidominator;
    union {
        uint32_t later_edges; /* Until it is processed: a list of its edges from later places. */
        int32_t lowest;       /* Then: the lowest semidominator from here up to `ancestor`. */
        int32_t depth;        /* In the last step. */
    };
    union {
        int32_t ancestor;
        int32_t jump; /* In the last step. */
    };
};

struct later_edge {
    int32_t source;
    uint32_t next;
};

struct open_node {
    int32_t place;
    uint32_t edge; /* The next to follow. */
};

struct work {
    struct hs_pool *pool;
    const struct hs_digraph *graph;
    int32_t count;
    uint32_t *nodes;
    int32_t *places, *parents;
    struct vertex *vertices;
    HS_ARRAY(struct later_edge) later_edges;
    HS_ARRAY(struct open_node) stack;
};

static inline struct open_node enter(struct work *work, uint32_t node, int32_t parent)
{
    int32_t place = work->count++;
    work->places[node] = place;
    work->nodes[place] = node;
    work->parents[place] = parent;
    work->vertices[place] = (struct vertex){parent, .later_edges = HS_NONE, .ancestor = parent};
    return (struct open_node){place, work->graph->first_edges[node]};
}

/* An edge from an earlier place bounds the semidominator at once. Only the others need to be kept. */
static inline hs_status note_edge(struct work *work, int32_t source, int32_t target)
{
    struct vertex *vertex = &work->vertices[target];
    if (source < target) {
        vertex->semidominator = HS_MIN(vertex->semidominator, source);
    } else if (source > target && vertex->semidominator != TOP) {
        HS_TRY(HS_PUSH(work->pool, &work->later_edges, (struct later_edge){source, vertex->later_edges}));
        vertex->later_edges = work->later_edges.count - 1;
    }
    return HS_OK;
}

static hs_status search_from(struct work *work, uint32_t root)
{
    const struct hs_digraph *graph = work->graph;
    for (struct open_node open = enter(work, root, TOP);;) {
        if (open.edge == HS_NONE) {
            if (!work->stack.count)
                return HS_OK;
            open = work->stack.at[--work->stack.count];
        }
        uint32_t edge = open.edge++;
        if (open.edge == graph->edge_count || hs_bits_has(&graph->list_starts, open.edge))
            open.edge = HS_NONE;
        uint32_t target = graph->targets[edge];
        if (target == HS_NONE || hs_bits_has(&graph->unfollowed, edge))
            continue;
        int32_t place = work->places[target];
        if (place >= 0) {
            HS_TRY(note_edge(work, open.place, place));
        } else if (place == UNSEEN) {
            if (work->count % STEPS_BETWEEN_REPORTS == 0)
                HS_TRY(hs_progress(work->pool->env, HS_STAGE_DOMINATORS, (uint64_t)work->count,
                                   graph->node_count));
            if (open.edge != HS_NONE)
                HS_TRY(HS_PUSH(work->pool, &work->stack, open));
            open = enter(work, target, open.place);
        }
    }
}

/* The lowest semidominator from `place` up to the first ancestor that is not after `limit`. The path is
 * shortened on the way; it is reversed going up and mended going down, which needs no stack. */
static inline int32_t evaluate(struct vertex *vertices, int32_t place, int32_t limit)
{
    int32_t below = TOP;
    while (vertices[place].ancestor > limit) {
        int32_t above = vertices[place].ancestor;
        vertices[place].ancestor = below;
        below = place;
        place = above;
    }
    const int32_t top = vertices[place].ancestor;
    int32_t lowest = vertices[place].lowest;
    while (below != TOP) {
        struct vertex *vertex = &vertices[below];
        below = vertex->ancestor;
        vertex->ancestor = top;
        vertex->lowest = lowest = HS_MIN(lowest, vertex->lowest);
    }
    return lowest;
}

static hs_status find_semidominators(struct work *work)
{
    for (int32_t place = work->count; place-- > 0;) {
        HS_TRY(hs_check_cancelled_at(work->pool->env, (uint64_t)place));
        struct vertex *vertex = &work->vertices[place];
        int32_t lowest = vertex->semidominator;
        for (uint32_t next = vertex->later_edges; next < work->later_edges.count && lowest != TOP;) {
            struct later_edge edge = work->later_edges.at[next];
            int32_t through = evaluate(work->vertices, edge.source, place);
            lowest = HS_MIN(lowest, through);
            next = edge.next;
        }
        vertex->semidominator = vertex->lowest = lowest;
    }
    return HS_OK;
}

/* Turns `parents` into dominators: each is the nearest dominator of the parent that is not after the
 * semidominator. Jumps are laid out as in a skew-binary list. */
static hs_status find_nearest_common_ancestors(struct work *work)
{
    struct vertex *vertices = work->vertices;
    vertices[TOP] = (struct vertex){.depth = 0, .jump = TOP};
    for (int32_t place = 0; place < work->count; place++) {
        HS_TRY(hs_check_cancelled_at(work->pool->env, (uint64_t)place));
        const int32_t bound = vertices[place].semidominator;
        int32_t dominator = bound == TOP ? TOP : work->parents[place];
        while (dominator > bound)
            dominator =
                vertices[dominator].jump >= bound ? vertices[dominator].jump : work->parents[dominator];
        work->parents[place] = dominator;

        const struct vertex *above = &vertices[dominator];
        const struct vertex *far = &vertices[above->jump];
        bool merges = above->depth - far->depth == far->depth - vertices[far->jump].depth;
        vertices[place].depth = above->depth + 1;
        vertices[place].jump = merges ? far->jump : dominator;
    }
    return HS_OK;
}

hs_status hs_find_dominators(struct hs_pool *pool, const struct hs_digraph *graph, const uint32_t *roots,
                             uint32_t root_count, struct hs_dominator_tree *out)
{
    if (graph->node_count > INT32_MAX)
        return hs_fail(pool->env, HS_LIMIT, "a graph has more than %d nodes", INT32_MAX);
    struct vertex *vertices = hs_realloc(pool, NULL, (size_t)graph->node_count + 1, sizeof *vertices);
    struct work work = {
        .pool = pool,
        .graph = graph,
        .nodes = hs_realloc(pool, NULL, graph->node_count, sizeof *work.nodes),
        .places = hs_realloc(pool, NULL, graph->node_count, sizeof *work.places),
        .parents = hs_realloc(pool, NULL, graph->node_count, sizeof *work.parents),
    };
    if (!vertices || !work.nodes || !work.places || !work.parents)
        return HS_NOMEM;
    work.vertices = vertices + 1;
    memset(work.places, 0xff, graph->node_count * sizeof *work.places);

    /* Nothing but the top dominates a root, so edges to one can be ignored. */
    for (uint32_t i = 0; i < root_count; i++)
        work.places[roots[i]] = WAITING_ROOT;
    for (uint32_t i = 0; i < root_count; i++)
        if (work.places[roots[i]] == WAITING_ROOT)
            HS_TRY(search_from(&work, roots[i]));
    hs_free(pool, work.stack.at);
    HS_TRY(find_semidominators(&work));
    hs_free(pool, work.later_edges.at);
    HS_TRY(find_nearest_common_ancestors(&work));
    hs_free(pool, vertices);
    *out = (struct hs_dominator_tree){(uint32_t)work.count, work.nodes, (uint32_t *)work.parents,
                                      (uint32_t *)work.places};
    return HS_OK;
}
