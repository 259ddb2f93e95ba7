/* A plain dominator tree changes shape with whatever the threads were doing, which would look like growth. So
 * three kinds of object hang elsewhere. A class or a JavaScript module that is loaded once is at the top.
 * What its static field refers to is below it. And a local variable's object is below the one object that
 * also refers to it. */
#include "analysis/graph/holder_tree.h"

#include "analysis/graph/retained.h"
#include "analysis/graph/shortest_paths.h"
#include "base/lines.h"
#include "base/map.h"

/* Deeper steps, and those that a node's ancestors have twice, belong to a node that exists. */
enum { DEEPEST = 64, MOST_REPEATS = 2 };

/* In `nodes_by_place`, beside one more than a node's number. */
static const uint32_t UNKNOWN = 0;
static const uint32_t WAITING = HS_NONE;

struct step {
    uint32_t place, holder; /* The holder is a place too, or HS_NONE. */
    hs_string field_name;
};

struct builder {
    struct hs_derivation call;
    const struct hs_graph *graph;
    const struct hs_retained *retained;
    const struct hs_root_paths *paths;
    struct hs_holder_tree *built;
    struct hs_step_lookup lookup;
    hs_u64_array names_above; /* By node: the name_bit of it and of each ancestor. */
    uint32_t *nodes_by_place;
    HS_ARRAY(struct step) waiting;
    struct hs_bits classes_of_classes, modules; /* By class. */

    /* By object. */
    struct hs_bits in_dump, lone_classes, above_classes, moved;
    struct hs_map moved_by; /* The reference that a moved object hangs from. */
};

static uint32_t dominator_of(const struct builder *builder, uint32_t object)
{
    const struct hs_dominator_tree *tree = &builder->retained->tree;
    uint32_t place = tree->dominators[tree->places[object]];
    return place == HS_NONE ? HS_NONE : tree->nodes[place];
}

static bool is_class_object(const struct builder *builder, uint32_t object)
{
    return hs_bits_has(&builder->classes_of_classes, builder->graph->object_classes.at[object]);
}

static hs_status move(struct builder *builder, uint32_t object, uint32_t reference)
{
    hs_bits_set(&builder->moved, object);
    return hs_map_put(builder->call.scratch, &builder->moved_by, object, reference);
}

static struct hs_bytes field_text(const struct builder *builder, uint32_t reference)
{
    hs_string name =
        hs_declared_field_name(builder->graph, hs_owner_of(builder->graph, reference), reference);
    return hs_string_bytes(builder->call.store, name);
}

/* Of two static fields the first by name wins, since ids differ from dump to dump. */
static hs_status move_static_values(struct builder *builder, uint32_t class_object)
{
    struct hs_range references = hs_references_of(builder->graph, class_object);
    for (uint32_t reference = references.begin; reference < references.end; reference++) {
        uint32_t value = hs_followed_target(builder->graph, reference);
        if (value == HS_NONE || is_class_object(builder, value))
            continue;
        struct hs_bytes name = field_text(builder, reference);
        bool is_declared = name.size && name.data[0] != '<' && !hs_starts_with(name, "java.lang.Class.");
        uint32_t rival = hs_map_get(&builder->moved_by, value);
        if (is_declared && (rival == HS_NONE || hs_compare(name, field_text(builder, rival)) < 0))
            HS_TRY(move(builder, value, reference));
    }
    return HS_OK;
}

static hs_status find_lone_classes(struct builder *builder)
{
    const struct hs_graph *graph = builder->graph;
    struct hs_pool *scratch = builder->call.scratch;
    struct hs_map first_by_name = {0};
    uint32_t end = hs_object_count(graph);
    for (uint32_t object = 0; (object = hs_bits_next(&builder->in_dump, object, end)) < end; object++) {
        if (!is_class_object(builder, object))
            continue;
        hs_string name = hs_class_display_name(hs_class_of(graph, object));
        uint32_t namesake = hs_map_get(&first_by_name, name);
        if (namesake == HS_NONE) {
            hs_bits_set(&builder->lone_classes, object);
            HS_TRY(hs_map_put(scratch, &first_by_name, name, object));
        } else {
            hs_bits_clear(&builder->lone_classes, namesake);
        }
    }
    for (uint32_t object = 0; (object = hs_bits_next(&builder->lone_classes, object, end)) < end; object++) {
        HS_TRY(move_static_values(builder, object));
        for (uint32_t above = dominator_of(builder, object);
             above != HS_NONE && !hs_bits_has(&builder->above_classes, above);
             above = dominator_of(builder, above))
            hs_bits_set(&builder->above_classes, above);
    }
    return HS_OK;
}

