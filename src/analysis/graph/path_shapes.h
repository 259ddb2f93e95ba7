/* The shape of a root path: its kind of root and its classes and fields, without what depends on how much
 * a collection holds. Array indexes are no part of it, a step between two nodes of one list or tree is
 * dropped, and a short run of steps that repeats at once counts one time. An object that holds a doubly
 * linked list in several ways, such as by both ends, holds it by one field. Shapes form a tree, like the
 * paths. */
#ifndef HS_ANALYSIS_GRAPH_PATH_SHAPES_H
#define HS_ANALYSIS_GRAPH_PATH_SHAPES_H

#include "analysis/graph/linked_nodes.h"
#include "analysis/graph/shortest_paths.h"
#include "analysis/graph/stable_names.h"
#include "base/map.h"

/* A long shape is written as this many steps from each end. */
enum { HS_SHAPE_ENDS = 24 };

struct hs_shape {
    uint32_t parent, depth;
    uint32_t head; /* Its ancestor at depth HS_SHAPE_ENDS, or itself if it is no deeper. */
    hs_string root_type, class_name, field_name;
    uint64_t fingerprint; /* From names alone, so the same in every dump and run. */
    bool is_soft;
    /* Shapes that end a part of this one, or HS_NONE: that of its last field which is not plumbing, and of
     * its last static field, or failing that its last field. */
    uint32_t own_field, any_field;
};

/* Shapes are worked out as objects are asked about, so each session has its own, with numbers of its own. */
struct hs_path_shapes {
    struct hs_pool *pool;
    const struct hs_root_paths *paths;
    const struct hs_stable_names *names; /* NULL for plain shapes, like the next. */
    const struct hs_linked_nodes *linked;
    HS_ARRAY(struct hs_shape) shapes;
    struct hs_dict steps;
    uint32_t *of_object; /* One more than the shape; 0 until it is known. */
    hs_u32_array waiting;
    struct hs_map
        handles; /* An owner and a linked structure to the reference that stands for all between them. */
    struct hs_bits has_handles; /* The owners that are in that map. */
    struct hs_bits
        overtaken; /* Strongly held objects of known shape whose path is soft. Only a plain one can be. */
};

/* The second kind is of plain paths, with names as dumped, and drops steps only within one class. Suppression
 * files hold its fingerprints too, so they must never change. */
extern const struct hs_derived_kind hs_path_shapes_kind, hs_plain_shapes_kind;

/* `object` must be reachable. */
hs_status hs_shape_of(struct hs_store *store, struct hs_path_shapes *all, uint32_t object, uint32_t *shape);

/* Sets *name to the last field of a shape, such as `static a.Main.cache`. HS_NONE gives 0. */
hs_status hs_name_field(struct hs_derivation call, const struct hs_path_shapes *all, uint32_t shape,
                        hs_string *name);

/* Appends text such as `a.Main.cache -> java.lang.Object[] -> a.Item`. */
void hs_write_shape(const struct hs_store *store, const struct hs_path_shapes *all, uint32_t shape,
                    struct hs_buffer *text);

#endif
