/* Moves a node's elements behind its other edges. Those then follow the layout of its class, and the elements
 * their indexes, so that neither needs a name of its own (tables/graph.h). */
#include "importers/v8/state.h"

struct edge {
    uint32_t target, name;
    uint8_t kind;
};

typedef HS_ARRAY(struct edge) edge_array;

static struct edge edge_at(const struct hs_v8_import *import, uint32_t reference)
{
    return (struct edge){import->graph->targets.at[reference], hs_v8_edge_name(import, reference),
                         (uint8_t)hs_v8_edge(import, reference)};
}

static void put_edge(struct hs_v8_import *import, uint32_t reference, struct edge edge)
{
    import->graph->targets.at[reference] = edge.target;
    import->edge_names.at[reference - import->references.begin] = edge.name;
    import->edges.at[reference - import->references.begin] = edge.kind;
}

static hs_status reorder(struct hs_v8_import *import, struct hs_range set, edge_array *others)
{
    while (set.begin < set.end && !hs_v8_is_element(import, set.begin))
        set.begin++;
    for (uint32_t reference = set.end; reference-- > set.begin;) {
        if (hs_v8_is_element(import, reference))
            put_edge(import, --set.end, edge_at(import, reference));
        else
            HS_TRY(HS_PUSH(&import->pool, others, edge_at(import, reference)));
    }
    while (others->count)
        put_edge(import, set.begin++, others->at[--others->count]);
    return HS_OK;
}

hs_status hs_v8_put_elements_last(struct hs_v8_import *import)
{
    edge_array others = {0};
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++)
        HS_TRY(reorder(import, hs_references_of(import->graph, object), &others));
    hs_free(&import->pool, others.at);
    return HS_OK;
}
