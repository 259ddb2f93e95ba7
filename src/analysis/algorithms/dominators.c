/* Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems", 2005), from an
 * imaginary node above all roots. Its last step climbs the dominator tree, which is quadratic on a long list
 * whose items an array also holds; jump pointers make each climb logarithmic.
 *
 * Places are signed here, so that the imaginary node, -1, is before all others and reads as HS_NONE. */
#include "analysis/algorithms/dominators.h"

#include <stdlib.h>

enum { TOP = -1, UNSEEN = -1, STEPS_BETWEEN_REPORTS = 1 << 16, SIDE_EDGES_AT_ONCE = 256, NEAR = 4, FAR = 12 };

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

/* Many edges can lead to one node from places that lie close, as in V8, where each object has one to its
 * shape and one to its prototype. Those are kept in groups, at a quarter of the memory. Lists number them
 * downwards. */
enum { GROUP_SIZE = 27, EDGES_BEFORE_GROUPS = 8, RECENT_TARGETS = 256 };

struct edge_group {
    int32_t base;
    uint32_t next;
    uint16_t count;
    int16_t sources[GROUP_SIZE]; /* From `base`. */
};

struct recent_target {
    int32_t target, source;
    uint32_t streak; /* Of edges whose source lay close to the one before. */
};

struct open_node {
    int32_t place;
    struct hs_range edges; /* Those still to follow. */
};

/* An edge to a node that was seen before. */
struct side_edge {
    int32_t source;
    uint32_t target; /* A node, and then its place. */
};

struct work {
    struct hs_pool *pool;
    const struct hs_digraph *graph;
    int32_t count;
    struct hs_bits seen; /* It stays in the cache, which `places` does not. */
    int32_t *places, *parents;
    struct vertex *vertices;
    HS_ARRAY(struct later_edge) later_edges;
    HS_ARRAY(struct edge_group) groups;
    struct recent_target recent[RECENT_TARGETS];
    HS_ARRAY(struct open_node) stack;
    struct side_edge side_edges[SIDE_EDGES_AT_ONCE];
};

/* NULL if the link of a list leads to a single edge, or ends it. */
static inline struct edge_group *group_at(const struct work *work, uint32_t link)
{
    return HS_NONE - 1 - link < work->groups.count ? &work->groups.at[HS_NONE - 1 - link] : NULL;
}

static hs_status add_to_group(struct work *work, int32_t source, struct vertex *vertex)
{
    struct edge_group *group = group_at(work, vertex->later_edges);
    if (group && group->count < GROUP_SIZE && abs(source - group->base) <= INT16_MAX) {
        group->sources[group->count++] = (int16_t)(source - group->base);
        return HS_OK;
    }
    HS_TRY(HS_PUSH(work->pool, &work->groups, (struct edge_group){source, vertex->later_edges, 1}));
    vertex->later_edges = HS_NONE - work->groups.count;
    return HS_OK;
}

static inline bool is_crowded(struct work *work, int32_t source, int32_t target)
{
    struct recent_target *recent = &work->recent[(uint32_t)target % RECENT_TARGETS];
    const bool is_close = recent->target == target && abs(source - recent->source) <= INT16_MAX / GROUP_SIZE;
    *recent = (struct recent_target){target, source, is_close ? recent->streak + 1 : 0};
    return recent->streak >= EDGES_BEFORE_GROUPS;
}

/* An edge from an earlier place bounds the semidominator at once. Only the others need to be kept. */
static inline hs_status note_edge(struct work *work, int32_t source, int32_t target)
{
    struct vertex *vertex = &work->vertices[target];
    if (source < target) {
        vertex->semidominator = HS_MIN(vertex->semidominator, source);
    } else if (source > target && vertex->semidominator != TOP) {
        if (is_crowded(work, source, target))
            return add_to_group(work, source, vertex);
        HS_TRY(HS_PUSH(work->pool, &work->later_edges, (struct later_edge){source, vertex->later_edges}));
        vertex->later_edges = work->later_edges.count - 1;
    }
    return HS_OK;
}

/* The search does not depend on these, so they wait for memory together, and not in its way. */
static hs_status note_side_edges(struct work *work, uint32_t count)
{
    struct side_edge *edges = work->side_edges;
    for (uint32_t i = 0; i < count; i++) {
        edges[i].target = (uint32_t)work->places[edges[i].target];
        __builtin_prefetch(&work->vertices[(int32_t)edges[i].target]);
    }
    for (uint32_t i = 0; i < count; i++)
        if ((int32_t)edges[i].target != UNSEEN)
            HS_TRY(note_edge(work, edges[i].source, (int32_t)edges[i].target));
    return HS_OK;
}

/* Going to a node takes two loads that miss the cache, one after the other. So they start at earlier
 * siblings. */
static HS_ALWAYS_INLINE void prefetch_node(const struct hs_digraph *graph, uint32_t edge)
{
    const uint32_t node = graph->targets[edge];
    __builtin_prefetch(&graph->first_edges[node == HS_NONE ? 0 : node]);
}

