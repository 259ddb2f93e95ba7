#include "analysis/graph/path_shapes.h"

#include "analysis/graph/origins.h"

enum {
    LONGEST_REPEAT = 4,
    FARTHEST_OWNER = 16 /* From a node, through an index such as a hash map, to the object that has both. */
};

static hs_status start_shapes(struct hs_derivation derivation, const struct hs_derived_kind *paths_kind,
                              struct hs_path_shapes *all)
{
    all->pool = &derivation.store->pool;
    HS_TRY(hs_derive(derivation.store, paths_kind, &all->paths));
    HS_ALLOC_OR_RETURN(derivation.kept, all->of_object, hs_object_count(&derivation.store->graph));
    return HS_OK;
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct hs_path_shapes *all = result;
    HS_TRY(hs_derive(derivation.store, &hs_stable_names_kind, &all->names));
    HS_TRY(hs_derive(derivation.store, &hs_linked_nodes_kind, &all->linked));
    return start_shapes(derivation, &hs_strong_paths_kind, all);
}

static hs_status compute_plain(struct hs_derivation derivation, void *all)
{
    return start_shapes(derivation, &hs_plain_paths_kind, all);
}

const struct hs_derived_kind hs_path_shapes_kind = {sizeof(struct hs_path_shapes), compute, "path_shapes",
                                                    HS_PER_SESSION};
const struct hs_derived_kind hs_plain_shapes_kind = {sizeof(struct hs_path_shapes), compute_plain,
                                                     "plain_shapes", HS_PER_SESSION};

static bool same_step(const struct hs_shape *a, const struct hs_shape *b)
{
    return a->class_name == b->class_name && a->field_name == b->field_name && a->is_soft == b->is_soft;
}

/* If `added` ends a run of steps that repeats the run before it, the shape that ends that earlier run. */
static uint32_t fold_repeat(const struct hs_shape *shapes, const struct hs_shape *added)
{
    const struct hs_shape *tail[2 * LONGEST_REPEAT] = {added};
    uint32_t length = HS_MIN(added->depth, HS_COUNT(tail)); /* The root is no step. */
    for (uint32_t i = 1; i < length; i++)
        tail[i] = &shapes[tail[i - 1]->parent];
    for (uint32_t period = 2; 2 * period <= length; period++) {
        uint32_t matched = 0;
        while (matched < period && same_step(tail[matched], tail[matched + period]))
            matched++;
        if (matched == period)
            return (uint32_t)(tail[period] - shapes);
    }
    return HS_NONE;
}

static uint64_t hash_name(const struct hs_store *store, const struct hs_path_shapes *all, uint64_t hash,
                          hs_string name)
{
    struct hs_bytes text = hs_string_bytes(store, name);
    return hs_fnv(hs_fnv(hash, all->names ? text : hs_before(text, "$$Lambda")), hs_bytes_at("", 1));
}

static bool is_static(const struct hs_store *store, const struct hs_shape *shapes,
                      const struct hs_shape *step)
{
    return hs_starts_with(hs_string_bytes(store, shapes[step->parent].class_name), "java.lang.Class<");
}

/* Fields that the compiler or the dump made up are not in the source. */
static void note_field(const struct hs_store *store, const struct hs_path_shapes *all, struct hs_shape *step)
{
    const struct hs_shape *shapes = all->shapes.at;
    struct hs_bytes name = hs_string_bytes(store, step->field_name);
    struct hs_bytes member = hs_after_last(name, '.');
    step->own_field = shapes[step->parent].own_field;
    step->any_field = shapes[step->parent].any_field;
    if (member.size == name.size || hs_starts_with(member, "this$") || hs_starts_with(member, "<") ||
        hs_contains(name, "$$Lambda"))
        return;
    if (!hs_is_plumbing_name(name))
        step->own_field = all->shapes.count;
    if (step->any_field == HS_NONE || is_static(store, shapes, step) ||
        !is_static(store, shapes, &shapes[step->any_field]))
        step->any_field = all->shapes.count;
}

/* Fills in what follows from the parent and names of a step that is to be the next shape. */
static void complete(const struct hs_store *store, const struct hs_path_shapes *all, struct hs_shape *step)
{
    step->depth = 0;
    step->head = all->shapes.count;
    if (step->parent == HS_NONE) {
        step->own_field = step->any_field = HS_NONE;
        step->fingerprint = hash_name(store, all, HS_FNV_START, step->root_type);
    } else {
        const struct hs_shape *parent = &all->shapes.at[step->parent];
        step->depth = parent->depth + 1;
        step->head = step->depth > HS_SHAPE_ENDS ? parent->head : step->head;
        step->fingerprint = hash_name(store, all, parent->fingerprint, step->field_name);
        /* The plain shape with these names has strongly held objects too, and so needs another fingerprint.
         */
        if (step->is_soft && !parent->is_soft)
            step->fingerprint = hs_fnv(step->fingerprint, hs_text("soft"));
        note_field(store, all, step);
    }
    step->fingerprint = hash_name(store, all, step->fingerprint, step->class_name);
}

