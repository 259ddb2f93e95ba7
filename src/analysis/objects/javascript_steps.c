/* A root path as JavaScript has it. V8's own records are left out, a collection becomes a mark on the
 * property that holds it, and a closure's variable becomes a member of its function:
 *
 *   Bus._events -> Object.tick -> Array -> onTick().<context> -> (closure).widget -> Widget
 *   Bus._events -> Object.tick[] -> onTick().widget -> Widget */
#include "analysis/objects/javascript.h"
#include "analysis/objects/source_steps.h"

struct path {
    struct hs_derivation call;
    const struct hs_graph *graph;
    const struct hs_root_paths *roots;
    hs_object_steps steps;
    hs_source_steps *rows;
};

static bool step_has(const struct path *path, uint32_t step, uint32_t traits)
{
    return hs_has_trait(path->graph, path->steps.at[step].object, traits);
}

static struct hs_bytes text_of(const struct path *path, hs_string string)
{
    return hs_string_bytes(path->call.store, string);
}

/* The reference by which the path leaves a step, or HS_NONE. */
static uint32_t exit_of(const struct path *path, uint32_t step)
{
    const uint32_t object = path->steps.at[step].object;
    uint32_t next =
        step + 1 < path->steps.count && object != HS_NONE ? path->steps.at[step + 1].object : HS_NONE;
    while (next != HS_NONE && hs_holder_in(path->roots, next) != object)
        next = hs_holder_in(path->roots, next);
    return next == HS_NONE ? HS_NONE : hs_last_reference(path->roots, next);
}

/* NULL unless the path leaves the step by an entry. */
static const char *mark_of(const struct path *path, uint32_t step)
{
    const uint32_t reference = exit_of(path, step);
    if (reference == HS_NONE)
        return NULL;
    const hs_string name = hs_field_of(path->graph, path->steps.at[step].object, reference).name;
    if (hs_bits_has(&path->graph->snapshots.keyed, reference))
        return "{}";
    if (!hs_is_element_name(name))
        return NULL;
    if (step_has(path, step, HS_CLASS_MAP_TABLE))
        return hs_element_index(name) % 2 ? "{}" : "{key}";
    if (step_has(path, step, HS_CLASS_SET_TABLE))
        return "[]";
    return step_has(path, step, HS_CLASS_ENGINE | HS_CLASS_JS_NATIVE) ? NULL : "[]";
}

static bool is_table(const struct path *path, uint32_t step)
{
    return step < path->steps.count && step_has(path, step, HS_CLASS_MAP_TABLE | HS_CLASS_SET_TABLE);
}

static bool is_member(const struct path *path, hs_string field)
{
    return field && !hs_starts_with(text_of(path, field), "<");
}

static hs_status add_row(const struct path *path, uint32_t step, hs_string field)
{
    const struct hs_object_step *at = &path->steps.at[step];
    const bool is_container = at->object != HS_NONE && hs_javascript_kind_of(path->call.store, at->object);
    struct hs_source_step row = {at->object, HS_NONE, is_container ? at->object : HS_NONE, at->class_name,
                                 field};
    if (field && step_has(path, step, HS_CLASS_GENERIC))
        HS_TRY(hs_intern(path->call.store, hs_before(text_of(path, at->class_name), " "), &row.class_name));
    return HS_PUSH(path->call.kept, path->rows, row);
}

/* The collection is at `step`. It gets a row of its own if no property has just led to it, or if it is an
 * instance of a class that is left by a key: that key may be a field whose code V8 has dropped. */
static hs_status add_mark(const struct path *path, uint32_t step, const char *mark)
{
    const uint32_t reference = exit_of(path, step);
    const bool is_instance = reference != HS_NONE && hs_bits_has(&path->graph->snapshots.keyed, reference) &&
                             !step_has(path, step, HS_CLASS_GENERIC);
    if (is_instance || !path->rows->count ||
        !(HS_LAST(path->rows).marks || is_member(path, HS_LAST(path->rows).field_name)))
        HS_TRY(add_row(path, step, 0));
    struct hs_buffer marks = hs_buffer_new(path->call.scratch);
    hs_buffer_add(&marks, text_of(path, HS_LAST(path->rows).marks));
    hs_buffer_add_text(&marks, mark);
    return hs_intern_buffer(path->call.store, &marks, &HS_LAST(path->rows).marks);
}

static hs_status add_variable(const struct path *path, uint32_t step)
{
    const hs_string field = path->steps.at[step].field_name;
    if (!path->rows->count || !hs_equal(text_of(path, HS_LAST(path->rows).field_name), hs_text("<context>")))
        return add_row(path, step, field);
    HS_LAST(path->rows).field_name = field;
    return HS_OK;
}

/* A path that ends at a backing store ends in its owner. */
static bool ends_in_store(const struct path *path, uint32_t step)
{
    const struct hs_bytes field = text_of(path, path->steps.at[step].field_name);
    return step + 2 == path->steps.count &&
           (is_table(path, step + 1) || hs_equal(field, hs_text("<elements>")) ||
            hs_equal(field, hs_text("<properties>")));
}

static hs_status end_in_store(const struct path *path, uint32_t step)
{
    struct hs_source_step row = {path->steps.at[step + 1].object, HS_NONE, path->steps.at[step].object,
                                 path->steps.at[step].class_name};
    HS_TRY(hs_intern_text(path->call.store, is_table(path, step + 1) ? "table" : "array", &row.part));
    return HS_PUSH(path->call.kept, path->rows, row);
}

hs_status hs_fold_javascript_path(struct hs_derivation call, const struct hs_root_paths *roots,
                                  hs_object_steps steps, hs_source_steps *rows)
{
    const struct path path = {call, &call.store->graph, roots, steps, rows};
    for (uint32_t step = 0; step + 1 < steps.count; step++) {
        const hs_string field = steps.at[step].field_name;
        if (ends_in_store(&path, step))
            return end_in_store(&path, step);
        const char *mark = mark_of(&path, step + is_table(&path, step + 1));
        if (mark) {
            HS_TRY(add_mark(&path, step, mark));
            step += is_table(&path, step + 1);
        } else if (step_has(&path, step, HS_CLASS_SCOPE)) {
            HS_TRY(is_member(&path, field) ? add_variable(&path, step) : HS_OK);
        } else if (!step || !step_has(&path, step, HS_CLASS_ENGINE)) {
            HS_TRY(add_row(&path, step, field));
        }
    }
    return add_row(&path, steps.count - 1, 0);
}
