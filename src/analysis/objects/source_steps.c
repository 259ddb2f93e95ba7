/* heap_graph_source_steps: a root path in the terms of the source code. The way through a collection or an
 * array becomes a mark on the field that holds it. */
#include "analysis/objects/source_steps.h"
#include "analysis/analysis_tables.h"
#include "analysis/graph/origins.h"
#include "analysis/graph/path_steps.h"
#include "analysis/graph/shortest_paths.h"
#include "analysis/objects/collection_classes.h"
#include "analysis/objects/members.h"

struct path {
    struct hs_derivation call;
    const struct hs_root_paths *roots;
    const struct hs_collection_classes *classes;
    hs_object_steps steps;
};

/* The way through one collection, with its wrappers. */
struct passage {
    uint32_t last;    /* Its last step that is the collection or a part of it. */
    const char *mark; /* NULL unless the step after that is an entry. */
};

static struct hs_bytes text_of(const struct path *path, hs_string string)
{
    return hs_string_bytes(path->call.store, string);
}

static uint32_t class_at(const struct path *path, uint32_t step)
{
    const uint32_t object = path->steps.at[step].object;
    return object == HS_NONE ? HS_NONE : path->call.store->graph.object_classes.at[object];
}

static bool is_array(const struct path *path, uint32_t step)
{
    return hs_ends_with(text_of(path, path->steps.at[step].class_name), "[]");
}

static bool is_collection(const struct path *path, uint32_t step)
{
    return hs_collection_kind_of(path->classes, class_at(path, step)) != HS_NO_COLLECTION;
}

static bool is_part(const struct path *path, uint32_t step)
{
    return class_at(path, step) != HS_NONE && hs_is_collection_part(path->classes, class_at(path, step));
}

static bool is_soft(const struct path *path, uint32_t step)
{
    const uint32_t object = path->steps.at[step].object;
    return object != HS_NONE && hs_bits_has(&path->roots->softness->objects, object);
}

/* Whether a layout's `a.b|c` has this field. */
static bool mentions(const char *fields, struct hs_bytes member)
{
    while (fields && *fields) {
        const size_t size = strcspn(fields, ".|");
        if (hs_equal(hs_bytes_at(fields, size), member))
            return true;
        fields += size + (fields[size] != 0);
    }
    return false;
}

/* Of the layouts for a class, the one that keeps its entries in this field, or else the first. */
static const struct hs_collection_layout *layout_with(const struct hs_collection_layout *first,
                                                      struct hs_bytes member)
{
    for (const struct hs_collection_layout *layout = first; layout; layout = hs_other_layout(layout))
        if (mentions(layout->source, member) || mentions(layout->keys, member))
            return layout;
    return first;
}

static bool leaves_by_even_index(const struct path *path, uint32_t step)
{
    const struct hs_graph *graph = path->roots->graph;
    const uint32_t array = path->steps.at[step].object;
    uint32_t element = path->steps.at[step + 1].object;
    while (element != HS_NONE && hs_holder_in(path->roots, element) != array)
        element = hs_holder_in(path->roots, element);
    if (element == HS_NONE || array == HS_NONE)
        return false;
    const uint32_t reference = hs_last_reference(path->roots, element);
    const hs_string name = hs_field_of(graph, array, reference).name;
    const uint32_t index =
        hs_is_element_name(name) ? hs_element_index(name) : reference - hs_references_of(graph, array).begin;
    return index % 2 == 0;
}

/* `traits` are those of all layouts on the way, and `layout` is the innermost. */
static const char *mark_of(const struct hs_collection_layout *layout, unsigned traits, bool is_key)
{
    if (layout->kind != HS_MAP || traits & (is_key ? HS_ONLY_KEYS : HS_ONLY_VALUES))
        return "[]";
    return is_key ? "{key}" : "{}";
}

