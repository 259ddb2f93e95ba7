#include "analysis/graph/preparation.h"

#include "analysis/analysis_tables.h"
#include "analysis/graph/holder_tree.h"
#include "analysis/graph/path_shapes.h"
#include "base/parallel.h"

enum { MOST_TRACES = 2, MOST_DUMPS = 2, TASKS = 8 }; /* Of more dumps, few are shown. */

struct task {
    const struct hs_derived_kind *kind;
    bool is_needed, is_by_dump;
};

/* The longest chains come first, and a part after those that it waits for. */
static struct task task_for(const struct hs_store *store, unsigned needs, unsigned number)
{
    const bool has_waste = needs & HS_NEEDS_SUSPECTS && store->graph.values.runs.count;
    const bool has_all_shapes = needs & HS_NEEDS_SHAPES || has_waste;
    const uint32_t dumps = store->graph.dumps.count;
    const struct task tasks[TASKS] = {
        {hs_retained_class_table.derived, true},
        {&hs_all_shapes_kind, has_all_shapes},
        {&hs_path_shapes_kind, needs && !has_all_shapes},
        {hs_field_waste_table.derived, has_waste},
        {hs_holder_waste_table.derived, needs & HS_NEEDS_SUSPECTS},
        {&hs_holder_tree_kind, needs & HS_NEEDS_HOLDERS && dumps <= MOST_DUMPS, true},
        {&hs_accumulations_kind, needs & HS_NEEDS_SUSPECTS && dumps == 1, true},
        {hs_finalizer_queue_table.derived, needs & HS_NEEDS_SUSPECTS},
    };
    return tasks[number];
}

hs_status hs_prepare_graphs(struct hs_store *store, const struct hs_store *before, unsigned needs)
{
    const struct hs_store *stores[MOST_TRACES] = {store, before};
    struct hs_wanted_part parts[TASKS * MOST_TRACES * MOST_DUMPS];
    uint32_t count = 0;
    /* Under a limit, parts that are built at once might not fit where they would in turn. */
    if (hs_object_count(&store->graph) < HS_CHUNK_ROWS || store->pool.env->memory_limit)
        return HS_OK;
    for (unsigned number = 0; number < TASKS; number++) {
        /* A snapshot has many references to an object, and so needs most memory for its dominators. Beside
         * the other parts, that would be more than its file takes. */
        if (number == 1 && store->graph.snapshots.rows.count) {
            HS_TRY(hs_derive_together(store->pool.env, parts, count));
            count = 0;
        }
        for (size_t i = 0; i < MOST_TRACES && stores[i]; i++) {
            const struct task task = task_for(stores[i], needs, number);
            const uint32_t results = task.is_by_dump ? stores[i]->graph.dumps.count : 1;
            for (uint32_t dump = 0; task.is_needed && dump < results; dump++)
                parts[count++] =
                    (struct hs_wanted_part){stores[i]->trace, task.kind, task.is_by_dump ? dump : HS_NONE};
        }
    }
    return hs_derive_together(store->pool.env, parts, count);
}
