#include "importers/v8/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/lines.h"
#include "importers/v8/state.h"

static bool take_token(struct hs_bytes *text, const char *token)
{
    while (text->size && hs_is_space(text->data[0]))
        *text = hs_skip(*text, 1);
    return hs_take_literal(text, token);
}

bool hs_looks_like_v8_snapshot(struct hs_bytes start)
{
    start = hs_skip(start, hs_v8_mark_size(start));
    return take_token(&start, "{") && take_token(&start, "\"snapshot\"") && take_token(&start, ":");
}

bool hs_looks_like_sorted_v8_snapshot(struct hs_bytes start)
{
    int64_t type;
    return take_token(&start, "{") && take_token(&start, "\"edges\"") && take_token(&start, ":") &&
           take_token(&start, "[") && take_token(&start, "") && hs_take_decimal(&start, &type);
}

static int compare_class_names(const void *left, const void *right)
{
    const struct hs_eldest *a = left;
    const struct hs_eldest *b = right;
    return (a->class_name > b->class_name) - (a->class_name < b->class_name);
}

/* The ids of JavaScript's objects last as long as the process, and are given in ascending order. */
static hs_status find_origin(struct hs_v8_import *import, struct hs_origin *origin)
{
    struct hs_graph *graph = import->graph;
    hs_u32_array *eldest = &graph->snapshots.eldest;
    const uint32_t first = eldest->count;
    struct hs_map places = {0};
    origin->progress = HS_LAST(&graph->snapshots.rows).last_id;
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        const enum hs_v8_type type = hs_v8_node(import, object)->type;
        if (type != HS_V8_OBJECT && type != HS_V8_CLOSURE)
            continue;
        const hs_string name = hs_class_of(graph, object)->name;
        const uint32_t place = hs_map_get(&places, name);
        if (place == HS_NONE) {
            HS_TRY(hs_map_put(&import->pool, &places, name, eldest->count));
            HS_TRY(HS_PUSH(&import->store->pool, eldest, object));
        } else if (hs_node_id(graph, object) < hs_node_id(graph, eldest->at[place])) {
            eldest->at[place] = object;
        }
    }
    for (uint32_t i = first; i < eldest->count; i++) {
        const struct hs_eldest instance = {hs_class_of(graph, eldest->at[i])->name,
                                           hs_node_id(graph, eldest->at[i])};
        HS_TRY(HS_PUSH(&import->trackers->pool, &origin->eldest, instance));
    }
    if (origin->eldest.count)
        qsort(origin->eldest.at, origin->eldest.count, sizeof *origin->eldest.at, compare_class_names);
    return HS_OK;
}

static hs_status add_dump(const struct hs_v8_import *import)
{
    struct hs_store *store = import->store;
    struct hs_snapshots *all = &import->graph->snapshots;
    struct hs_snapshot snapshot = {.first_object = import->objects.begin,
                                   .first_node = all->node_ids.count - import->nodes.count,
                                   .file = import->file};
    for (uint32_t node = snapshot.first_node; node < all->node_ids.count; node++)
        snapshot.last_id = HS_MAX(snapshot.last_id, all->node_ids.at[node] % 2 * all->node_ids.at[node]);
    struct hs_graph_dump dump = {.is_incomplete = import->is_incomplete};
    HS_TRY(hs_add_unnamed_idle_task(&import->trackers->processes));
    HS_TRY(hs_add_unknown_process(&import->trackers->processes, &dump.upid));
    HS_TRY(HS_PUSH(&store->pool, &all->rows, snapshot));
    HS_TRY(hs_add_whole_dump(&import->trackers->graphs, dump, import->objects.begin));
    if (!import->malformed_count)
        return HS_OK;
    HS_TRY(hs_stat_add_at(store, HS_STAT_HEAP_GRAPH_MALFORMED_PACKET, dump.upid,
                          (int64_t)import->malformed_count));
    return hs_warn(store, HS_STAT_HEAP_GRAPH_MALFORMED_PACKET, HS_NULL,
                   "%" PRIu64 " nodes, edges or names do not fit the rest of the snapshot",
                   import->malformed_count);
}

static hs_status import_snapshot(struct hs_v8_import *import, struct hs_file *file)
{
    static hs_status (*const steps[])(struct hs_v8_import *) = {
        hs_v8_read_words,   hs_v8_put_elements_last, hs_v8_find_retention, hs_v8_open_stores,
        hs_v8_fold_sizes,   hs_v8_find_detached,     hs_v8_find_modules,   hs_v8_name_scripts,
        hs_v8_name_classes, hs_v8_name_fields};
    HS_TRY(hs_content_move_to_file(&file->content));
    HS_TRY(hs_v8_read_graph(import, file));
    HS_TRY(hs_add_dump_file(&import->store->pool, &import->graph->values.files, file->content.fd,
                            &import->file));
    for (size_t step = 0; step < HS_COUNT(steps); step++) {
        HS_TRY(steps[step](import));
        HS_TRY(hs_take_read_failure(import->graph->values.files));
        HS_TRY(hs_check_cancelled(import->pool.env));
    }
    HS_TRY(add_dump(import));
    return find_origin(import, &file->origin);
}

hs_status hs_import_v8_snapshot(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct hs_v8_import import = {trackers, trackers->store, &trackers->store->graph,
                                  hs_pool_new(file->pool.env)};
    hs_status status = import_snapshot(&import, file);
    hs_pool_clear(&import.pool);
    return status;
}
