#include "analysis/holders/cuts.h"

#include "analysis/analysis_tables.h"
#include "analysis/graph/marking.h"
#include "analysis/graph/reachability.h"
#include "base/parallel.h"

struct cutting {
    const struct hs_graph *graph;
    struct hs_bits fields, classes, ignored, gone;
};

static hs_status cut_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    struct cutting *cutting = context;
    const struct hs_graph *graph = cutting->graph;
    const struct hs_range objects = hs_chunk_rows(chunk, hs_object_count(graph));
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        if (hs_bits_has(&cutting->classes, graph->object_classes.at[object]))
            hs_bits_set(&cutting->gone, object);
        if (!cutting->fields.words.count)
            continue;
        for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++)
            if (hs_bits_has(&cutting->fields, hs_field_row_of(graph, object, set.begin)))
                hs_set_from_any_thread(&cutting->ignored, set.begin);
    }
    return HS_OK;
}

static bool is_alive(const struct cutting *cutting, const struct hs_cut *cut, uint32_t object)
{
    return hs_bits_has(&cut->alive, object) && !hs_bits_has(&cutting->gone, object);
}

/* A WeakMap's key holds its value only once the map has been found alive. */
static hs_status mark_alive(struct hs_pool *pool, const struct cutting *cutting, hs_u32_array starts,
                            struct hs_cut *cut)
{
    const struct hs_graph *graph = cutting->graph;
    HS_ARRAY(struct hs_ephemeron) waiting = {0};
    for (uint32_t i = 0; i < graph->snapshots.ephemerons.count; i++) {
        const struct hs_ephemeron pair = graph->snapshots.ephemerons.at[i];
        if (!hs_bits_has(&cut->ignored, pair.reference))
            HS_TRY(HS_PUSH(pool, &waiting, pair));
        hs_bits_set(&cut->ignored, pair.reference);
    }
    while (starts.count) {
        HS_TRY(hs_mark_reached(pool, graph, cut->ignored, starts, &cut->alive));
        const uint32_t count = waiting.count;
        starts.count = waiting.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            const struct hs_ephemeron pair = waiting.at[i];
            if (!is_alive(cutting, cut, pair.table)) {
                waiting.at[waiting.count++] = pair;
                continue;
            }
            hs_bits_clear(&cut->ignored, pair.reference);
            if (is_alive(cutting, cut, hs_owner_of(graph, pair.reference)))
                HS_TRY(HS_PUSH(pool, &starts, graph->targets.at[pair.reference]));
        }
    }
    return HS_OK;
}

hs_status hs_make_cut(struct hs_derivation call, const char *function, const struct hs_argument *arguments,
                      struct hs_cut *cut)
{
    struct hs_pool *pool = call.scratch;
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_softness *softness;
    struct cutting cutting = {graph};
    hs_u32_array roots = {0};
    HS_TRY(hs_read_id_set(pool, function, &arguments[0], graph->fields.count, &cutting.fields));
    HS_TRY(hs_read_id_set(pool, function, &arguments[1], graph->classes.count, &cutting.classes));
    HS_TRY(hs_derive(call.store, &hs_softness_kind, &softness));
    HS_TRY(hs_bits_cover(pool, &cutting.ignored, graph->targets.count));
    for (uint32_t word = 0; word < cutting.ignored.words.count; word++)
        cutting.ignored.words.at[word] = hs_idle_references(graph, softness, word);
    HS_TRY(hs_bits_cover(pool, &cutting.gone, hs_object_count(graph)));
    HS_TRY(hs_parallel_for(pool, hs_chunk_count(hs_object_count(graph)), cut_chunk, &cutting));

    /* The search does not go through what is marked beforehand. */
    *cut = (struct hs_cut){cutting.ignored};
    HS_TRY(HS_APPEND(pool, &cut->alive.words, cutting.gone.words.at, cutting.gone.words.count));
    HS_TRY(hs_list_roots(graph, pool, &roots));
    HS_TRY(mark_alive(pool, &cutting, roots, cut));
    for (uint32_t word = 0; word < cutting.gone.words.count; word++)
        cut->alive.words.at[word] &= ~cutting.gone.words.at[word];
    return HS_OK;
}

