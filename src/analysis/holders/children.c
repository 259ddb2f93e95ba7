#include "analysis/holders/children.h"

hs_status hs_add_child_places(struct hs_pool *pool, const struct hs_retained *retained, uint32_t parent,
                              hs_u32_array *places)
{
    const uint32_t end = hs_end_of_place(retained, parent);
    for (uint32_t place = parent + 1; place < end; place = hs_end_of_place(retained, place))
        HS_TRY(HS_PUSH(pool, places, place));
    return HS_OK;
}

hs_status hs_add_top_places(struct hs_pool *pool, const struct hs_retained *retained,
                            const struct hs_graph *graph, const struct hs_graph_dump *dump,
                            hs_u32_array *places)
{
    for (uint32_t place = 0; place < retained->tree.count; place = hs_end_of_place(retained, place))
        if (hs_is_in_dump(graph, retained->tree.nodes[place], dump))
            HS_TRY(HS_PUSH(pool, places, place));
    return HS_OK;
}

hs_status hs_add_places_below(struct hs_pool *pool, const struct hs_retained *retained,
                              const struct hs_graph *graph, const struct hs_graph_dump *dump,
                              const struct hs_argument *object, hs_u32_array *places)
{
    if (object->type == HS_ARGUMENT_NULL)
        return hs_add_top_places(pool, retained, graph, dump, places);
    const uint64_t id = object->integer.present ? (uint64_t)object->integer.value : UINT64_MAX;
    const bool is_held = id < hs_object_count(graph) && retained->places.at[id] != HS_NONE &&
                         hs_is_in_dump(graph, (uint32_t)id, dump);
    return is_held ? hs_add_child_places(pool, retained, retained->places.at[id], places) : HS_OK;
}