/* `step` has its parent, names and softness set. */
static hs_status extend(struct hs_store *store, struct hs_path_shapes *all, struct hs_shape step,
                        uint32_t *shape)
{
    uint32_t *known;
    HS_TRY(hs_dict_slot(all->pool, &all->steps,
                        HS_KEY(hs_pair(step.parent, step.parent == HS_NONE ? step.root_type : step.is_soft),
                               hs_pair(step.class_name, step.field_name)),
                        &known));
    if (*known == HS_NONE) {
        complete(store, all, &step);
        uint32_t folded = fold_repeat(all->shapes.at, &step);
        if (folded == HS_NONE)
            HS_TRY(HS_PUSH(all->pool, &all->shapes, step));
        *known = folded == HS_NONE ? all->shapes.count - 1 : folded;
    }
    *shape = *known;
    return HS_OK;
}

static bool is_soft(const struct hs_path_shapes *all, uint32_t object)
{
    return all->names && hs_bits_has(&all->paths->softness->objects, object);
}

/* Of an owner's fields that lead into one structure, the first by name stands for all: `first`, not `last`.
 */
static hs_status find_handles(struct hs_store *store, struct hs_path_shapes *all, uint32_t owner)
{
    const struct hs_graph *graph = &store->graph;
    for (struct hs_range set = hs_references_of(graph, owner); set.begin < set.end; set.begin++) {
        uint32_t target = graph->targets.at[set.begin];
        if (target == HS_NONE || hs_bits_has(&all->paths->softness->ignored, set.begin))
            continue;
        uint32_t structure = hs_structure_of(graph, all->linked, target);
        hs_string name = structure == HS_NONE ? 0 : hs_declared_field_name(graph, owner, set.begin);
        if (!name)
            continue;
        uint32_t known = hs_map_get(&all->handles, hs_pair(owner, structure));
        if (known == HS_NONE ||
            hs_compare(hs_string_bytes(store, name),
                       hs_string_bytes(store, hs_declared_field_name(graph, owner, known))) < 0)
            HS_TRY(hs_map_put(all->pool, &all->handles, hs_pair(owner, structure), set.begin));
    }
    return HS_OK;
}

/* Leaves *handle as it is unless the owner has a field that leads into the structure. */
static hs_status find_handle(struct hs_store *store, struct hs_path_shapes *all, uint32_t owner,
                             uint32_t structure, uint32_t *handle)
{
    if (!hs_bits_has(&all->has_handles, owner)) {
        HS_TRY(find_handles(store, all, owner));
        HS_TRY(hs_bits_add(all->pool, &all->has_handles, owner));
    }
    uint32_t found = hs_map_get(&all->handles, hs_pair(owner, structure));
    *handle = found == HS_NONE ? *handle : found;
    return HS_OK;
}

/* Changes the reference by which a path enters a linked structure to the one that stands for it. That is a
 * field of its holder, unless the path goes through an index whose owner has such a field, as in a
 * LinkedHashMap. */
static hs_status enter_structure(struct hs_store *store, struct hs_path_shapes *all, uint32_t node,
                                 uint32_t structure, uint32_t *reference)
{
    const struct hs_graph *graph = &store->graph;
    bool is_indexed = false;
    uint32_t below = node;
    for (unsigned step = 0; step < FARTHEST_OWNER; step++) {
        uint32_t owner = hs_holder_in(all->paths, below);
        if (owner == HS_NONE || is_soft(all, owner) != is_soft(all, node) ||
            hs_structure_of(graph, all->linked, owner) == structure)
            break;
        if (!hs_declared_field_name(graph, owner, all->paths->references[below])) {
            if (is_indexed)
                break;
            is_indexed = true;
        } else if (is_indexed || below == node) {
            HS_TRY(find_handle(store, all, owner, structure, reference));
        }
        below = owner;
    }
    return HS_OK;
}

static bool is_branch_name(const struct hs_store *store, hs_string field_name)
{
    struct hs_bytes name = hs_string_bytes(store, field_name);
    return hs_ends_with(name, ".left") || hs_ends_with(name, ".right");
}

/* Whether an object in a field `left` or `right` is a node of the same tree, as of another colour. */
static bool is_branch(const struct hs_store *store, hs_string field_name, uint32_t object)
{
    if (!is_branch_name(store, field_name))
        return false;
    const struct hs_graph *graph = &store->graph;
    struct hs_range layout =
        hs_class_of(graph, object) ? hs_class_of(graph, object)->layout : (struct hs_range){0, 0};
    for (uint32_t i = layout.begin; i < layout.end; i++)
        if (graph->layouts.at[i] != HS_NONE &&
            is_branch_name(store, hs_field_display_name(graph->fields.at[graph->layouts.at[i]])))
            return true;
    return false;
}

