/* A browser says of some DOM nodes whether they are in a document. The native nodes that those hold are as
 * they are, and attached if held by both kinds. */
#include "importers/v8/state.h"

static hs_status spread(struct hs_v8_import *import, enum hs_v8_attachment attachment)
{
    hs_u32_array waiting = {0};
    for (uint32_t node = 0; node < import->nodes.count; node++)
        if (import->nodes.at[node].type == HS_V8_NATIVE && import->nodes.at[node].attachment == attachment)
            HS_TRY(HS_PUSH(&import->pool, &waiting, import->objects.begin + node));
    while (waiting.count) {
        for (struct hs_range set = hs_references_of(import->graph, waiting.at[--waiting.count]);
             set.begin < set.end; set.begin++) {
            const uint32_t target = hs_followed_target(import->graph, set.begin);
            if (target == HS_NONE || hs_v8_edge(import, set.begin) == HS_V8_UNNAMED)
                continue;
            struct hs_v8_node *node = hs_v8_node(import, target);
            if (node->type != HS_V8_NATIVE || node->attachment != HS_V8_UNKNOWN)
                continue;
            node->attachment = attachment;
            HS_TRY(HS_PUSH(&import->pool, &waiting, target));
        }
    }
    hs_free(&import->pool, waiting.at);
    return HS_OK;
}

hs_status hs_v8_find_detached(struct hs_v8_import *import)
{
    HS_TRY(spread(import, HS_V8_ATTACHED));
    return spread(import, HS_V8_DETACHED);
}
