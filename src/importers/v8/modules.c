/* Finds the scopes that have the top-level variables of files. Those are to JavaScript what static fields are
 * to Java: any of a file's functions holds them, so it tells little which one a path goes through. */
#include "importers/v8/state.h"

static const uint32_t SEVERAL = HS_NONE - 1;

static bool is_scope(const struct hs_v8_import *import, uint32_t object)
{
    return object != HS_NONE && hs_v8_node_word(import, object) == HS_WORD_CONTEXT;
}

/* `visited` has the scopes that an earlier function has led to. Those give HS_NONE. */
static uint32_t outermost_scope(const struct hs_v8_import *import, uint32_t function, struct hs_bits *visited)
{
    uint32_t scope = HS_NONE;
    for (uint32_t outer = hs_v8_follow(import, function, HS_WORD_SCOPE); is_scope(import, outer);
         outer = hs_v8_follow(import, outer, HS_WORD_OUTER_SCOPE)) {
        if (hs_bits_has(visited, outer))
            return HS_NONE;
        hs_bits_set(visited, scope = outer);
    }
    return scope;
}

/* Many functions share one record, which is small unless the file is damaged. */
uint32_t hs_v8_script_name(const struct hs_v8_import *import, uint32_t function)
{
    enum { MOST_EDGES = 64 };
    const uint32_t shared = hs_v8_follow(import, function, HS_WORD_SHARED);
    if (shared == HS_NONE)
        return HS_NONE;
    const struct hs_range set = hs_references_of(import->graph, shared);
    const uint32_t script =
        set.end - set.begin <= MOST_EDGES ? hs_v8_follow(import, shared, HS_WORD_SCRIPT) : HS_NONE;
    const bool has_name = script != HS_NONE && hs_v8_node(import, script)->type == HS_V8_CODE &&
                          hs_v8_node_name(import, script) < import->words.count;
    return has_name ? hs_v8_node_name(import, script) : HS_NONE;
}

struct hs_bytes hs_v8_script_address(const struct hs_v8_import *import, uint32_t name)
{
    struct hs_bytes script = hs_v8_text(import, name);
    if (hs_starts_with(script, "system / "))
        script = hs_after(hs_after(script, " / "), " / ");
    if (hs_starts_with(script, "file:///"))
        script = hs_after(script, "//");
    return hs_starts_with(script, "data:") ? hs_text("") : hs_before(hs_before(script, "?"), "#");
}

static bool is_cell(const struct hs_v8_import *import, uint32_t object)
{
    return object != HS_NONE && hs_v8_node_word(import, object) == HS_WORD_EXPORT_CELL;
}

/* The first array of a module's record that starts with a cell, or else with a name. */
static struct hs_range find_array(const struct hs_v8_import *import, uint32_t record, bool of_cells,
                                  struct hs_bits *visited)
{
    const struct hs_graph *graph = import->graph;
    for (struct hs_range set = hs_references_of(graph, record); set.begin < set.end; set.begin++) {
        const uint32_t array = graph->targets.at[set.begin];
        if (array == HS_NONE || hs_v8_node(import, array)->type != HS_V8_ARRAY || hs_bits_has(visited, array))
            continue;
        struct hs_range slots = hs_references_of(graph, array);
        slots.begin += slots.begin < slots.end && !hs_v8_is_element(import, slots.begin); /* Its shape. */
        if (slots.begin < slots.end && is_cell(import, graph->targets.at[slots.begin]) == of_cells) {
            hs_bits_set(visited, array);
            return slots;
        }
    }
    return (struct hs_range){0, 0};
}

static void name_value(struct hs_v8_import *import, uint32_t cell, uint32_t name)
{
    for (struct hs_range set = hs_references_of(import->graph, cell); set.begin < set.end; set.begin++) {
        if (hs_v8_link_word(import, set.begin) != HS_WORD_VALUE)
            continue;
        import->edges.at[set.begin - import->references.begin] = HS_V8_VARIABLE;
        import->edge_names.at[set.begin - import->references.begin] = name;
    }
}

/* What an ES module exports is not in its scope, but each in a cell. One array has the module's own cells,
 * and in another each name is followed by its cell. Such a cell becomes a part of the scope. */
static hs_status add_exports(struct hs_v8_import *import, uint32_t scope, uint32_t script,
                             struct hs_bits *visited)
{
    const uint32_t *targets = import->graph->targets.at;
    const uint32_t record = hs_v8_follow(import, scope, HS_WORD_EXTENSION);
    if (record == HS_NONE || hs_bits_has(visited, record))
        return HS_OK;
    hs_bits_set(visited, record);
    for (struct hs_range own = find_array(import, record, true, visited); own.begin < own.end; own.begin++)
        if (is_cell(import, targets[own.begin]) &&
            hs_map_get(&import->scripts, targets[own.begin]) == HS_NONE)
            HS_TRY(hs_map_put(&import->pool, &import->scripts, targets[own.begin], script));
    for (struct hs_range pairs = find_array(import, record, false, visited); pairs.begin + 1 < pairs.end;
         pairs.begin++) {
        const uint32_t name = targets[pairs.begin];
        const uint32_t cell = targets[pairs.begin + 1];
        if (name != HS_NONE && hs_v8_node(import, name)->type == HS_V8_STRING && is_cell(import, cell) &&
            hs_map_get(&import->scripts, cell) == script && !hs_bits_has(visited, cell)) {
            hs_bits_set(visited, cell);
            name_value(import, cell, hs_v8_node_name(import, name));
        }
    }
    return HS_OK;
}

/* A file that has several, as when it was loaded again and again, has none that stands for it. */
hs_status hs_v8_find_modules(struct hs_v8_import *import)
{
    struct hs_map scopes = {0}; /* By the name of their script. */
    struct hs_bits visited = {0};
    hs_u32_array names = {0};
    HS_TRY(hs_bits_cover(&import->pool, &visited, import->objects.end));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        const uint32_t scope = hs_v8_node(import, object)->type == HS_V8_CLOSURE
                                   ? outermost_scope(import, object, &visited)
                                   : HS_NONE;
        const uint32_t name = scope == HS_NONE ? HS_NONE : hs_v8_script_name(import, object);
        if (name == HS_NONE)
            continue;
        const bool is_first = hs_map_get(&scopes, name) == HS_NONE;
        HS_TRY(hs_map_put(&import->pool, &scopes, name, is_first ? scope : SEVERAL));
        HS_TRY(is_first ? HS_PUSH(&import->pool, &names, name) : HS_OK);
    }
    for (uint32_t i = 0; i < names.count; i++) {
        const uint32_t scope = hs_map_get(&scopes, names.at[i]);
        if (scope == SEVERAL)
            continue;
        HS_TRY(hs_map_put(&import->pool, &import->scripts, scope, names.at[i]));
        HS_TRY(add_exports(import, scope, names.at[i], &visited));
    }
    return hs_intern_text(import->store, "MODULE", &import->graph->snapshots.module_root);
}
