#include "analysis/graph/softness.h"

#include "analysis/graph/marking.h"
#include "analysis/graph/reachability.h"

static hs_status list_soft_references(struct hs_derivation derivation, hs_u32_array *references)
{
    const struct hs_graph *graph = &derivation.store->graph;
    hs_string kind = hs_strings_find(&derivation.store->strings, hs_text("KIND_SOFT_REFERENCE"));
    hs_string referent =
        hs_strings_find(&derivation.store->strings, hs_text("java.lang.ref.Reference.referent"));
    struct hs_bits classes = {0};
    for (uint32_t row = 0; kind && referent && row < graph->classes.count; row++)
        if (graph->classes.at[row].kind == kind)
            HS_TRY(hs_bits_add(derivation.scratch, &classes, row));
    for (uint32_t object = 0; classes.words.count && object < hs_object_count(graph); object++) {
        HS_TRY(hs_check_cancelled_at(derivation.scratch->env, object));
        if (!hs_bits_has(&classes, graph->object_classes.at[object]))
            continue;
        for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++)
            if (hs_followed_target(graph, set.begin) != HS_NONE &&
                hs_field_of(graph, object, set.begin).name == referent)
                HS_TRY(HS_PUSH(derivation.scratch, references, set.begin));
    }
    return HS_OK;
}

static hs_status copy_unfollowed(struct hs_pool *pool, const struct hs_graph *graph, struct hs_bits *copy)
{
    return HS_APPEND(pool, &copy->words, graph->unfollowed.words.at, graph->unfollowed.words.count);
}

hs_status hs_plainly_ignored(struct hs_pool *scratch, const struct hs_graph *graph, struct hs_bits *ignored)
{
    *ignored = graph->snapshots.rows.count ? (struct hs_bits){0} : graph->unfollowed;
    if (!graph->snapshots.rows.count)
        return HS_OK;
    HS_TRY(copy_unfollowed(scratch, graph, ignored));
    return hs_bits_add_all(scratch, ignored, &graph->snapshots.bypassed);
}

/* Follows the references in `waiting`, all of which are on soft paths, and those beyond them. */
static hs_status spread(struct hs_derivation derivation, const struct hs_bits *strong, hs_u32_array *waiting,
                        struct hs_softness *softness)
{
    const struct hs_graph *graph = &derivation.store->graph;
    for (uint64_t steps = 0; waiting->count; steps++) {
        HS_TRY(hs_check_cancelled_at(derivation.scratch->env, steps));
        uint32_t reference = waiting->at[--waiting->count];
        uint32_t target = hs_followed_target(graph, reference);
        if (target == HS_NONE || hs_bits_has(&softness->objects, target) ||
            graph->object_labels.at[target].root_type)
            continue;
        if (hs_bits_has(strong, target)) {
            softness->ignores_more = true;
            HS_TRY(hs_bits_add(derivation.kept, &softness->ignored, reference));
            continue;
        }
        HS_TRY(hs_bits_add(derivation.kept, &softness->objects, target));
        for (struct hs_range set = hs_references_of(graph, target); set.begin < set.end; set.begin++)
            HS_TRY(HS_PUSH(derivation.scratch, waiting, set.begin));
    }
    return HS_OK;
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct hs_softness *softness = result;
    const struct hs_graph *graph = &derivation.store->graph;
    hs_u32_array references = {0};
    HS_TRY(copy_unfollowed(derivation.kept, graph, &softness->ignored));
    HS_TRY(hs_bits_add_all(derivation.kept, &softness->ignored, &graph->snapshots.bypassed));
    HS_TRY(list_soft_references(derivation, &references));
    if (!references.count)
        return HS_OK;
    struct hs_bits not_strong = {0};
    struct hs_bits strong = {0};
    hs_u32_array roots = {0};
    HS_TRY(copy_unfollowed(derivation.scratch, graph, &not_strong));
    for (uint32_t i = 0; i < references.count; i++)
        HS_TRY(hs_bits_add(derivation.scratch, &not_strong, references.at[i]));
    HS_TRY(hs_list_roots(graph, derivation.scratch, &roots));
    HS_TRY(hs_mark_reached(derivation.scratch, graph, not_strong, roots, &strong));
    hs_u32_array waiting = {0};
    for (uint32_t i = 0; i < references.count; i++)
        if (hs_bits_has(&strong, hs_owner_of(graph, references.at[i])))
            HS_TRY(HS_PUSH(derivation.scratch, &waiting, references.at[i]));
    return spread(derivation, &strong, &waiting, softness);
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct hs_softness *softness = result;
    hs_image_bits(image, &softness->objects);
    hs_image_bits(image, &softness->ignored);
}

const struct hs_derived_kind hs_softness_kind = {sizeof(struct hs_softness), compute, "softness", HS_SHARED,
                                                 list_arrays};
