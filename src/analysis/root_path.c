/* heap_graph_root_path: why an object is alive. It walks back along the references that the search from
 * the roots recorded, so it costs the length of the path. */
#include "analysis/analysis_tables.h"
#include "analysis/shortest_paths.h"

struct step {
    uint32_t object;
    hs_string class_name, field_name, root_type;
};

typedef HS_ARRAY(struct step) step_array;

static hs_status find_root_path(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    HS_TRY(hs_find_root_paths(call.store));
    const struct hs_graph *graph = &call.store->graph;
    struct hs_cell id = arguments[0].integer;
    if (!id.present || id.value < 0 || id.value >= hs_object_count(graph))
        return HS_OK;
    uint32_t object = (uint32_t)id.value;
    step_array *path = rows;
    HS_TRY(HS_EXTEND(call.kept, path, graph->path_lengths[object]));
    for (uint32_t position = path->count; position-- > 0;) {
        struct step *step = &path->at[position];
        step->object = object;
        step->class_name = hs_class_display_name(hs_class_of(graph, object));
        step->root_type = graph->labels[graph->object_labels.at[object].root_type];
        if (position > 0) {
            uint32_t via = graph->path_references[object];
            object = hs_owner_of(graph, via);
            step->field_name = hs_field_display_name(hs_field_of(graph, object, via));
        }
    }
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"step", HS_ROW_NUMBER, .doc = "0 at the root; the last step is the object asked for."},
    {"object_id", HS_INTEGER(struct step, object), .doc = "The heap_graph_object at this step."},
    {"class_name", HS_TEXT(struct step, class_name), .doc = "Its class, deobfuscated if possible."},
    {"field_name", HS_TEXT(struct step, field_name),
     .doc = "The field by which the step before holds it. NULL at the root; for an array element, as in "
            "heap_graph_reference."},
    {"root_type", HS_TEXT(struct step, root_type), .doc = "Why step 0 is a root; NULL at the other steps."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object to explain."},
};

const struct hs_table_function hs_root_path_function = {
    .table = {"heap_graph_root_path",
              "A shortest chain of references from a root to an object. No rows if it is unreachable.",
              HS_RESULT_ROWS(struct step), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_root_path,
};