/* `step` is a collection. */
static struct passage pass_collection(const struct path *path, uint32_t step)
{
    const struct hs_collection_layout *layout = hs_layout_of(path->classes, class_at(path, step));
    unsigned traits = 0;
    bool is_key = false;
    for (; step + 1 < path->steps.count && is_soft(path, step) == is_soft(path, step + 1); step++) {
        const struct hs_bytes field = text_of(path, path->steps.at[step].field_name);
        const struct hs_bytes member = hs_after_last(field, '.');
        if (is_array(path, step)) {
            if ((layout->value || layout->storage == HS_IN_SEGMENTS) && is_part(path, step + 1))
                continue;
            is_key = is_key || (layout->traits & HS_PAIRS && leaves_by_even_index(path, step));
            return (struct passage){step, mark_of(layout, traits, is_key)};
        }
        if (!hs_is_plumbing_name(field)) /* A field that the program's subclass has added. */
            break;
        const struct hs_collection_layout *own = hs_layout_of(path->classes, class_at(path, step));
        if (own) {
            layout = layout_with(own, member);
            traits |= layout->traits;
            is_key = is_key || mentions(layout->keys, member);
        } else if (mentions(layout->key, member) || hs_is_entry_field(member)) {
            return (struct passage){step, mark_of(layout, traits, mentions(layout->key, member))};
        }
        const bool is_store = mentions(layout->source, member) || mentions(layout->keys, member) ||
                              mentions(layout->second, member);
        if (is_store && layout->storage == HS_IN_FIELDS)
            return (struct passage){step, mark_of(layout, traits, is_key)};
        if (is_store && layout->storage == HS_IN_ANOTHER ? !is_collection(path, step + 1)
                                                         : !is_store && !is_part(path, step + 1))
            break;
    }
    return (struct passage){step};
}

/* A shape has one step for an Object[] and an Object[] in it, but the outer one may be a collection's. */
static hs_status list_steps(struct path *path, struct hs_cell id)
{
    const struct hs_derivation call = path->call;
    const struct hs_graph *graph = &call.store->graph;
    hs_object_steps shape = {0};
    HS_TRY(hs_list_path_steps(call.store, id, call.scratch, &shape));
    for (uint32_t i = 0; i < shape.count; i++) {
        struct hs_object_step outer = {shape.at[i].object, shape.at[i].class_name};
        for (uint32_t holder; hs_ends_with(text_of(path, outer.class_name), "[]") &&
                              outer.object != HS_NONE &&
                              (holder = hs_holder_in(path->roots, outer.object)) != HS_NONE &&
                              graph->object_classes.at[holder] == graph->object_classes.at[outer.object];)
            outer.object = holder;
        if (outer.object != shape.at[i].object)
            HS_TRY(HS_PUSH(call.scratch, &path->steps, outer));
        HS_TRY(HS_PUSH(call.scratch, &path->steps, shape.at[i]));
    }
    return HS_OK;
}

/* A class object also has the fields of java.lang.Class, and those that the dump made up. */
static bool is_static_field(struct hs_bytes class_name, struct hs_bytes field)
{
    const struct hs_bytes member = hs_after_last(field, '.');
    return hs_starts_with(class_name, "java.lang.Class<") && member.size && !hs_starts_with(member, "<") &&
           !hs_starts_with(member, "$class") && !hs_starts_with(field, "java.lang.Class.") &&
           !hs_starts_with(field, "java.lang.Object.");
}

static struct hs_source_step row_at(const struct path *path, uint32_t step)
{
    const struct hs_object_step *at = &path->steps.at[step];
    const bool is_container = is_array(path, step) || is_collection(path, step);
    return (struct hs_source_step){
        at->object,
        HS_NONE,
        is_container ? at->object : HS_NONE,
        at->class_name,
        at->field_name,
        .is_static = is_static_field(text_of(path, at->class_name), text_of(path, at->field_name))};
}

/* The row for a path that ends inside the collection at `step`. */
static hs_status end_inside(const struct path *path, uint32_t step, struct hs_source_step *row)
{
    const uint32_t last = path->steps.count - 1;
    *row = (struct hs_source_step){path->steps.at[last].object, HS_NONE, path->steps.at[step].object,
                                   path->steps.at[step].class_name, .part = path->steps.at[last].class_name};
    if (!is_array(path, last) && !is_part(path, last))
        return HS_OK;
    return hs_intern_text(path->call.store, is_array(path, last) ? "array" : "entries", &row->part);
}

