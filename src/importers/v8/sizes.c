/* As in Chrome's DevTools, the bytes of an internal array or record count as those of the object that owns
 * it, if only one does. So an Array's own size includes its elements' slots. */
#include "importers/v8/state.h"

static const uint32_t NO_OWNER = HS_NONE;
static const uint32_t MANY_OWNERS = HS_NONE - 1;

struct folding {
    struct hs_v8_import *import;
    struct hs_marks parts; /* From the first object on. */
    hs_u32_array owners;   /* By mark. */
    hs_u32_array waiting;
};

static bool is_part(const struct hs_v8_import *import, uint32_t object)
{
    const enum hs_v8_type type = hs_v8_node(import, object)->type;
    return type == HS_V8_HIDDEN || type == HS_V8_ARRAY ||
           (type == HS_V8_NATIVE && hs_v8_node_word(import, object) == HS_WORD_EXTERNAL_TEXT);
}

/* NULL unless it is a part. */
static uint32_t *owner_of(const struct folding *folding, uint32_t object)
{
    const uint32_t node = object - folding->import->objects.begin;
    return object != HS_NONE && hs_bits_has(&folding->parts.bits, node)
               ? &folding->owners.at[hs_marks_below(&folding->parts, node)]
               : NULL;
}

/* A part waits at most twice: at its first owner, and at its second. */
static hs_status claim_parts(struct folding *folding, uint32_t object, uint32_t owner)
{
    struct hs_v8_import *import = folding->import;
    for (struct hs_range set = hs_references_of(import->graph, object); set.begin < set.end; set.begin++) {
        const uint32_t target = import->graph->targets.at[set.begin];
        uint32_t *known = owner_of(folding, target);
        if (!known || *known == owner || *known == MANY_OWNERS || hs_v8_edge(import, set.begin) == HS_V8_WEAK)
            continue;
        *known = *known == NO_OWNER ? owner : MANY_OWNERS;
        HS_TRY(HS_PUSH(&import->pool, &folding->waiting, target));
    }
    return HS_OK;
}

static hs_status find_owners(struct folding *folding)
{
    struct hs_v8_import *import = folding->import;
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        if (!is_part(import, object))
            continue;
        HS_TRY(hs_marks_add(&import->pool, &folding->parts, object - import->objects.begin));
        HS_TRY(HS_PUSH(&import->pool, &folding->owners, NO_OWNER));
    }
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        if (!owner_of(folding, object))
            HS_TRY(claim_parts(folding, object, object));
        while (folding->waiting.count) {
            const uint32_t part = folding->waiting.at[--folding->waiting.count];
            HS_TRY(claim_parts(folding, part, *owner_of(folding, part)));
        }
    }
    return HS_OK;
}

/* A snapshot that is meant to show V8's internals lists no global object, and keeps its sizes. */
static bool lists_global_object(const struct hs_v8_import *import)
{
    for (struct hs_range set = hs_references_of(import->graph, import->objects.begin); set.begin < set.end;
         set.begin++) {
        const uint32_t root = import->graph->targets.at[set.begin];
        if (root != HS_NONE && (hs_v8_node(import, root)->type != HS_V8_SYNTHETIC ||
                                hs_v8_node_word(import, root) == HS_WORD_DOM_ROOTS))
            return true;
    }
    return false;
}

hs_status hs_v8_fold_sizes(struct hs_v8_import *import)
{
    struct hs_ints *sizes = &import->graph->self_sizes;
    struct folding folding = {import};
    if (!lists_global_object(import))
        return HS_OK;
    HS_TRY(find_owners(&folding));
    for (uint32_t mark = 0, node = 0; mark < folding.parts.count; mark++, node++) {
        node = hs_bits_next(&folding.parts.bits, node, HS_NONE);
        const uint32_t part = import->objects.begin + node;
        const uint32_t owner = folding.owners.at[mark];
        if (owner >= MANY_OWNERS || hs_v8_node(import, owner)->type == HS_V8_SYNTHETIC)
            continue;
        HS_TRY(hs_ints_set(&import->store->pool, sizes, owner,
                           hs_wrapping_add(hs_ints_get(sizes, owner), hs_ints_get(sizes, part))));
        hs_ints_try_set(sizes, part, 0);
    }
    hs_free(&import->pool, folding.owners.at);
    hs_free(&import->pool, folding.waiting.at);
    return HS_OK;
}
