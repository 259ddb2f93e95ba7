#include "analysis/graph/path_shapes.h"

#include "tables/trace.h"

enum {
    LONGEST_REPEAT = 4,
    FARTHEST_OWNER = 16, /* From a node, through an index such as a hash map, to the object that has both. */
    FEW_REFERENCES = 64,
    RECENT_STEP_BITS = 12
};

/* Most steps are like one that was taken a moment ago. These are all that such a step depends on. */
struct hs_recent_step {
    uint32_t above, holder_class, field, class;
    uint32_t shape; /* One more than it. */
};

static bool same_step(const struct hs_step *a, const struct hs_step *b)
{
    return a->class_name == b->class_name && a->field_name == b->field_name && a->is_soft == b->is_soft;
}

/* If `added` ends a run of steps that repeats the run before it, the shape that ends that earlier run. */
static uint32_t fold_repeat(const struct hs_step *shapes, const struct hs_step *added)
{
    const struct hs_step *tail[2 * LONGEST_REPEAT] = {added};
    const uint32_t length = HS_MIN(added->depth, HS_COUNT(tail)); /* The root is no step. */
    for (uint32_t period = 2, known = 1; 2 * period <= length; period++) {
        uint32_t matched = 0;
        for (; matched < period; matched++) {
            for (; known <= matched + period; known++)
                tail[known] = &shapes[tail[known - 1]->parent];
            if (!same_step(tail[matched], tail[matched + period]))
                break;
        }
        if (matched == period)
            return (uint32_t)(tail[period] - shapes);
    }
    return HS_NONE;
}

/* `step` has all but its depth. */
static hs_status extend(struct hs_path_shapes *all, struct hs_step step, uint32_t *shape)
{
    hs_steps *steps = &all->tree.steps;
    *shape = hs_find_step(steps, &all->lookup, step);
    if (*shape != HS_NONE)
        return HS_OK;
    step.depth = step.parent == HS_NONE ? 0 : steps->at[step.parent].depth + 1;
    *shape = fold_repeat(steps->at, &step);
    if (*shape != HS_NONE)
        return HS_OK;
    *shape = steps->count;
    return hs_add_step(all->kept, all->scratch, steps, &all->lookup, step);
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
            HS_TRY(hs_map_put(all->scratch, &all->handles, hs_pair(owner, structure), set.begin));
    }
    return HS_OK;
}

/* Leaves *handle as it is unless the owner has a field that leads into the structure. */
static hs_status find_handle(struct hs_store *store, struct hs_path_shapes *all, uint32_t owner,
                             uint32_t structure, uint32_t *handle)
{
    if (!hs_bits_has(&all->has_handles, owner)) {
        HS_TRY(find_handles(store, all, owner));
        HS_TRY(hs_bits_add(all->scratch, &all->has_handles, owner));
    }
    uint32_t found = hs_map_get(&all->handles, hs_pair(owner, structure));
    *handle = found == HS_NONE ? *handle : found;
    return HS_OK;
}

static bool has_few_references(const struct hs_graph *graph, uint32_t object)
{
    const struct hs_range set = hs_references_of(graph, object);
    return set.end - set.begin <= FEW_REFERENCES;
}

/* The same for a structure of one node, and so for its holder alone: a field of an object further up would be
 * a shorter path. This is common, and a short list of references is quicker to read again than to remember.
 */
