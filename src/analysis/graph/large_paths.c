/* heap_graph_large_paths: the part of a dump's path tree that is worth comparing, without a row for each of
 * the other paths. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/retained.h"
#include "analysis/graph/shape_names.h"

struct row {
    int64_t hash, size;
    uint32_t id, parent, example;
};

typedef HS_ARRAY(struct row) row_array;

struct sums {
    const struct hs_store *store;
    struct hs_path_shapes *shapes;
    struct hs_cell least;
    /* By shape. */
    struct hs_bits present;
    int64_t *sizes;
    uint32_t *examples; /* One more than the object. */
};

static hs_status add_objects(struct sums *sums, struct hs_range objects)
{
    const struct hs_graph *graph = &sums->store->graph;
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        HS_TRY(hs_check_cancelled_at(sums->store->pool.env, object));
        const uint32_t shape = hs_known_shape(sums->shapes, object);
        if (shape == HS_NONE || graph->object_classes.at[object] == HS_NONE)
            continue;
        if (!hs_bits_has(&sums->present, shape))
            sums->examples[shape] = object + 1;
        hs_bits_set(&sums->present, shape);
        hs_accumulate(&sums->sizes[shape], hs_total_size(hs_self_totals(graph, object)));
    }
    return HS_OK;
}

static hs_status sum_dump(struct hs_pool *scratch, struct sums *sums, uint32_t dump)
{
    const struct hs_graph *graph = &sums->store->graph;
    const hs_steps *steps = &sums->shapes->tree.steps;
    HS_TRY(hs_bits_cover(scratch, &sums->present, steps->count));
    HS_ALLOC_OR_RETURN(scratch, sums->sizes, steps->count);
    HS_ALLOC_OR_RETURN(scratch, sums->examples, steps->count);
    for (uint32_t run = 0; run < graph->runs.count; run++)
        if (hs_is_run_of(&graph->runs.at[run], &graph->dumps.at[dump]))
            HS_TRY(add_objects(sums, hs_run_objects(graph, run)));
    for (uint32_t shape = steps->count; shape-- > 0;) {
        if (!hs_bits_has(&sums->present, shape) || steps->at[shape].parent == HS_NONE)
            continue;
        hs_bits_set(&sums->present, steps->at[shape].parent);
        hs_accumulate(&sums->sizes[steps->at[shape].parent], sums->sizes[shape]);
    }
    return HS_OK;
}

static bool is_large(const void *context, uint32_t shape)
{
    const struct sums *sums = context;
    return hs_bits_has(&sums->present, shape) &&
           (!sums->least.present || sums->sizes[shape] >= sums->least.value);
}

static uint64_t fingerprint(const void *context, uint64_t above, uint32_t shape)
{
    const struct sums *sums = context;
    return hs_fingerprint_shape(sums->store, sums->shapes, above, shape);
}

static hs_status find_large_paths(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const uint32_t dump = hs_find_graph_dump(&call.store->graph, arguments[0].integer, arguments[1].integer);
    if (dump == HS_NONE)
        return HS_OK;
    struct sums sums = {call.store, .least = arguments[2].integer};
    HS_TRY(hs_derive(call.store, &hs_all_shapes_kind, &sums.shapes));
    HS_TRY(sum_dump(call.scratch, &sums, dump));
    const hs_steps *steps = &sums.shapes->tree.steps;
    hs_chosen_steps chosen = {0};
    HS_TRY(hs_choose_steps(
        call.scratch, &(struct hs_step_choice){steps, &sums, is_large, fingerprint, &arguments[3]}, &chosen));
    for (uint32_t i = 0; i < chosen.count; i++) {
        const uint32_t shape = chosen.at[i].step;
        HS_TRY(HS_PUSH(call.kept, (row_array *)rows,
                       (struct row){(int64_t)chosen.at[i].hash, sums.sizes[shape], shape,
                                    steps->at[shape].parent, sums.examples[shape] - 1}));
    }
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"id", HS_INTEGER(struct row, id), .doc = "Identifies the path in this result."},
    {"parent_id", HS_ROW_OR_NULL(struct row, parent),
     .doc = "The path without its last step; NULL for a root."},
    {"path_hash", HS_INTEGER(struct row, hash), .doc = "As in heap_graph_path_tree."},
    {"cumulative_size", HS_INTEGER(struct row, size),
     .doc = "The own and native bytes on this path and on all that continue it."},
    {"example_object_id", HS_ROW_OR_NULL(struct row, example), .doc = "One of the objects held this way."},
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The process."},
    {"in_graph_sample_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "When the dump was taken."},
    {"in_least_size", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The least cumulative_size, or NULL."},
    {"in_hashes", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "The only path hashes to give, as group_concat joins them, or NULL. They must include their "
            "ancestors'."},
};

const struct hs_table_function hs_large_paths_function = {
    {"heap_graph_large_paths",
     "The top of a dump's heap_graph_path_tree, which is much quicker to get than all of it.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 4,
    .run = find_large_paths,
};