static hs_status find_locals(struct builder *builder, struct hs_bits *locals)
{
    const struct hs_graph *graph = builder->graph;
    bool is_local[HS_COUNT(graph->labels)];
    for (size_t label = 0; label < HS_COUNT(is_local); label++) {
        struct hs_bytes name = hs_string_bytes(builder->call.store, graph->labels[label]);
        hs_take_literal(&name, "ROOT_");
        is_local[label] = hs_equal(name, hs_text("JAVA_FRAME")) || hs_equal(name, hs_text("JNI_LOCAL"));
    }
    for (uint32_t object = 0; object < hs_object_count(graph); object++)
        if (is_local[graph->object_labels.at[object].root_type] && !hs_bits_has(&builder->moved, object))
            HS_TRY(hs_bits_add(builder->call.scratch, locals, object));
    return HS_OK;
}

/* References from what a local alone holds do not count: they die with it. */
static hs_status move_locals(struct builder *builder)
{
    const struct hs_graph *graph = builder->graph;
    const struct hs_dominator_tree *tree = &builder->retained->tree;
    struct hs_bits locals = {0};
    HS_TRY(find_locals(builder, &locals));
    for (uint32_t reference = 0; reference < graph->targets.count; reference++) {
        HS_TRY(hs_check_cancelled_at(builder->call.scratch->env, reference));
        uint32_t local = graph->targets.at[reference];
        if (!hs_bits_has(&locals, local) || hs_bits_has(&builder->paths->softness->ignored, reference))
            continue;
        uint32_t holder = hs_owner_of(graph, reference);
        if (!hs_bits_has(&builder->in_dump, holder) ||
            tree->places[holder] - tree->places[local] < builder->retained->counts[tree->places[local]])
            continue;
        if (!hs_bits_has(&builder->moved, local)) {
            HS_TRY(move(builder, local, reference));
        } else if (hs_owner_of(graph, hs_map_get(&builder->moved_by, local)) != holder) {
            hs_bits_clear(&builder->moved, local);
            hs_bits_clear(&locals, local);
        }
    }
    return HS_OK;
}

/* As hs_owner_of would say, but from what lies at the object, which has just been read. */
static bool owns(const struct hs_graph *graph, uint32_t object, uint32_t reference)
{
    const uint32_t first = graph->first_references.at[object];
    return first <= reference &&
           hs_marks_below(&graph->set_starts, first + 1) == hs_marks_below(&graph->set_starts, reference + 1);
}

static struct step step_to(const struct builder *builder, uint32_t place)
{
    const struct hs_graph *graph = builder->graph;
    const struct hs_dominator_tree *tree = &builder->retained->tree;
    uint32_t object = tree->nodes[place];
    struct step at_top = {place, HS_NONE};
    if (hs_bits_has(&builder->lone_classes, object) ||
        hs_bits_has(&builder->modules, hs_class_at(builder->retained, place)))
        return at_top;
    bool is_moved = hs_bits_has(&builder->moved, object);
    if (!is_moved && tree->dominators[place] == HS_NONE)
        return at_top;
    if (is_moved) {
        const uint32_t reference = hs_map_get(&builder->moved_by, object);
        const uint32_t referrer = hs_owner_of(graph, reference);
        return (struct step){place, tree->places[referrer],
                             hs_declared_field_name(graph, referrer, reference)};
    }
    const uint32_t reference = hs_last_reference(builder->paths, object);
    const uint32_t dominator = tree->nodes[tree->dominators[place]];
    if (owns(graph, dominator, reference))
        return (struct step){place, tree->dominators[place],
                             hs_declared_field_name(graph, dominator, reference)};
    /* What several classes share is not their loader's, nor is it the global object's. */
    return hs_bits_has(&builder->above_classes, dominator) ||
                   (graph->snapshots.rows.count && hs_has_trait(graph, dominator, HS_CLASS_JS_GLOBAL))
               ? at_top
               : (struct step){place, tree->dominators[place]};
}