static uint32_t handle_of_lone_node(const struct hs_store *store, const struct hs_path_shapes *all,
                                    uint32_t holder, uint32_t reference)
{
    const struct hs_graph *graph = &store->graph;
    const uint32_t node = graph->targets.at[reference];
    for (struct hs_range set = hs_references_of(graph, holder); set.begin < set.end; set.begin++) {
        if (set.begin == reference || graph->targets.at[set.begin] != node ||
            hs_bits_has(&all->paths->softness->ignored, set.begin))
            continue;
        const hs_string name = hs_declared_field_name(graph, holder, set.begin);
        if (name && hs_compare(hs_string_bytes(store, name),
                               hs_string_bytes(store, hs_declared_field_name(graph, holder, reference))) < 0)
            reference = set.begin;
    }
    return reference;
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
        if (!hs_declared_field_name(graph, owner, hs_last_reference(all->paths, below))) {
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

static hs_status find_branch_names(struct hs_derivation derivation, struct hs_bits *names)
{
    const struct hs_graph *graph = &derivation.store->graph;
    for (uint32_t row = 0; row < graph->fields.count; row++) {
        const hs_string name = hs_field_display_name(graph->fields.at[row]);
        const struct hs_bytes text =
            hs_is_element_name(name) ? HS_ABSENT : hs_string_bytes(derivation.store, name);
        if (hs_ends_with(text, ".left") || hs_ends_with(text, ".right"))
            HS_TRY(hs_bits_add(derivation.scratch, names, name));
    }
    return HS_OK;
}

/* Whether an object in a field `left` or `right` is a node of the same tree, as of another colour. */
static bool is_branch(const struct hs_store *store, const struct hs_path_shapes *all, hs_string field_name,
                      uint32_t object)
{
    if (!hs_bits_has(&all->branch_names, field_name))
        return false;
    const struct hs_graph *graph = &store->graph;
    struct hs_range layout =
        hs_class_of(graph, object) ? hs_class_of(graph, object)->layout : (struct hs_range){0, 0};
    for (uint32_t i = layout.begin; i < layout.end; i++)
        if (graph->layouts.at[i] != HS_NONE &&
            hs_bits_has(&all->branch_names, hs_field_display_name(graph->fields.at[graph->layouts.at[i]])))
            return true;
    return false;
}

/* Sets the parent and field of the step to an object that is no root. */
static hs_status place_step(struct hs_store *store, struct hs_path_shapes *all, uint32_t holder,
                            uint32_t object, struct hs_step *step)
{
    const struct hs_graph *graph = &store->graph;
    uint32_t reference = hs_last_reference(all->paths, object);
    step->field_name = hs_declared_field_name(graph, holder, reference);
    if (!all->names)
        return HS_OK;
    const struct hs_step *above = &all->tree.steps.at[step->parent];
    const uint32_t structure = hs_structure_of(graph, all->linked, object);
    const bool is_lone = structure != HS_NONE && !hs_bits_has(&all->linked->objects.bits, object);
    const bool is_linked =
        structure != HS_NONE && !is_lone && structure == hs_structure_of(graph, all->linked, holder);
    if (above->is_soft == step->is_soft && (is_linked || is_branch(store, all, step->field_name, object))) {
        step->parent = above->parent;
        step->field_name = above->field_name;
        return HS_OK;
    }
    if (is_lone && (!step->field_name || has_few_references(graph, holder))) {
        if (step->field_name && is_soft(all, holder) == step->is_soft)
            step->field_name =
                hs_declared_field_name(graph, holder, handle_of_lone_node(store, all, holder, reference));
    } else if (structure != HS_NONE) {
        HS_TRY(enter_structure(store, all, object, structure, &reference));
        holder = hs_owner_of(graph, reference);
        step->parent = hs_known_shape(all, holder);
        step->field_name = hs_declared_field_name(graph, holder, reference);
    }
    step->field_name = hs_stable_field_name(graph, all->names, holder, step->field_name);
    return HS_OK;
}

static hs_string class_name_of(const struct hs_graph *graph, const struct hs_path_shapes *all,
                               uint32_t object)
{
    return all->names ? hs_stable_class_name(graph, all->names, object)
                      : hs_class_display_name(hs_class_of(graph, object));
}

static struct hs_recent_step *recent_like(const struct hs_path_shapes *all, struct hs_recent_step step)
{
    const uint64_t hash =
        (hs_pair(step.above, step.field) * 0x9e3779b97f4a7c15U + step.class) * 0xd6e8feb86659fd93U;
    return &all->recent[hash >> (64 - RECENT_STEP_BITS)];
}

/* Moves *shape from that of `holder` on to that of `object`. */
static HS_ALWAYS_INLINE hs_status step_to(struct hs_store *store, struct hs_path_shapes *all, uint32_t holder,
                                          uint32_t object, uint32_t *shape)
{
    const struct hs_graph *graph = &store->graph;
    struct hs_step step = {*shape, .class_name = class_name_of(graph, all, object),
                           .is_soft = is_soft(all, object)};
    if (graph->snapshots.module_root && hs_has_trait(graph, object, HS_CLASS_MODULE))
        return extend(all, (struct hs_step){HS_NONE, graph->snapshots.module_root, step.class_name}, shape);
    if (holder == HS_NONE) {
        step.field_name = graph->labels[graph->object_labels.at[object].root_type];
        return extend(all, step, shape);
    }
    const uint32_t reference = hs_last_reference(all->paths, object);
    if (!all->names &&
        (hs_bits_has(&all->overtaken, holder) || hs_bits_has(&all->paths->softness->ignored, reference)))
        HS_TRY(hs_bits_add(all->scratch, &all->overtaken, object));
    const struct hs_step *above = &all->tree.steps.at[*shape];
    if (step.class_name == above->class_name && step.is_soft == above->is_soft &&
        (!hs_has_trait(graph, object, HS_CLASS_GENERIC) ||
         hs_declared_field_name(graph, holder, reference) == above->field_name))
        return HS_OK;

    struct hs_recent_step taken = {*shape, graph->object_classes.at[holder],
                                   hs_field_row_of(graph, holder, reference),
                                   graph->object_classes.at[object]};
    struct hs_recent_step *recent = recent_like(all, taken);
    const bool is_usual =
        step.is_soft == above->is_soft && !(all->linked && hs_bits_has(&all->linked->classes, taken.class));
    if (is_usual && recent->shape && memcmp(recent, &taken, offsetof(struct hs_recent_step, shape)) == 0) {
        *shape = recent->shape - 1;
        return HS_OK;
    }
    HS_TRY(place_step(store, all, holder, object, &step));
    HS_TRY(extend(all, step, shape));
    taken.shape = *shape + 1;
    if (is_usual)
        *recent = taken;
    return HS_OK;
}

hs_status hs_work_out_shape(struct hs_store *store, struct hs_path_shapes *all, uint32_t object,
                            uint32_t *shape)
{
    hs_u32_array *waiting = &all->waiting;
    uint32_t holder = hs_holder_in(all->paths, object);
    waiting->count = 0;
    while (holder != HS_NONE && hs_known_shape(all, holder) == HS_NONE) {
        HS_TRY(HS_PUSH(all->scratch, waiting, object));
        object = holder;
        holder = hs_holder_in(all->paths, object);
    }
    *shape = holder == HS_NONE ? HS_NONE : hs_known_shape(all, holder);
    for (;; holder = object, object = waiting->at[--waiting->count]) {
        HS_TRY(step_to(store, all, holder, object, shape));
        HS_TRY(hs_ints_set(all->kept, &all->tree.of_object, object, (int64_t)*shape + 1));
        if (!waiting->count)
            return HS_OK;
        HS_TRY(hs_check_cancelled_at(store->pool.env, waiting->count));
    }
}

static hs_status find_paths(struct hs_store *store, struct hs_path_shapes *all)
{
    HS_TRY(hs_derive(store, &hs_stable_names_kind, &all->names));
    return hs_derive(store, &hs_strong_paths_kind, &all->paths);
}

static hs_status start_empty(struct hs_derivation derivation, struct hs_path_shapes *all)
{
    if (all->names) {
        HS_TRY(hs_derive(derivation.store, &hs_linked_nodes_kind, &all->linked));
        HS_TRY(find_branch_names(derivation, &all->branch_names));
    }
    HS_ALLOC_OR_RETURN(derivation.scratch, all->recent, 1 << RECENT_STEP_BITS);
    return hs_ints_start(derivation.kept, &all->tree.of_object, hs_object_count(&derivation.store->graph));
}

enum { STAGE = 12 };

static inline uint32_t reference_or_first(const struct hs_path_shapes *all, uint32_t object)
{
    return HS_MAX(all->paths->arrivals[object], HS_FIRST_ARRIVAL) - HS_FIRST_ARRIVAL;
}

/* Three loads lead from an object to what is known of its holder, so they start in turn, well ahead. */
static HS_ALWAYS_INLINE void prefetch_holders(const struct hs_path_shapes *all, uint32_t near,
                                              uint32_t middle, uint32_t far)
{
    const struct hs_graph *graph = all->paths->graph;
    if (!graph->targets.count)
        return;
    const uint32_t holder = hs_owner_of(graph, reference_or_first(all, near));
    __builtin_prefetch(&graph->set_starts.bits.words.at[reference_or_first(all, far) / 64]);
    __builtin_prefetch(&graph->set_starts.before.at[reference_or_first(all, far) / 64]);
    __builtin_prefetch(
        &graph->set_owners.at[hs_marks_below(&graph->set_starts, reference_or_first(all, middle) + 1) - 1]);
    __builtin_prefetch(hs_ints_address(&all->tree.of_object, holder));
    __builtin_prefetch(&graph->object_classes.at[holder]);
    __builtin_prefetch(&graph->first_references.at[holder]);
    __builtin_prefetch(&graph->targets.at[reference_or_first(all, near)]);
}

/* The next step is compared with the last few. */
static HS_ALWAYS_INLINE void prefetch_steps(const struct hs_path_shapes *all, uint32_t nearest, uint32_t near)
{
    const uint32_t holders[] = {hs_holder_in(all->paths, near), hs_holder_in(all->paths, nearest)};
    if (holders[0] == HS_NONE || holders[1] == HS_NONE)
        return;
    const uint32_t shapes[] = {hs_known_shape(all, holders[0]), hs_known_shape(all, holders[1])};
    if (shapes[0] == HS_NONE || shapes[1] == HS_NONE || all->tree.steps.at[shapes[1]].parent == HS_NONE)
        return;
    __builtin_prefetch(&all->tree.steps.at[shapes[0]]);
    __builtin_prefetch(&all->lookup.links.at[shapes[0]]);
    __builtin_prefetch(&all->tree.steps.at[all->tree.steps.at[shapes[1]].parent]);
}

/* In this order, most steps that are read and those that are added each lie in a row. */
static hs_status shape_by_distance(struct hs_derivation derivation, struct hs_path_shapes *all)
{
    hs_u32_array objects = {0};
    HS_TRY(hs_list_by_distance(derivation, all->paths, &objects));
    for (uint32_t i = 0, shape; i < objects.count; i++) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, i));
        const uint32_t *next = objects.at + i;
        if (objects.count - i > 4 * STAGE) {
            __builtin_prefetch(&all->paths->arrivals[next[4 * STAGE]]);
            __builtin_prefetch(&derivation.store->graph.object_classes.at[next[2 * STAGE]]);
            __builtin_prefetch(hs_ints_address(&all->tree.of_object, next[2 * STAGE]));
            prefetch_holders(all, next[STAGE], next[2 * STAGE], next[3 * STAGE]);
            prefetch_steps(all, next[STAGE / 4], next[STAGE / 2]);
        }
        HS_TRY(hs_shape_of(derivation.store, all, *next, &shape));
    }
    return HS_OK;
}

