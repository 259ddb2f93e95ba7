#include "tables/graph.h"

uint32_t hs_find_graph_dump(const struct hs_graph *graph, struct hs_cell upid, struct hs_cell ts)
{
    for (uint32_t row = 0; upid.present && ts.present && row < graph->dumps.count; row++)
        if (graph->dumps.at[row].upid == upid.value && graph->dumps.at[row].ts == ts.value)
            return row;
    return HS_NONE;
}

/* Of a reference in a snapshot that has no row in `fields`. `index` is its place after the layout. */
static struct hs_field unlisted_field(const struct hs_graph *graph, uint32_t reference, uint32_t index)
{
    const struct hs_snapshots *all = &graph->snapshots;
    if (hs_bits_has(&all->keyed, reference))
        return (struct hs_field){.type_name = all->property_type};
    return (struct hs_field){hs_bits_has(&graph->named.bits, reference)
                                 ? graph->own_fields.at[hs_marks_below(&graph->named, reference)]
                                 : hs_element_name(index),
                             hs_bits_has(&graph->unfollowed, reference) ? all->weak_type : all->element_type};
}

struct hs_field hs_field_of(const struct hs_graph *graph, uint32_t owner, uint32_t reference)
{
    const uint32_t row = hs_field_row_of(graph, owner, reference);
    if (row != HS_NONE)
        return graph->fields.at[row];
    const uint32_t first = graph->first_references.at[owner];
    const struct hs_class *class = hs_class_of(graph, owner);
    if (class->traits & HS_CLASS_JAVASCRIPT)
        return unlisted_field(graph, reference,
                              reference - first - (class->layout.end - class->layout.begin));
    if (!(class->traits & HS_CLASS_OBJECT_ARRAY) || reference < first ||
        hs_bits_has(&graph->named.bits, reference))
        return (struct hs_field){0};
    const uint32_t place = hs_place_in_set(graph, first, reference);
    const uint32_t laid_out = class->layout.end - class->layout.begin;
    return (struct hs_field){.name = place < laid_out ? 0 : hs_element_name(place - laid_out)};
}

uint32_t hs_follow(const struct hs_graph *graph, uint32_t object, hs_string field_name)
{
    if (object == HS_NONE)
        return HS_NONE;
    struct hs_range set = hs_references_of(graph, object);
    for (uint32_t reference = set.begin; reference < set.end; reference++)
        if (hs_field_of(graph, object, reference).name == field_name)
            return graph->targets.at[reference];
    return HS_NONE;
}
