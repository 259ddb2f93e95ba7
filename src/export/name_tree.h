/* Stacks, or paths from a root, as a tree of names. Siblings of one name are one node. */
#ifndef HS_EXPORT_NAME_TREE_H
#define HS_EXPORT_NAME_TREE_H

#include "base/map.h"
#include "base/string_set.h"
#include "export/dumps.h"

struct hs_name_node {
    uint32_t parent; /* An earlier node, or HS_NONE. */
    uint32_t depth;
    hs_string name;
    double count, size; /* Its own. Collapsed stacks may have fractions. */
};

/* With only its pool set, it is empty. */
struct hs_name_tree {
    struct hs_pool *pool;
    HS_ARRAY(struct hs_name_node) nodes;
    struct hs_strings names;
    struct hs_map children; /* By parent and name. */
};

/* Moves *node, which may be HS_NONE, to its child of this name, and adds that if it is new. */
hs_status hs_name_tree_descend(struct hs_name_tree *tree, uint32_t *node, struct hs_bytes name);

/* Adds one of the chosen dumps under `root`, which may be HS_NONE. A heap profile gives what is unreleased
 * or, with the option `total`, all that was allocated. Samples have the same count and size. */
hs_status hs_name_tree_add(struct hs_name_tree *tree, uint32_t root, struct hs_export *export,
                           const struct hs_dump_choice *choice, const struct hs_chosen_dump *dump);

#endif