/* The node that stands for `added` if that would only repeat the way to it. */
static uint32_t find_repeat(const struct hs_step *nodes, const struct hs_step *added)
{
    if (added->depth > DEEPEST)
        return added->parent;
    uint32_t nearest = HS_NONE;
    unsigned repeats = 0;
    for (uint32_t above = added->parent; above != HS_NONE; above = nodes[above].parent) {
        if (nodes[above].class_name == added->class_name && nodes[above].field_name == added->field_name &&
            !repeats++)
            nearest = above;
    }
    return repeats >= MOST_REPEATS ? nearest : HS_NONE;
}

static uint64_t name_bit(const struct hs_step *step)
{
    return (uint64_t)1 << (hs_pair(step->field_name, step->class_name) * 0x9e3779b97f4a7c15U >> 58);
}

/* Moves *node down to its child with these names. A list or tree of one class is one node, and if the class
 * is generic, a list by one field. */
static hs_status descend(struct builder *builder, hs_string field_name, uint32_t class, uint32_t *node)
{
    const hs_string class_name = class == HS_NONE ? 0 : builder->retained->names->names[class];
    struct hs_holder_tree *built = builder->built;
    const struct hs_step *parent = *node == HS_NONE ? NULL : &built->steps.at[*node];
    if (parent && parent->class_name == class_name &&
        (parent->field_name == field_name || class == HS_NONE ||
         !(builder->graph->classes.at[class].traits & HS_CLASS_GENERIC)))
        return HS_OK;
    const struct hs_step added = {*node, field_name, class_name, parent ? parent->depth + 1 : 0};
    *node = hs_find_step(&built->steps, &builder->lookup, added);
    const uint64_t names_above = parent ? builder->names_above.at[added.parent] : 0;
    if (*node == HS_NONE && (added.depth > DEEPEST || names_above & name_bit(&added)))
        *node = find_repeat(built->steps.at, &added);
    if (*node != HS_NONE)
        return HS_OK;
    *node = built->steps.count;
    HS_TRY(HS_PUSH(builder->call.scratch, &builder->names_above, names_above | name_bit(&added)));
    HS_TRY(HS_PUSH(builder->call.kept, &built->sums, (struct hs_holder_sums){.example = HS_NONE}));
    return hs_add_step(builder->call.kept, builder->call.scratch, &built->steps, &builder->lookup, added);
}

/* Until the tree is whole, the sums are a node's own and its example is a place. */
static void count_object(const struct builder *builder, struct hs_holder_sums *sums, uint32_t place)
{
    const struct hs_retained *retained = builder->retained;
    uint32_t object = retained->tree.nodes[place];
    sums->cumulative_count += hs_class_at(retained, place) != HS_NONE;
    hs_accumulate(&sums->cumulative_size, hs_size_between(retained, place, place + 1));
    hs_accumulate(&sums->cumulative_size, hs_sparse_get(&builder->graph->native_sizes, object));
    if (sums->example == HS_NONE || hs_total_size(hs_retained_at(retained, place)) >
                                        hs_total_size(hs_retained_at(retained, sums->example)))
        sums->example = place;
}

/* Adds an object after its holders. Locals that hold each other hang from the top. */
static hs_status add_object(struct builder *builder, uint32_t place)
{
    uint32_t *nodes = builder->nodes_by_place;
    for (; place != HS_NONE && nodes[place] == UNKNOWN; place = HS_LAST(&builder->waiting).holder) {
        nodes[place] = WAITING;
        HS_TRY(HS_PUSH(builder->call.scratch, &builder->waiting, step_to(builder, place)));
    }
    uint32_t node = place == HS_NONE || nodes[place] == WAITING ? HS_NONE : nodes[place] - 1;
    while (builder->waiting.count) {
        struct step step = builder->waiting.at[--builder->waiting.count];
        const struct hs_stable_names *names = builder->retained->names;
        const uint32_t *objects = builder->retained->tree.nodes;
        if (step.field_name)
            step.field_name =
                hs_stable_field_name(builder->graph, names, objects[step.holder], step.field_name);
        const uint32_t class = hs_class_at(builder->retained, step.place);
        HS_TRY(descend(builder, node == HS_NONE ? 0 : step.field_name, class, &node));
        count_object(builder, &builder->built->sums.at[node], step.place);
        nodes[step.place] = node + 1;
    }
    return HS_OK;
}