struct row {
    struct hs_totals freed, all_freed, kept;
    int64_t freed_members, kept_members;
};

typedef HS_ARRAY(struct row) row_array;

static uint32_t dump_of_run(const struct hs_graph *graph, uint32_t run)
{
    return hs_find_graph_dump(graph, hs_integer(graph->runs.at[run].upid),
                              hs_integer(graph->runs.at[run].ts));
}

static hs_status find_dumps(struct hs_pool *pool, const struct hs_group *group, struct hs_bits *dumps)
{
    const struct hs_graph *graph = group->heap.graph;
    for (uint32_t run = 0; run < graph->runs.count; run++) {
        struct hs_range objects = hs_run_objects(graph, run);
        while (objects.begin < objects.end &&
               !hs_bits_has(&group->members, group->heap.retained->places.at[objects.begin]))
            objects.begin++;
        if (objects.begin < objects.end && dump_of_run(graph, run) != HS_NONE)
            HS_TRY(hs_bits_add(pool, dumps, dump_of_run(graph, run)));
    }
    return HS_OK;
}

static hs_status weigh_cut(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const char *name = hs_without_function.table.name;
    const struct hs_graph *graph = &call.store->graph;
    struct hs_group group;
    struct hs_cut cut;
    struct hs_bits held = {0};
    struct hs_bits dumps = {0};
    HS_TRY(hs_read_group(call, name, arguments, &group));
    HS_TRY(hs_make_cut(call, name, arguments + 2, &cut));
    HS_TRY(hs_find_held_together(call, &group, &held));
    HS_TRY(find_dumps(call.scratch, &group, &dumps));
    struct row row = {0};
    for (uint32_t run = 0; run < graph->runs.count; run++) {
        if (!hs_bits_has(&dumps, dump_of_run(graph, run)))
            continue;
        for (struct hs_range left = hs_run_objects(graph, run); left.begin < left.end; left.begin++) {
            HS_TRY(hs_check_cancelled_at(call.scratch->env, left.begin));
            const uint32_t place = group.heap.retained->places.at[left.begin];
            const bool is_alive = hs_bits_has(&cut.alive, left.begin);
            if (!is_alive && place != HS_NONE)
                hs_add_totals(&row.all_freed, hs_self_totals(graph, left.begin));
            if (hs_bits_has(&held, place))
                hs_add_totals(is_alive ? &row.kept : &row.freed, hs_self_totals(graph, left.begin));
            if (hs_bits_has(&group.members, place))
                ++*(is_alive ? &row.kept_members : &row.freed_members);
        }
    }
    return HS_PUSH(call.kept, (row_array *)rows, row);
}

static const struct hs_column columns[] = {
    {"freed_member_count", HS_INTEGER(struct row, freed_members), .doc = "The members that would be freed."},
    {"freed_count", HS_INTEGER(struct row, freed.count),
     .doc = "The objects that would be freed, of those that heap_graph_group says the members retain."},
    {"freed_size", HS_INTEGER(struct row, freed.size), .doc = "Their own bytes."},
    {"freed_native_size", HS_INTEGER(struct row, freed.native_size), .doc = "Their native bytes."},
    {"kept_member_count", HS_INTEGER(struct row, kept_members), .doc = "The members that would stay."},
    {"kept_size", HS_INTEGER(struct row, kept.size), .doc = "The rest of the bytes that the members retain."},
    {"kept_native_size", HS_INTEGER(struct row, kept.native_size), .doc = "The same for native bytes."},
    {"all_freed_count", HS_INTEGER(struct row, all_freed.count),
     .doc = "All objects that would be freed, in the dumps that have a member."},
    {"all_freed_size", HS_INTEGER(struct row, all_freed.size), .doc = "Their own bytes."},
    {"all_freed_native_size", HS_INTEGER(struct row, all_freed.native_size), .doc = "Their native bytes."},
    HS_GROUP_ARGUMENTS,
    HS_CUT_ARGUMENTS,
};

const struct hs_table_function hs_without_function = {
    {"heap_graph_without",
     "One row: what would become of a group of objects if some fields were cleared and the instances of some "
     "classes were gone. Only strong paths count for a strongly held object. Each call searches the heap.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 4,
    .run = weigh_cut,
};
