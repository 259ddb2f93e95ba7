/* The shape of a root path: its kind of root and its classes and fields, without what depends on how much
 * a collection holds. Array indexes are no part of it, a step between two objects of one class is dropped,
 * and a short run of steps that repeats at once counts one time. Shapes form a tree, like the paths. */
#ifndef HS_ANALYSIS_PATH_SHAPES_H
#define HS_ANALYSIS_PATH_SHAPES_H

#include "analysis/derived.h"

/* A long shape is written as this many steps from each end. */
enum { HS_SHAPE_ENDS = 24 };

struct hs_shape {
    uint32_t parent, depth;
    uint32_t head; /* Its ancestor at depth HS_SHAPE_ENDS, or itself if it is no deeper. */
    hs_string root_type, class_name, field_name;
    uint64_t fingerprint; /* From names alone, so the same in every dump and run. */
};

/* Shapes are worked out as objects are asked about, and remembered. */
struct hs_path_shapes {
    HS_ARRAY(struct hs_shape) shapes;
    struct hs_dict steps;
    uint32_t *of_object; /* One more than the shape; 0 until it is known. */
    hs_u32_array waiting;
};

extern const struct hs_derived_kind hs_path_shapes_kind;

/* `object` must be reachable. */
hs_status hs_shape_of(struct hs_store *store, struct hs_path_shapes *all, uint32_t object, uint32_t *shape);

/* Appends text such as `a.Main.cache -> java.lang.Object[] -> a.Item`. */
void hs_write_shape(const struct hs_store *store, const struct hs_path_shapes *all, uint32_t shape,
                    struct hs_buffer *text);

#endif
