#include "analysis/path_shapes.h"

enum { LONGEST_REPEAT = 4 };

static hs_status compute(struct hs_derivation derivation, void *result)
{
    HS_ALLOC_OR_RETURN(derivation.kept, ((struct hs_path_shapes *)result)->of_object,
                       hs_object_count(&derivation.store->graph));
    return HS_OK;
}

const struct hs_derived_kind hs_path_shapes_kind = {sizeof(struct hs_path_shapes), compute};

static bool same_step(const struct hs_shape *a, const struct hs_shape *b)
{
    return a->class_name == b->class_name && a->field_name == b->field_name;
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

/* The JVM names a lambda's class after its address, which differs from run to run. */
static uint64_t hash_name(const struct hs_store *store, uint64_t hash, hs_string name)
{
    return hs_fnv(hs_fnv(hash, hs_before(hs_string_bytes(store, name), "$$Lambda")), hs_bytes_at("", 1));
}

/* `step` has its parent and names set. */
static hs_status extend(struct hs_store *store, struct hs_path_shapes *all, struct hs_shape step,
                        uint32_t *shape)
{
    uint32_t *known;
    HS_TRY(hs_dict_slot(
        &store->derived_pool, &all->steps,
        HS_KEY(hs_pair(step.parent, step.root_type), hs_pair(step.class_name, step.field_name)), &known));
    if (*known == HS_NONE) {
        step.depth = 0;
        step.head = all->shapes.count;
        if (step.parent == HS_NONE) {
            step.fingerprint = hash_name(store, HS_FNV_START, step.root_type);
        } else {
            const struct hs_shape *parent = &all->shapes.at[step.parent];
            step.depth = parent->depth + 1;
            step.head = step.depth > HS_SHAPE_ENDS ? parent->head : step.head;
            step.fingerprint = hash_name(store, parent->fingerprint, step.field_name);
        }
        step.fingerprint = hash_name(store, step.fingerprint, step.class_name);
        uint32_t folded = fold_repeat(all->shapes.at, &step);
        if (folded == HS_NONE)
            HS_TRY(HS_PUSH(&store->derived_pool, &all->shapes, step));
        *known = folded == HS_NONE ? all->shapes.count - 1 : folded;
    }
    *shape = *known;
    return HS_OK;
}

/* Moves *shape from that of `holder` on to that of `object`. */
static hs_status step_to(struct hs_store *store, struct hs_path_shapes *all, uint32_t holder, uint32_t object,
                         uint32_t *shape)
{
    const struct hs_graph *graph = &store->graph;
    struct hs_shape step = {.parent = *shape,
                            .class_name = hs_class_display_name(hs_class_of(graph, object))};
    if (holder == HS_NONE) {
        step.root_type = graph->labels[graph->object_labels.at[object].root_type];
    } else if (step.class_name == all->shapes.at[*shape].class_name) {
        return HS_OK;
    } else {
        step.root_type = all->shapes.at[*shape].root_type;
        step.field_name = hs_declared_field_name(graph, holder, graph->path_references[object]);
    }
    return extend(store, all, step, shape);
}

hs_status hs_shape_of(struct hs_store *store, struct hs_path_shapes *all, uint32_t object, uint32_t *shape)
{
    hs_u32_array *waiting = &all->waiting;
    uint32_t holder = object;
    for (waiting->count = 0; holder != HS_NONE && !all->of_object[holder];
         holder = hs_holder_on_path(&store->graph, holder))
        HS_TRY(HS_PUSH(&store->derived_pool, waiting, holder));
    *shape = holder == HS_NONE ? HS_NONE : all->of_object[holder] - 1;
    for (; waiting->count; holder = waiting->at[--waiting->count]) {
        HS_TRY(hs_check_cancelled(store->pool.env));
        HS_TRY(step_to(store, all, holder, HS_LAST(waiting), shape));
        all->of_object[HS_LAST(waiting)] = *shape + 1;
    }
    return HS_OK;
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
