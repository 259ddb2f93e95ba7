#include "analysis/graph/path_steps.h"

#include "analysis/analysis_tables.h"
#include "analysis/graph/path_shapes.h"

hs_status hs_list_path_steps(struct hs_store *store, struct hs_cell id, struct hs_pool *pool,
                             hs_object_steps *steps)
{
    struct hs_path_shapes *all;
    HS_TRY(hs_derive(store, &hs_path_shapes_kind, &all));
    if (!id.present || !hs_has_path(all->paths, id.value))
        return HS_OK;
    uint32_t object = (uint32_t)id.value;
    uint32_t shape;
    HS_TRY(hs_shape_of(store, all, object, &shape));
    HS_TRY(HS_EXTEND(pool, steps, all->tree.steps.at[shape].depth + 1));
    hs_string onward = 0;
    for (; shape != HS_NONE; shape = all->tree.steps.at[shape].parent) {
        /* The objects that are passed over are the rest of a list, or a repeat. */
        while (object != HS_NONE && hs_known_shape(all, object) != shape)
            object = hs_holder_in(all->paths, object);
        const struct hs_step *step = &all->tree.steps.at[shape];
        steps->at[step->depth] = (struct hs_object_step){object, step->class_name, onward};
        onward = step->field_name;
    }
    return HS_OK;
}

static hs_status find_steps(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    return hs_list_path_steps(call.store, arguments[0].integer, call.kept, rows);
}

static const struct hs_column columns[] = {
    {"step", HS_ROW_NUMBER, .doc = "0 at the root; the last step is the object asked for."},
    {"object_id", HS_ROW_OR_NULL(struct hs_object_step, object),
     .doc = "The heap_graph_object at this step; of a list's nodes, the last on the way."},
    {"class_name", HS_TEXT(struct hs_object_step, class_name),
     .doc = "Its class, as in heap_graph_retained_class."},
    {"field_name", HS_TEXT(struct hs_object_step, field_name),
     .doc = "The field by which it holds the next step. NULL for an array, and at the end."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object to explain."},
};

const struct hs_table_function hs_path_steps_function = {
    {"heap_graph_path_steps",
     "The steps of heap_graph_object_path: a root path in which a list or tree is one step. No rows if the "
     "object is "
     "unreachable.",
     HS_RESULT_ROWS(struct hs_object_step), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_steps,
};
