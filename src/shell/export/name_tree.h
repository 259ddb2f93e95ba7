/* Stacks, or paths from a root, as a tree of names. Siblings of one name are one node. Running out of memory
 * ends the program. */
#ifndef SHELL_EXPORT_NAME_TREE_H
#define SHELL_EXPORT_NAME_TREE_H

#include "base/map.h"
#include "base/string_set.h"
#include "shell/export/dumps.h"

struct name_node {
    uint32_t parent; /* An earlier node, or HS_NONE. */
    uint32_t depth;
    hs_string name;
    double count, size; /* Its own. Collapsed stacks may have fractions. */
};

/* It must not move once it is open. */
struct name_tree {
    HS_ARRAY(struct name_node) nodes;
    struct hs_strings names;
    struct hs_map children; /* By parent and name. */
    struct hs_env env;
    struct hs_pool pool;
};

void name_tree_open(struct name_tree *tree);
void name_tree_close(struct name_tree *tree);

/* Finds or adds a node. */
uint32_t name_tree_child(struct name_tree *tree, uint32_t parent, const char *name);

/* Adds a dump under `root`, which may be HS_NONE. A heap profile gives what is unreleased or, if `is_total`,
 * all that was allocated. Samples have the same count and size. Returns false after reporting a failure. */
bool name_tree_add(struct name_tree *tree, uint32_t root, heapsql *handle, enum dump_kind kind,
                   const struct dump *dump, bool is_total);

#endif
