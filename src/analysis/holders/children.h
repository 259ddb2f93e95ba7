/* The children of a place in the dominator tree, for the functions that walk it a level at a time. */
#ifndef HS_ANALYSIS_HOLDERS_CHILDREN_H
#define HS_ANALYSIS_HOLDERS_CHILDREN_H

#include "analysis/graph/retained.h"
#include "analysis/holders/dump_argument.h"

/* Classes of one name share a slot, which is one of them. Objects without a class have the slot after those.
 */
static inline uint32_t hs_slot_at(const struct hs_retained *retained, uint32_t place)
{
    const uint32_t class = hs_class_at(retained, place);
    return class == HS_NONE ? retained->names->class_count : retained->names->namesakes[class];
}

static inline uint64_t hs_limit_of(const struct hs_argument *argument)
{
    return argument->integer.present ? (uint64_t)argument->integer.value : UINT64_MAX;
}

hs_status hs_add_child_places(struct hs_pool *pool, const struct hs_retained *retained, uint32_t parent,
                              hs_u32_array *places);

hs_status hs_add_top_places(struct hs_pool *pool, const struct hs_retained *retained,
                            const struct hs_graph *graph, const struct hs_graph_dump *dump,
                            hs_u32_array *places);

/* Those of an object in the dump, or for NULL those at the top. */
hs_status hs_add_places_below(struct hs_pool *pool, const struct hs_retained *retained,
                              const struct hs_graph *graph, const struct hs_graph_dump *dump,
                              const struct hs_argument *object, hs_u32_array *places);

#endif
