/* Where functions are defined, and the constructors of objects. The file's `locations` have only the id of a
 * script, so its name comes from one of its functions. */
#include "importers/v8/state.h"

hs_status hs_v8_add_location(struct hs_v8_import *import, uint32_t node, uint32_t script_id, uint32_t line,
                             uint32_t column)
{
    struct hs_pool *kept = &import->store->pool;
    struct hs_snapshots *all = &import->graph->snapshots;
    const struct hs_function_start definition = {0, line + 1, column + 1};
    /* The first definition on a line stands for that line. */
    uint32_t first = hs_map_get(&import->definitions_by_line, hs_pair(script_id, line));
    if (first == HS_NONE) {
        first = all->definitions.count;
        HS_TRY(hs_map_put(&import->pool, &import->definitions_by_line, hs_pair(script_id, line), first));
    }
    uint32_t row = hs_map_get(&import->definitions_by_column, hs_pair(first, column));
    if (row == HS_NONE) {
        row = all->definitions.count;
        HS_TRY(hs_map_put(&import->pool, &import->definitions_by_column, hs_pair(first, column), row));
        HS_TRY(HS_PUSH(kept, &all->definitions, definition));
        HS_TRY(HS_PUSH(&import->pool, &import->script_ids, script_id));
    }
    HS_TRY(hs_ints_extend(kept, &all->node_definitions, all->node_ids.count));
    return hs_ints_set(kept, &all->node_definitions, all->node_ids.count - import->nodes.count + node,
                       (int64_t)row + 1);
}

hs_status hs_v8_name_scripts(struct hs_v8_import *import)
{
    struct hs_snapshots *all = &import->graph->snapshots;
    const uint32_t first_node = all->node_ids.count - import->nodes.count;
    const uint32_t first_row = all->definitions.count - import->script_ids.count;
    struct hs_map names = {0}; /* By script id. */
    for (uint32_t node = 0; node < import->nodes.count; node++) {
        const uint32_t row = hs_definition_row(all, first_node + node);
        if (import->nodes.at[node].type != HS_V8_CLOSURE || row == HS_NONE ||
            hs_map_get(&names, import->script_ids.at[row - first_row]) != HS_NONE)
            continue;
        const uint32_t script = hs_v8_script_name(import, import->objects.begin + node);
        if (script == HS_NONE)
            continue;
        const struct hs_bytes address = hs_v8_script_address(import, script);
        hs_string name = 0;
        HS_TRY(address.size ? hs_intern(import->store, address, &name) : HS_OK);
        HS_TRY(hs_map_put(&import->pool, &names, import->script_ids.at[row - first_row], name));
    }
    for (uint32_t i = 0; i < import->script_ids.count; i++) {
        const uint32_t name = hs_map_get(&names, import->script_ids.at[i]);
        all->definitions.at[first_row + i].script = name == HS_NONE ? 0 : name;
    }
    return HS_OK;
}