/* Objects lie near their holders, so their own order misses the cache least, as long as the shapes fit in it.
 */
static hs_status shape_all(struct hs_derivation derivation, void *tree)
{
    enum { SHAPES_IN_CACHE = 1 << 18 };
    struct hs_path_shapes all = {.kept = derivation.kept, .scratch = derivation.scratch};
    const uint32_t count = hs_object_count(&derivation.store->graph);
    HS_TRY(find_paths(derivation.store, &all));
    HS_TRY(start_empty(derivation, &all));
    uint32_t object = 0;
    for (uint32_t shape; object < count && all.tree.steps.count < SHAPES_IN_CACHE; object++) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, object));
        if (count - object > 3 * STAGE)
            prefetch_holders(&all, object + STAGE, object + 2 * STAGE, object + 3 * STAGE);
        if (all.paths->arrivals[object] != HS_NEVER_ARRIVES)
            HS_TRY(hs_shape_of(derivation.store, &all, object, &shape));
    }
    if (object < count)
        HS_TRY(shape_by_distance(derivation, &all));
    *(struct hs_shape_tree *)tree = all.tree;
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct hs_shape_tree *tree = result;
    HS_IMAGE_ARRAY(image, tree->steps);
    hs_image_ints(image, &tree->of_object);
}

