/* A tree whose nodes are known by their parent, field and class: what root paths and holders are merged into.
 * A heap with little order has a node for nearly every object, so a node is small, and its hash is worked out
 * only when it is shown. */
#ifndef HS_ANALYSIS_GRAPH_STEP_TREE_H
#define HS_ANALYSIS_GRAPH_STEP_TREE_H

#include "analysis/table_function.h"

struct hs_step {
    uint32_t parent;
    hs_string field_name, class_name;
    uint32_t depth : 31, is_soft : 1;
};

typedef HS_ARRAY(struct hs_step) hs_steps; /* Parents first. */

struct hs_step_links {
    uint32_t last_child, earlier_sibling;
};

/* Most steps have a few children, which lie near them and form a list. Only roots, and the children of a step
 * that has many, are hashed. A zeroed one is empty. */
struct hs_step_lookup {
    HS_ARRAY(struct hs_step_links) links; /* By step. */
    uint32_t *slots;                      /* One more than a step. */
    size_t mask, hashed_count;
    uint64_t seed;
};

/* HS_NONE if there is no step with that parent, those names and that softness. */
uint32_t hs_find_step(const hs_steps *steps, const struct hs_step_lookup *lookup, struct hs_step step);

/* Appends a step that is not there. The look-up is from `scratch`. */
hs_status hs_add_step(struct hs_pool *kept, struct hs_pool *scratch, hs_steps *steps,
                      struct hs_step_lookup *lookup, struct hs_step step);

/* Hashes a name with its end, so that two in a row cannot be taken for two others. */
static inline uint64_t hs_hash_name(uint64_t hash, struct hs_bytes name)
{
    return hs_fnv(hs_fnv(hash, name), hs_bytes_at("", 1));
}

struct hs_chosen_step {
    uint64_t hash;
    uint32_t step;
};

typedef HS_ARRAY(struct hs_chosen_step) hs_chosen_steps;

struct hs_step_choice {
    const hs_steps *steps;
    const void *context;
    bool (*is_wanted)(const void *context, uint32_t step);
    /* `above` is the parent's, or HS_FNV_START. */
    uint64_t (*hash)(const void *context, uint64_t above, uint32_t step);
    const struct hs_argument *hashes; /* Unless it is NULL in SQL: only these, joined by commas. */
};

/* The wanted steps whose ancestors are all chosen too, in order. */
hs_status hs_choose_steps(struct hs_pool *scratch, const struct hs_step_choice *choice,
                          hs_chosen_steps *chosen);

#endif