/* Sets the parent and field of the step to an object that is no root. */
static hs_status place_step(struct hs_store *store, struct hs_path_shapes *all, uint32_t holder,
                            uint32_t object, struct hs_shape *step)
{
    const struct hs_graph *graph = &store->graph;
    uint32_t reference = all->paths->references[object];
    step->field_name = hs_declared_field_name(graph, holder, reference);
    if (!all->names)
        return HS_OK;
    const struct hs_shape *above = &all->shapes.at[step->parent];
    uint32_t structure = hs_structure_of(graph, all->linked, object);
    bool is_linked = structure != HS_NONE && structure == hs_structure_of(graph, all->linked, holder);
    if (above->is_soft == step->is_soft && (is_linked || is_branch(store, step->field_name, object))) {
        step->parent = above->parent;
        step->field_name = above->field_name;
        return HS_OK;
    }
    if (structure != HS_NONE) {
        HS_TRY(enter_structure(store, all, object, structure, &reference));
        holder = hs_owner_of(graph, reference);
        step->parent = all->of_object[holder] - 1;
        step->field_name = hs_declared_field_name(graph, holder, reference);
    }
    step->field_name = hs_stable_field_name(graph, all->names, holder, step->field_name);
    return HS_OK;
}

/* Moves *shape from that of `holder` on to that of `object`. */
static hs_status step_to(struct hs_store *store, struct hs_path_shapes *all, uint32_t holder, uint32_t object,
                         uint32_t *shape)
{
    const struct hs_graph *graph = &store->graph;
    struct hs_shape step = {.parent = *shape,
                            .class_name = all->names ? hs_stable_class_name(graph, all->names, object)
                                                     : hs_class_display_name(hs_class_of(graph, object)),
                            .is_soft = is_soft(all, object)};
    if (holder == HS_NONE) {
        step.root_type = graph->labels[graph->object_labels.at[object].root_type];
        return extend(store, all, step, shape);
    }
    if (hs_bits_has(&all->overtaken, holder) ||
        hs_bits_has(&all->paths->softness->ignored, all->paths->references[object]))
        HS_TRY(hs_bits_add(all->pool, &all->overtaken, object));
    const struct hs_shape *above = &all->shapes.at[*shape];
    if (step.class_name == above->class_name && step.is_soft == above->is_soft)
        return HS_OK;
    step.root_type = above->root_type;
    HS_TRY(place_step(store, all, holder, object, &step));
    return extend(store, all, step, shape);
}

hs_status hs_shape_of(struct hs_store *store, struct hs_path_shapes *all, uint32_t object, uint32_t *shape)
{
    hs_u32_array *waiting = &all->waiting;
    uint32_t holder = object;
    for (waiting->count = 0; holder != HS_NONE && !all->of_object[holder];
         holder = hs_holder_in(all->paths, holder))
        HS_TRY(HS_PUSH(all->pool, waiting, holder));
    *shape = holder == HS_NONE ? HS_NONE : all->of_object[holder] - 1;
    for (; waiting->count; holder = waiting->at[--waiting->count]) {
        HS_TRY(hs_check_cancelled(store->pool.env));
        HS_TRY(step_to(store, all, holder, HS_LAST(waiting), shape));
        all->of_object[HS_LAST(waiting)] = *shape + 1;
    }
    return HS_OK;
}

hs_status hs_name_field(struct hs_derivation call, const struct hs_path_shapes *all, uint32_t shape,
                        hs_string *name)
{
    *name = shape == HS_NONE ? 0 : all->shapes.at[shape].field_name;
    if (!*name || !is_static(call.store, all->shapes.at, &all->shapes.at[shape]))
        return HS_OK;
    struct hs_buffer text = hs_buffer_new(call.scratch);
    hs_buffer_add_text(&text, "static ");
    hs_buffer_add(&text, hs_string_bytes(call.store, *name));
    return hs_intern_buffer(call.store, &text, name);
}

/* Writes the last `count` steps of a shape, each as `.field -> class`. */
static void write_steps(const struct hs_store *store, const struct hs_shape *shapes, uint32_t shape,
                        uint32_t count, struct hs_buffer *text)
{
    const struct hs_shape *steps[HS_SHAPE_ENDS + 1];
    for (uint32_t i = count; i-- > 0; shape = shapes[shape].parent)
        steps[i] = &shapes[shape];
    for (uint32_t i = 0; i < count; i++) {
        if (steps[i]->field_name) {
            hs_buffer_add_text(text, ".");
            hs_buffer_add(text, hs_after_last(hs_string_bytes(store, steps[i]->field_name), '.'));
        }
        hs_buffer_add_text(text, steps[i]->depth ? " -> " : "");
        hs_buffer_add(text,
                      steps[i]->class_name ? hs_string_bytes(store, steps[i]->class_name) : hs_text("?"));
    }
}

void hs_write_shape(const struct hs_store *store, const struct hs_path_shapes *all, uint32_t shape,
                    struct hs_buffer *text)
{
    const struct hs_shape *shapes = all->shapes.at;
    uint32_t head = shapes[shape].head;
    uint32_t rest = shapes[shape].depth - shapes[head].depth;
    write_steps(store, shapes, head, shapes[head].depth + 1, text);
    if (rest > HS_SHAPE_ENDS)
        hs_buffer_format(text, " -> (%u more)", rest - HS_SHAPE_ENDS);
    write_steps(store, shapes, shape, HS_MIN(rest, HS_SHAPE_ENDS), text);
}