static HS_ALWAYS_INLINE void prefetch_edges(const struct hs_digraph *graph, uint32_t edge)
{
    const uint32_t node = graph->targets[edge];
    uint32_t first = graph->first_edges[node == HS_NONE ? 0 : node];
    first = first == HS_NONE ? 0 : first;
    __builtin_prefetch(&graph->targets[first]);
    __builtin_prefetch(&graph->list_starts.words.at[first / 64]);
    if (first / 64 < graph->unfollowed.words.count)
        __builtin_prefetch(&graph->unfollowed.words.at[first / 64]);
}

static HS_ALWAYS_INLINE struct open_node enter(struct work *work, const struct hs_digraph *graph,
                                               uint32_t node, int32_t parent)
{
    const int32_t place = work->count++;
    const uint32_t first = graph->first_edges[node];
    work->places[node] = place;
    work->parents[place] = parent;
    work->vertices[place] = (struct vertex){parent, .later_edges = HS_NONE, .ancestor = parent};
    if (first == HS_NONE)
        return (struct open_node){place};
    const uint32_t end = hs_bits_next(&graph->list_starts, first + 1, graph->edge_count);
    for (uint32_t i = 0; i < NEAR; i++)
        prefetch_node(graph, first + HS_MIN(i, end - first - 1));
    return (struct open_node){place, {first, end}};
}

static hs_status search_from(struct work *work, uint32_t root)
{
    const struct hs_digraph graph = *work->graph; /* Copies stay in registers. */
    uint64_t *seen = work->seen.words.at;
    uint32_t side_count = 0;
    for (struct open_node open = enter(work, &graph, root, TOP);;) {
        if (open.edges.begin == open.edges.end) {
            if (!work->stack.count)
                return note_side_edges(work, side_count);
            open = work->stack.at[--work->stack.count];
        }
        const uint32_t edge = open.edges.begin++;
        const uint32_t left = open.edges.end - open.edges.begin;
        const uint32_t target = graph.targets[edge];
        if (target == HS_NONE || hs_bits_has(&graph.unfollowed, edge))
            continue;
        if (seen[target / 64] >> target % 64 & 1) {
            __builtin_prefetch(&work->places[target]);
            work->side_edges[side_count++] = (struct side_edge){open.place, target};
            if (side_count == SIDE_EDGES_AT_ONCE) {
                HS_TRY(note_side_edges(work, side_count));
                side_count = 0;
            }
            continue;
        }
        seen[target / 64] |= (uint64_t)1 << target % 64;
        if (work->count % STEPS_BETWEEN_REPORTS == 0)
            HS_TRY(
                hs_progress(work->pool->env, HS_STAGE_DOMINATORS, (uint64_t)work->count, graph.node_count));
        if (left) {
            prefetch_node(&graph, edge + HS_MIN(left, FAR));
            prefetch_edges(&graph, edge + (left > FAR ? NEAR : 1));
            HS_TRY(HS_PUSH(work->pool, &work->stack, open));
        }
        open = enter(work, &graph, target, open.place);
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
        for (uint32_t next = vertex->later_edges; next != HS_NONE && lowest != TOP;) {
            if (next >= work->later_edges.count) {
                const struct edge_group *group = group_at(work, next);
                for (uint32_t i = 0; i < group->count; i++) {
                    const int32_t through = evaluate(work->vertices, group->base + group->sources[i], place);
                    lowest = HS_MIN(lowest, through);
                }
                next = group->next;
                continue;
            }
            struct later_edge edge = work->later_edges.at[next];
            if (edge.next < work->later_edges.count)
                __builtin_prefetch(&work->vertices[work->later_edges.at[edge.next].source]);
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
        .places = hs_realloc(pool, NULL, graph->node_count, sizeof *work.places),
        .parents = hs_realloc(pool, NULL, graph->node_count, sizeof *work.parents),
    };
    if (!vertices || !work.places || !work.parents)
        return HS_NOMEM;
    work.vertices = vertices + 1;
    memset(work.places, 0xff, graph->node_count * sizeof *work.places);

    /* Nothing but the top dominates a root, so edges to one can be ignored. */
    HS_TRY(HS_EXTEND(pool, &work.seen.words, graph->node_count / 64 + 1));
    for (uint32_t i = 0; i < root_count; i++)
        hs_bits_set(&work.seen, roots[i]);
    for (uint32_t i = 0; i < root_count; i++)
        if (work.places[roots[i]] == UNSEEN)
            HS_TRY(search_from(&work, roots[i]));
    hs_free(pool, work.seen.words.at);
    hs_free(pool, work.stack.at);
    HS_TRY(find_semidominators(&work));
    hs_free(pool, work.later_edges.at);
    hs_free(pool, work.groups.at);
    HS_TRY(find_nearest_common_ancestors(&work));
    hs_free(pool, vertices);
    *out = (struct hs_dominator_tree){(uint32_t)work.count, NULL, (uint32_t *)work.parents,
                                      (uint32_t *)work.places};
    return HS_OK;
}
