#include "analysis/graph/shape_names.h"

#include <inttypes.h>

#include "analysis/graph/origins.h"

static uint64_t hash_name(const struct hs_store *store, const struct hs_path_shapes *all, uint64_t hash,
                          hs_string name)
{
    struct hs_bytes text = hs_string_bytes(store, name);
    return hs_hash_name(hash, all->names ? text : hs_before(text, "$$Lambda"));
}

uint64_t hs_fingerprint_shape(const struct hs_store *store, const struct hs_path_shapes *all, uint64_t above,
                              uint32_t shape)
{
    const struct hs_step *step = &all->tree.steps.at[shape];
    uint64_t hash = hash_name(store, all, above, step->field_name);
    /* The plain shape with these names has strongly held objects too, and so needs another fingerprint. */
    if (step->is_soft && step->parent != HS_NONE && !all->tree.steps.at[step->parent].is_soft)
        hash = hs_fnv(hash, hs_text("soft"));
    return hash_name(store, all, hash, step->class_name);
}

static bool is_static(const struct hs_store *store, const struct hs_step *steps, uint32_t shape)
{
    return hs_starts_with(hs_string_bytes(store, steps[steps[shape].parent].class_name), "java.lang.Class<");
}

/* Whether the field says more of who holds the rest than the fields of collections below it do. One that is
 * inherited from the runtime does, if its object is a loader or the program's. */
static bool is_landmark(const struct hs_store *store, const struct hs_step *steps, uint32_t shape)
{
    return is_static(store, steps, shape) ||
           hs_starts_with(hs_string_bytes(store, steps[shape].field_name), "java.lang.ClassLoader.") ||
           !hs_is_plumbing_name(hs_string_bytes(store, steps[steps[shape].parent].class_name));
}

/* Moves from the facts of its parent on to those of a shape that is no root. Fields that the compiler or the
 * dump made up are not in the source. */
static void add_step(const struct hs_store *store, const struct hs_step *steps, uint32_t shape,
                     struct hs_shape_facts *facts)
{
    struct hs_bytes name = hs_string_bytes(store, steps[shape].field_name);
    struct hs_bytes member = hs_after_last(name, '.');
    facts->head = steps[shape].depth > HS_SHAPE_ENDS ? facts->head : shape;
    if (member.size == name.size || hs_starts_with(member, "this$") || hs_starts_with(member, "<") ||
        hs_contains(name, "$$Lambda"))
        return;
    if (!hs_is_plumbing_name(name))
        facts->own_field = shape;
    if (facts->any_field == HS_NONE || is_landmark(store, steps, shape) ||
        !is_landmark(store, steps, facts->any_field))
        facts->any_field = shape;
}

hs_status hs_facts_of_shape(const struct hs_store *store, struct hs_path_shapes *all, uint32_t shape,
                            struct hs_shape_facts *facts)
{
    const struct hs_step *steps = all->tree.steps.at;
    hs_u32_array *waiting = &all->waiting;
    uint32_t known = HS_NONE;
    for (waiting->count = 0; shape != HS_NONE && (known = hs_map_get(&all->fact_places, shape)) == HS_NONE;
         shape = steps[shape].parent)
        HS_TRY(HS_PUSH(all->scratch, waiting, shape));
    *facts = known == HS_NONE ? (struct hs_shape_facts){HS_FNV_START, steps[HS_LAST(waiting)].field_name,
                                                        HS_LAST(waiting), HS_NONE, HS_NONE}
                              : all->facts.at[known];
    while (waiting->count) {
        shape = waiting->at[--waiting->count];
        facts->fingerprint = hs_fingerprint_shape(store, all, facts->fingerprint, shape);
        if (steps[shape].parent != HS_NONE)
            add_step(store, steps, shape, facts);
        HS_TRY(HS_PUSH(all->scratch, &all->facts, *facts));
        HS_TRY(hs_map_put(all->scratch, &all->fact_places, shape, all->facts.count - 1));
    }
    return HS_OK;
}

hs_status hs_name_field(struct hs_derivation call, const struct hs_path_shapes *all, uint32_t shape,
                        hs_string *name)
{
    *name = shape == HS_NONE ? 0 : hs_field_of_shape(all, shape);
    if (!*name || !is_static(call.store, all->tree.steps.at, shape))
        return HS_OK;
    struct hs_buffer text = hs_buffer_new(call.scratch);
    hs_buffer_add_text(&text, "static ");
    hs_buffer_add(&text, hs_string_bytes(call.store, *name));
    return hs_intern_buffer(call.store, &text, name);
}

/* Writes the last `count` steps of a shape, each as `.field -> class`. */
static void write_steps(const struct hs_store *store, const struct hs_path_shapes *all, uint32_t shape,
                        uint32_t count, struct hs_buffer *text)
{
    uint32_t shapes[HS_SHAPE_ENDS + 1];
    for (uint32_t i = count; i-- > 0; shape = all->tree.steps.at[shape].parent)
        shapes[i] = shape;
    for (uint32_t i = 0; i < count; i++) {
        const struct hs_step *step = &all->tree.steps.at[shapes[i]];
        if (hs_field_of_shape(all, shapes[i])) {
            hs_buffer_add_text(text, ".");
            hs_buffer_add(text, hs_after_last(hs_string_bytes(store, step->field_name), '.'));
        }
        hs_buffer_add_text(text, step->depth ? " -> " : "");
        hs_buffer_add(text, step->class_name ? hs_string_bytes(store, step->class_name) : hs_text("?"));
    }
}

hs_status hs_describe_shape(struct hs_store *store, struct hs_path_shapes *all, uint32_t shape,
                            struct hs_buffer *scratch, struct hs_shape_texts *texts)
{
    struct hs_shape_facts facts;
    HS_TRY(hs_facts_of_shape(store, all, shape, &facts));
    texts->root_type = facts.root_type;
    hs_buffer_format(hs_buffer_reset(scratch), "%016" PRIx64, facts.fingerprint);
    HS_TRY(hs_intern_buffer(store, scratch, &texts->fingerprint));
    const uint32_t head_depth = all->tree.steps.at[facts.head].depth;
    const uint32_t rest = all->tree.steps.at[shape].depth - head_depth;
    write_steps(store, all, facts.head, head_depth + 1, hs_buffer_reset(scratch));
    if (rest > HS_SHAPE_ENDS)
        hs_buffer_format(scratch, " -> (%u more)", rest - HS_SHAPE_ENDS);
    write_steps(store, all, shape, HS_MIN(rest, HS_SHAPE_ENDS), scratch);
    return hs_intern_buffer(store, scratch, &texts->path);
}
