#include "tables/graph.h"

struct hs_field hs_field_of(const struct hs_graph *graph, uint32_t owner, uint32_t reference)
{
    uint32_t field = HS_NONE;
    if (hs_bits_has(&graph->named.bits, reference)) {
        field = graph->own_fields.at[hs_marks_below(&graph->named, reference)];
    } else if (reference >= graph->first_references.at[owner]) { /* Not in a set that was replaced. */
        struct hs_range layout = hs_class_of(graph, owner)->layout;
        uint32_t place = reference - graph->first_references.at[owner];
        if (place < layout.end - layout.begin)
            field = graph->layouts.at[layout.begin + place];
    }
    return field == HS_NONE ? (struct hs_field){0} : graph->fields.at[field];
}
