#include "tables/graph.h"

static uint32_t place_in_set(const struct hs_graph *graph, uint32_t first, uint32_t reference)
{
    uint32_t gaps = hs_marks_below(&graph->after_gap, reference + 1);
    bool is_after_gap = gaps > hs_marks_below(&graph->after_gap, first);
    return reference - first + (is_after_gap ? graph->gap_totals.at[gaps - 1] : 0);
}

struct hs_field hs_field_of(const struct hs_graph *graph, uint32_t owner, uint32_t reference)
{
    uint32_t field = HS_NONE;
    if (hs_bits_has(&graph->named.bits, reference)) {
        field = graph->own_fields.at[hs_marks_below(&graph->named, reference)];
    } else if (reference >= graph->first_references.at[owner]) { /* Not in a set that was replaced. */
        const struct hs_class *class = hs_class_of(graph, owner);
        uint32_t place = place_in_set(graph, graph->first_references.at[owner], reference);
        uint32_t laid_out = class->layout.end - class->layout.begin;
        if (place < laid_out)
            field = graph->layouts.at[class->layout.begin + place];
        else if (class->traits & HS_CLASS_OBJECT_ARRAY)
            return (struct hs_field){.name = hs_element_name(place - laid_out)};
    }
    return field == HS_NONE ? (struct hs_field){0} : graph->fields.at[field];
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
