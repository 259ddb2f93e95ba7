#include "analysis/graph/step_tree.h"

#include <stdlib.h>

enum { LONGEST_LIST = 6 };

/* In place of a last child. */
static const uint32_t HASHED = HS_NONE - 1;

static size_t first_slot(const struct hs_step_lookup *lookup, struct hs_step step)
{
    uint64_t hash = (hs_pair(step.class_name, step.field_name) ^ lookup->seed) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32 ^ hs_pair(step.is_soft, step.parent)) * 0xd6e8feb86659fd93U;
    return (hash >> 32 | hash << 32) & lookup->mask;
}

static inline bool is_same(const struct hs_step *known, struct hs_step step)
{
    return known->class_name == step.class_name && known->field_name == step.field_name &&
           known->parent == step.parent && known->is_soft == step.is_soft;
}

static uint32_t last_child_of(const struct hs_step_lookup *lookup, uint32_t parent)
{
    return parent == HS_NONE ? HASHED : lookup->links.at[parent].last_child;
}

uint32_t hs_find_step(const hs_steps *steps, const struct hs_step_lookup *lookup, struct hs_step step)
{
    uint32_t child = last_child_of(lookup, step.parent);
    if (child != HASHED) {
        while (child != HS_NONE && !is_same(&steps->at[child], step))
            child = lookup->links.at[child].earlier_sibling;
        return child;
    }
    for (size_t slot = first_slot(lookup, step); lookup->slots && lookup->slots[slot];
         slot = (slot + 1) & lookup->mask)
        if (is_same(&steps->at[lookup->slots[slot] - 1], step))
            return lookup->slots[slot] - 1;
    return HS_NONE;
}

static void put_in_slot(const hs_steps *steps, struct hs_step_lookup *lookup, uint32_t step)
{
    size_t slot = first_slot(lookup, steps->at[step]);
    while (lookup->slots[slot])
        slot = (slot + 1) & lookup->mask;
    lookup->slots[slot] = step + 1;
}

static hs_status hash_step(struct hs_pool *scratch, const hs_steps *steps, struct hs_step_lookup *lookup,
                           uint32_t step)
{
    enum { FEWEST_SLOTS = 64 };
    if (!lookup->slots || lookup->hashed_count >= lookup->mask / 2) {
        struct hs_step_lookup grown = *lookup;
        grown.mask = HS_MAX(2 * lookup->mask + 1, FEWEST_SLOTS - 1);
        grown.seed = scratch->env->hash_seed;
        HS_ALLOC_OR_RETURN(scratch, grown.slots, grown.mask + 1);
        for (size_t slot = 0; lookup->slots && slot <= lookup->mask; slot++)
            if (lookup->slots[slot])
                put_in_slot(steps, &grown, lookup->slots[slot] - 1);
        hs_free(scratch, lookup->slots);
        *lookup = grown;
    }
    put_in_slot(steps, lookup, step);
    lookup->hashed_count++;
    return HS_OK;
}

/* A session goes on after a failure, and by then a step that is in the tree must be found. */
hs_status hs_add_step(struct hs_pool *kept, struct hs_pool *scratch, hs_steps *steps,
                      struct hs_step_lookup *lookup, struct hs_step step)
{
    const uint32_t added = steps->count;
    const uint32_t earlier = last_child_of(lookup, step.parent);
    HS_TRY(HS_RESERVE(scratch, &lookup->links, 1));
    HS_TRY(HS_PUSH(kept, steps, step));
    struct hs_step_links *links = lookup->links.at;
    links[lookup->links.count++] = (struct hs_step_links){HS_NONE, earlier};
    if (earlier == HASHED) {
        const hs_status status = hash_step(scratch, steps, lookup, added);
        lookup->links.count = steps->count = status == HS_OK ? steps->count : added;
        return status;
    }
    links[step.parent].last_child = added;
    unsigned length = 0;
    for (uint32_t child = added; child != HS_NONE; child = links[child].earlier_sibling)
        length++;
    if (length <= LONGEST_LIST)
        return HS_OK;
    for (uint32_t child = added; child != HS_NONE; child = links[child].earlier_sibling)
        HS_TRY(hash_step(scratch, steps, lookup, child));
    links[step.parent].last_child = HASHED;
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
