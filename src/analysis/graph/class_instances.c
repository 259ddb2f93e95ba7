#include "analysis/graph/class_instances.h"

#include "analysis/algorithms/tree.h"
#include "base/sort.h"

static struct hs_cell class_at_place(const void *source, uint32_t place)
{
    const struct hs_retained *retained = source;
    return hs_row_or_null(retained->store->graph.object_classes.at[retained->tree.nodes[place]]);
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct hs_class_instances *instances = result;
    const struct hs_graph *graph = &derivation.store->graph;
    HS_TRY(hs_derive(derivation.store, &hs_strong_retained_kind, &instances->retained));
    const struct hs_dominator_tree *tree = &instances->retained->tree;
    HS_TRY(hs_tree_spans(derivation.kept, tree->dominators, tree->count, &instances->spans));
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        hs_string raw_name = graph->classes.at[row].name;
        hs_string name = instances->retained->names->names[row];
        if (raw_name)
            HS_TRY(hs_multimap_add(derivation.kept, &instances->by_name, name, row));
        if (raw_name != name)
            HS_TRY(hs_multimap_add(derivation.kept, &instances->by_raw_name, raw_name, row));
    }
    struct hs_reader classes = {.read = class_at_place, .source = instances->retained};
    return hs_index_build(derivation.kept, classes, tree->count, NULL, &instances->places_by_class);
}

const struct hs_derived_kind hs_class_instances_kind = {sizeof(struct hs_class_instances), compute,
                                                        "class_instances"};

hs_status hs_append_instances(struct hs_pool *pool, const struct hs_class_instances *instances,
                              uint32_t class, hs_u32_array *places)
{
    struct hs_range found = hs_index_between(&instances->places_by_class, class, class);
    return HS_APPEND(pool, places, instances->places_by_class.rows + found.begin, found.end - found.begin);
}

hs_status hs_sort_outer_first(struct hs_pool *pool, const struct hs_class_instances *instances,
                              hs_u32_array *places)
{
    uint64_t *positions;
    HS_ALLOC_OR_RETURN(pool, positions, places->count);
    for (uint32_t i = 0; i < places->count; i++)
        positions[i] = instances->spans[places->at[i]].begin;
    return hs_sort_by_key(pool->env, positions, places->at, places->count);
}

void hs_add_to_set(const struct hs_class_instances *instances, struct hs_retained_set *set, uint32_t place)
{
    if (instances->spans[place].begin < set->covered_until)
        return;
    set->covered_until = instances->spans[place].end;
    hs_add_totals(&set->retained, hs_retained_at(instances->retained, place));
    hs_accumulate(&set->soft_size, hs_total_size(hs_softly_retained_at(instances->retained, place)));
}