/* Adds the marks of the containers from *step on to `row`, and moves *step past them. */
static hs_status add_marks(const struct path *path, struct hs_source_step *row, uint32_t *step)
{
    struct hs_buffer marks = hs_buffer_new(path->call.scratch);
    while (*step + 1 < path->steps.count) {
        const struct passage passage = is_collection(path, *step) ? pass_collection(path, *step)
                                       : is_array(path, *step)    ? (struct passage){*step, "[]"}
                                                                  : (struct passage){0};
        if (!passage.mark)
            break;
        if (!marks.bytes.count && is_part(path, passage.last))
            row->entry = path->steps.at[passage.last].object;
        hs_buffer_add_text(&marks, passage.mark);
        *step = passage.last + 1;
    }
    return marks.bytes.count ? hs_intern_buffer(path->call.store, &marks, &row->marks) : marks.status;
}

/* Makes the row that starts at *step, and moves *step past it. */
static hs_status make_row(const struct path *path, uint32_t *step, struct hs_source_step *row)
{
    *row = row_at(path, *step);
    const uint32_t first = *step;
    const struct passage passage =
        is_collection(path, first) ? pass_collection(path, first) : (struct passage){first};
    if (passage.mark || (is_array(path, first) && first + 1 < path->steps.count)) {
        row->field_name = 0; /* It is a root, so no field has taken its marks. */
        return add_marks(path, row, step);
    }
    *step = passage.last + 1;
    if (passage.last != first && *step == path->steps.count)
        return end_inside(path, first, row);
    *row = row_at(path, passage.last);
    return add_marks(path, row, step);
}

static hs_status find_steps(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct path path = {call};
    HS_TRY(hs_derive(call.store, &hs_strong_paths_kind, &path.roots));
    HS_TRY(hs_derive(call.store, &hs_collection_classes_kind, &path.classes));
    HS_TRY(list_steps(&path, arguments[0].integer));
    if (path.steps.count &&
        hs_has_trait(&call.store->graph, HS_LAST(&path.steps).object, HS_CLASS_JAVASCRIPT))
        return hs_fold_javascript_path(call, path.roots, path.steps, rows);
    for (uint32_t step = 0; step < path.steps.count;) {
        struct hs_source_step row;
        HS_TRY(make_row(&path, &step, &row));
        HS_TRY(HS_PUSH(call.kept, (hs_source_steps *)rows, row));
    }
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"step", HS_ROW_NUMBER, .doc = "0 at the root; the last step is the object asked for."},
    {"object_id", HS_ROW_OR_NULL(struct hs_source_step, object),
     .doc = "The heap_graph_object at this step."},
    {"class_name", HS_TEXT(struct hs_source_step, class_name),
     .doc = "Its class, or its collection's if it is a `part`."},
    {"field_name", HS_TEXT(struct hs_source_step, field_name),
     .doc =
         "The field by which it holds the next step. NULL at the end, and for a root that is a container."},
    {"is_static", HS_INTEGER(struct hs_source_step, is_static), .doc = "That field is static."},
    {"marks", HS_TEXT(struct hs_source_step, marks),
     .doc = "One for each container between the field and the next step: `[]` for an element, `{}` for a "
            "map's value and `{key}` for its key."},
    {"entry_id", HS_ROW_OR_NULL(struct hs_source_step, entry),
     .doc = "The node of the first of those containers that has the entry, if it has nodes."},
    {"container_id", HS_ROW_OR_NULL(struct hs_source_step, container),
     .doc = "The object of that class, if it is a collection or an array."},
    {"part", HS_TEXT(struct hs_source_step, part),
     .doc = "If the path ends inside a collection: `array`, `entries`, or the class that it wraps."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object to explain."},
};

const struct hs_table_function hs_source_steps_function = {
    {"heap_graph_source_steps", "heap_graph_path_steps without the insides of collections and arrays.",
     HS_RESULT_ROWS(struct hs_source_step), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_steps,
};
