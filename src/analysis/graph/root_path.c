/* heap_graph_root_path: why an object is alive. It walks back along the references that the search from
 * the roots recorded, so it costs the length of the path. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/shortest_paths.h"
#include "analysis/graph/stable_names.h"

struct step {
    uint32_t object;
    hs_string class_name, field_name, root_type;
    bool is_soft;
};

typedef HS_ARRAY(struct step) step_array;

static hs_status find_root_path(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const struct hs_root_paths *paths;
    const struct hs_stable_names *names;
    HS_TRY(hs_derive(call.store, &hs_strong_paths_kind, &paths));
    HS_TRY(hs_derive(call.store, &hs_stable_names_kind, &names));
    const struct hs_graph *graph = &call.store->graph;
    struct hs_cell id = arguments[0].integer;
    if (!id.present || !hs_has_path(paths, id.value))
        return HS_OK;
    uint32_t object = (uint32_t)id.value;
    step_array *path = rows;
    uint32_t length = 0;
    for (uint32_t holder = object; holder != HS_NONE; holder = hs_holder_in(paths, holder))
        length++;
    HS_TRY(HS_EXTEND(call.kept, path, length));
    for (uint32_t position = path->count; position-- > 0;) {
        struct step *step = &path->at[position];
        step->object = object;
        step->class_name = hs_stable_class_name(graph, names, object);
        step->is_soft = hs_bits_has(&paths->softness->objects, object);
        step->root_type = graph->labels[graph->object_labels.at[object].root_type];
        if (position > 0) {
            uint32_t via = hs_last_reference(paths, object);
            object = hs_owner_of(graph, via);
            step->field_name = hs_field_display_name(hs_field_of(graph, object, via));
            step->field_name = hs_stable_field_name(graph, names, object, step->field_name);
        }
    }
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"step", HS_ROW_NUMBER, .doc = "0 at the root; the last step is the object asked for."},
    {"object_id", HS_INTEGER(struct step, object), .doc = "The heap_graph_object at this step."},
    {"class_name", HS_TEXT(struct step, class_name), .doc = "Its class, as in heap_graph_retained_class."},
    {"field_name", HS_TEXT(struct step, field_name),
     .doc = "The field by which the step before holds it. NULL at the root; for an array element, as in "
            "heap_graph_reference."},
    {"root_type", HS_TEXT(struct step, root_type), .doc = "Why step 0 is a root; NULL at the other steps."},
    {"is_soft", HS_INTEGER(struct step, is_soft),
     .doc = "Only soft references keep the object at this step alive."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object to explain."},
};

const struct hs_table_function hs_root_path_function = {
    .table = {"heap_graph_root_path",
              "A shortest chain of references from a root to an object, and a strong one if there is one. No "
              "rows if it is unreachable.",
              HS_RESULT_ROWS(struct step), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_root_path,
};
