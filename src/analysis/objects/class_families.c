#include "analysis/objects/class_families.h"

#include "base/map.h"

hs_status hs_find_families(struct hs_derivation derivation, const void *table, size_t row_count,
                           size_t row_size, struct hs_family **families)
{
    const struct hs_graph *graph = &derivation.store->graph;
    struct hs_map rows = {0};
    for (size_t row = row_count; row-- > 0;) {
        const char *const *text = (const void *)((const char *)table + row * row_size);
        hs_string name = hs_find_string(derivation.store, hs_text(*text));
        if (name)
            HS_TRY(hs_map_put(derivation.scratch, &rows, name, (uint32_t)row));
    }
    HS_ALLOC_OR_RETURN(derivation.kept, *families, graph->classes.count);
    for (uint32_t type = 0; type < graph->classes.count; type++) {
        struct hs_family family = {HS_NONE};
        for (uint32_t base = type, depth = 0;
             base != HS_NONE && family.row == HS_NONE && depth < HS_DEEPEST_HIERARCHY;
             base = graph->classes.at[base].superclass, depth++)
            family =
                (struct hs_family){hs_map_get(&rows, hs_class_display_name(&graph->classes.at[base])), base};
        (*families)[type] = family;
    }
    return HS_OK;
}