static const struct hs_derived_kind whole_tree = {sizeof(struct hs_shape_tree), shape_all, "shapes",
                                                  HS_SHARED, list_arrays};

static hs_status use_whole_tree(struct hs_derivation derivation, void *result)
{
    struct hs_path_shapes *all = result;
    const struct hs_shape_tree *tree;
    HS_TRY(hs_derive(derivation.store, &whole_tree, &tree));
    all->tree = *tree;
    all->scratch = &derivation.store->pool;
    return find_paths(derivation.store, all);
}

static hs_status start_own_tree(struct hs_derivation derivation, struct hs_path_shapes *all)
{
    all->kept = all->scratch = &derivation.store->pool;
    derivation.scratch = derivation.kept;
    return start_empty(derivation, all);
}

static hs_status start_shapes(struct hs_derivation derivation, void *all)
{
    if (hs_is_part_at_hand(derivation.store, whole_tree.name))
        return use_whole_tree(derivation, all);
    HS_TRY(find_paths(derivation.store, all));
    return start_own_tree(derivation, all);
}

static hs_status start_plain_shapes(struct hs_derivation derivation, void *all)
{
    HS_TRY(hs_derive(derivation.store, &hs_plain_paths_kind, &((struct hs_path_shapes *)all)->paths));
    return start_own_tree(derivation, all);
}

const struct hs_derived_kind hs_path_shapes_kind = {sizeof(struct hs_path_shapes), start_shapes,
                                                    "path_shapes", HS_PER_SESSION};
const struct hs_derived_kind hs_all_shapes_kind = {sizeof(struct hs_path_shapes), use_whole_tree,
                                                   "all_shapes", HS_PER_SESSION};
const struct hs_derived_kind hs_plain_shapes_kind = {sizeof(struct hs_path_shapes), start_plain_shapes,
                                                     "plain_shapes", HS_PER_SESSION};

hs_status hs_get_shapes(struct hs_store *store, uint32_t object_count, struct hs_path_shapes **all)
{
    enum { WORTH_ALL_SHAPES = 32 }; /* As a part of all objects. */
    const bool is_many = object_count > hs_object_count(&store->graph) / WORTH_ALL_SHAPES;
    return hs_derive(store, is_many ? &hs_all_shapes_kind : &hs_path_shapes_kind, all);
}
