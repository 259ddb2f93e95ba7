#include "analysis/graph/step_tree.h"

#include <stdlib.h>

static size_t first_slot(const struct hs_step_lookup *lookup, struct hs_step step)
{
    uint64_t hash = (hs_pair(step.class_name, step.field_name) ^ lookup->seed) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32 ^ hs_pair(step.is_soft, step.parent)) * 0xd6e8feb86659fd93U;
    return (hash >> 32 | hash << 32) & lookup->mask;
}

uint32_t hs_find_step(const hs_steps *steps, const struct hs_step_lookup *lookup, struct hs_step step)
{
    if (!lookup->slots)
        return HS_NONE;
    for (size_t slot = first_slot(lookup, step); lookup->slots[slot]; slot = (slot + 1) & lookup->mask) {
        const struct hs_step *known = &steps->at[lookup->slots[slot] - 1];
        if (known->parent == step.parent && known->class_name == step.class_name &&
            known->field_name == step.field_name && known->is_soft == step.is_soft)
            return lookup->slots[slot] - 1;
    }
    return HS_NONE;
}

static void insert(const hs_steps *steps, struct hs_step_lookup *lookup, uint32_t step)
{
    size_t slot = first_slot(lookup, steps->at[step]);
    while (lookup->slots[slot])
        slot = (slot + 1) & lookup->mask;
    lookup->slots[slot] = step + 1;
}

static hs_status grow(struct hs_pool *scratch, const hs_steps *steps, struct hs_step_lookup *lookup)
{
    enum { FEWEST_SLOTS = 64, LOOK_AHEAD = 16 };
    struct hs_step_lookup grown = {.mask = HS_MAX(2 * lookup->mask + 1, FEWEST_SLOTS - 1),
                                   .seed = scratch->env->hash_seed};
    HS_ALLOC_OR_RETURN(scratch, grown.slots, grown.mask + 1);
    hs_free(scratch, lookup->slots);
    *lookup = grown;
    for (uint32_t step = 0; step < steps->count; step++) {
        __builtin_prefetch(
            &grown.slots[first_slot(&grown, steps->at[HS_MIN(step + LOOK_AHEAD, steps->count - 1)])]);
        insert(steps, lookup, step);
    }
    return HS_OK;
}

hs_status hs_add_step(struct hs_pool *kept, struct hs_pool *scratch, hs_steps *steps,
                      struct hs_step_lookup *lookup, struct hs_step step)
{
    if (steps->count >= lookup->mask / 2)
        HS_TRY(grow(scratch, steps, lookup));
    HS_TRY(HS_PUSH(kept, steps, step));
    insert(steps, lookup, steps->count - 1);
    return HS_OK;
}

/* SQLite's text ends with a NUL. */
static hs_status read_hashes(struct hs_pool *pool, const struct hs_argument *list, struct hs_map *hashes)
{
    if (list->type != HS_ARGUMENT_TEXT)
        return list->integer.present ? hs_map_put(pool, hashes, (uint64_t)list->integer.value, 0) : HS_OK;
    for (const char *at = (const char *)list->text.data; *at; at += *at == ',') {
        char *end;
        const int64_t hash = strtoll(at, &end, 10);
        if (end == at)
            return hs_fail(pool->env, HS_SQL, "hashes are integers joined by commas");
        HS_TRY(hs_map_put(pool, hashes, (uint64_t)hash, 0));
        at = end;
    }
    return HS_OK;
}

hs_status hs_choose_steps(struct hs_pool *scratch, const struct hs_step_choice *choice,
                          hs_chosen_steps *chosen)
{
    const bool takes_any_hash = choice->hashes->type == HS_ARGUMENT_NULL;
    struct hs_map hashes = {0};
    struct hs_marks marks = {0};
    HS_TRY(read_hashes(scratch, choice->hashes, &hashes));
    for (uint32_t step = 0; step < choice->steps->count; step++) {
        HS_TRY(hs_check_cancelled_at(scratch->env, step));
        const uint32_t parent = choice->steps->at[step].parent;
        if ((parent != HS_NONE && !hs_bits_has(&marks.bits, parent)) ||
            !choice->is_wanted(choice->context, step))
            continue;
        const uint64_t above =
            parent == HS_NONE ? HS_FNV_START : chosen->at[hs_marks_below(&marks, parent)].hash;
        const uint64_t hash = choice->hash(choice->context, above, step);
        if (!takes_any_hash && hs_map_get(&hashes, hash) == HS_NONE)
            continue;
        HS_TRY(hs_marks_add(scratch, &marks, step));
        HS_TRY(HS_PUSH(scratch, chosen, (struct hs_chosen_step){hash, step}));
    }
    return HS_OK;
}
