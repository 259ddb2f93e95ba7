/* The shape of a root path: its kind of root and its classes and fields, without what depends on how much
 * a collection holds. Array indexes are no part of it, a step between two nodes of one list or tree is
 * dropped, and a short run of steps that repeats at once counts one time. An object that holds a doubly
 * linked list in several ways, such as by both ends, holds it by one field. In JavaScript a shape starts anew
 * at a module's variables. Shapes form a tree, like the paths. */
#ifndef HS_ANALYSIS_GRAPH_PATH_SHAPES_H
#define HS_ANALYSIS_GRAPH_PATH_SHAPES_H

#include "analysis/graph/linked_nodes.h"
#include "analysis/graph/shortest_paths.h"
#include "analysis/graph/stable_names.h"
#include "analysis/graph/step_tree.h"

/* A shape is a step. At a root, `field_name` is the kind of root. */
struct hs_shape_tree {
    hs_steps steps;
    struct hs_ints of_object; /* One more than the shape; 0 until it is known. */
};

/* A session's shapes. Either they are a part of the trace and every reachable object has one, or they are
 * worked out as objects are asked about. So the numbers of shapes mean nothing outside one such struct. */
struct hs_path_shapes {
    struct hs_shape_tree tree;
    const struct hs_root_paths *paths;
    const struct hs_stable_names *names; /* NULL for plain shapes. */
    struct hs_bits
        overtaken; /* Strongly held objects of known shape whose path is soft. Only a plain one can be. */

    struct hs_pool *kept, *scratch;
    hs_u32_array waiting;
    HS_ARRAY(struct hs_shape_facts) facts; /* For shape_names.h. */
    struct hs_map fact_places;

    /* For working them out. */
    const struct hs_linked_nodes *linked;
    struct hs_step_lookup lookup;
    struct hs_recent_step *recent;
    struct hs_bits branch_names; /* By string: the fields `left` and `right`. */
    struct hs_map
        handles; /* An owner and a linked structure to the reference that stands for all between them. */
    struct hs_bits has_handles; /* The owners that are in that map. */
};

/* The first is for a few objects, and the second for most: it has all. The third is of plain paths, with
 * names as dumped, and drops steps only within one class. Suppression files hold its fingerprints too, so
 * they must never change. */
extern const struct hs_derived_kind hs_path_shapes_kind, hs_all_shapes_kind, hs_plain_shapes_kind;

/* Whichever of the first two suits so many objects. */
hs_status hs_get_shapes(struct hs_store *store, uint32_t object_count, struct hs_path_shapes **all);

/* HS_NONE if it is not known. With hs_all_shapes_kind that means unreachable, and any thread may ask. */
static inline uint32_t hs_known_shape(const struct hs_path_shapes *all, uint32_t object)
{
    return (uint32_t)hs_ints_get(&all->tree.of_object, object) - 1;
}

hs_status hs_work_out_shape(struct hs_store *store, struct hs_path_shapes *all, uint32_t object,
                            uint32_t *shape);

/* `object` must be reachable. */
static inline hs_status hs_shape_of(struct hs_store *store, struct hs_path_shapes *all, uint32_t object,
                                    uint32_t *shape)
{
    *shape = hs_known_shape(all, object);
    return *shape == HS_NONE ? hs_work_out_shape(store, all, object, shape) : HS_OK;
}

/* That of its last step. 0 for a root and for an array element. */
static inline hs_string hs_field_of_shape(const struct hs_path_shapes *all, uint32_t shape)
{
    return all->tree.steps.at[shape].depth ? all->tree.steps.at[shape].field_name : 0;
}

#endif