static hs_status start(struct builder *builder)
{
    const struct hs_graph *graph = builder->graph;
    HS_TRY(hs_derive(builder->call.store, &hs_strong_paths_kind, &builder->paths));
    HS_TRY(hs_derive(builder->call.store, &hs_strong_retained_kind, &builder->retained));
    HS_ALLOC_OR_RETURN(builder->call.scratch, builder->nodes_by_place, builder->retained->tree.count);
    struct hs_bits *sets[] = {&builder->in_dump, &builder->lone_classes, &builder->above_classes,
                              &builder->moved};
    for (size_t i = 0; i < HS_COUNT(sets); i++)
        HS_TRY(hs_bits_cover(builder->call.scratch, sets[i], hs_object_count(graph)));
    for (uint32_t row = 0; row < graph->classes.count; row++)
        if (hs_starts_with(hs_string_bytes(builder->call.store, graph->classes.at[row].name),
                           "java.lang.Class<"))
            HS_TRY(hs_bits_add(builder->call.scratch, &builder->classes_of_classes, row));
    for (uint32_t row = 0; row < graph->classes.count; row++)
        if (graph->classes.at[row].traits & HS_CLASS_MODULE)
            HS_TRY(hs_bits_add(builder->call.scratch, &builder->modules, row));
    for (uint32_t run = 0; run < graph->runs.count; run++) {
        if (!hs_is_run_of(&graph->runs.at[run], &graph->dumps.at[builder->call.dump]))
            continue;
        struct hs_range objects = hs_run_objects(graph, run);
        for (uint32_t object = objects.begin; object < objects.end; object++)
            if (builder->retained->tree.places[object] != HS_NONE)
                hs_bits_set(&builder->in_dump, object);
    }
    return HS_OK;
}

/* What an object's step depends on lies at its id, which is anywhere. */
static HS_ALWAYS_INLINE void prefetch(const struct builder *builder, uint32_t place)
{
    enum { NEAR = 12, FAR = 32 };
    const struct hs_dominator_tree *tree = &builder->retained->tree;
    if (tree->count - place <= FAR)
        return;
    __builtin_prefetch(&builder->paths->arrivals[tree->nodes[place + FAR]]);
    __builtin_prefetch(&builder->graph->object_classes.at[tree->nodes[place + FAR]]);
    __builtin_prefetch(&builder->graph->first_references.at[tree->nodes[place + FAR]]);
    const uint32_t first = builder->graph->first_references.at[tree->nodes[place + NEAR]];
    if (first == HS_NONE)
        return;
    const struct hs_marks *marks[] = {&builder->graph->set_starts, &builder->graph->after_gap};
    for (size_t i = 0; i < HS_COUNT(marks) && first / 64 < marks[i]->before.count; i++) {
        __builtin_prefetch(&marks[i]->bits.words.at[first / 64]);
        __builtin_prefetch(&marks[i]->before.at[first / 64]);
    }
}

static hs_status build_tree(struct hs_derivation call, void *result)
{
    struct hs_holder_tree *built = result;
    struct builder builder = {.call = call, .graph = &call.store->graph, .built = built};
    HS_TRY(start(&builder));
    HS_TRY(find_lone_classes(&builder));
    HS_TRY(move_locals(&builder));
    const struct hs_dominator_tree *tree = &builder.retained->tree;
    for (uint32_t top = 0, end; top < tree->count; top = end) {
        end = hs_end_of_place(builder.retained, top);
        for (uint32_t place = top; place < end && hs_bits_has(&builder.in_dump, tree->nodes[top]); place++) {
            HS_TRY(hs_check_cancelled_at(call.scratch->env, place));
            prefetch(&builder, place);
            HS_TRY(add_object(&builder, place));
        }
    }
    for (uint32_t row = built->steps.count; row-- > 0;) {
        struct hs_holder_sums *sums = &built->sums.at[row];
        sums->example = tree->nodes[sums->example];
        if (built->steps.at[row].parent == HS_NONE)
            continue;
        built->sums.at[built->steps.at[row].parent].cumulative_count += sums->cumulative_count;
        hs_accumulate(&built->sums.at[built->steps.at[row].parent].cumulative_size, sums->cumulative_size);
    }
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct hs_holder_tree *built = result;
    HS_IMAGE_ARRAY(image, built->steps);
    HS_IMAGE_ARRAY(image, built->sums);
}

const struct hs_derived_kind hs_holder_tree_kind = {sizeof(struct hs_holder_tree), build_tree, "holder_tree",
                                                    HS_SHARED, list_arrays};
