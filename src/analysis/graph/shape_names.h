/* What is said of a shape: its fingerprint, its fields and its text. All follow from its ancestors, and are
 * worked out for the shapes that a session asks about. */
#ifndef HS_ANALYSIS_GRAPH_SHAPE_NAMES_H
#define HS_ANALYSIS_GRAPH_SHAPE_NAMES_H

#include "analysis/graph/path_shapes.h"

/* A long shape is written as this many steps from each end. */
enum { HS_SHAPE_ENDS = 24 };

struct hs_shape_facts {
    uint64_t fingerprint; /* From names alone, so the same in every dump and run. */
    hs_string root_type;
    uint32_t head; /* Its ancestor at depth HS_SHAPE_ENDS, or itself if it is no deeper. */
    /* Shapes that end a part of this one, or HS_NONE: that of its last field which is not plumbing, and of
     * its last field that is static, a loader's or in an object of the program, or failing that its last
     * field. */
    uint32_t own_field, any_field;
};

hs_status hs_facts_of_shape(const struct hs_store *store, struct hs_path_shapes *all, uint32_t shape,
                            struct hs_shape_facts *facts);

/* `above` is its parent's fingerprint, or HS_FNV_START. */
uint64_t hs_fingerprint_shape(const struct hs_store *store, const struct hs_path_shapes *all, uint64_t above,
                              uint32_t shape);

/* Sets *name to the last field of a shape, such as `static a.Main.cache`. HS_NONE gives 0. */
hs_status hs_name_field(struct hs_derivation call, const struct hs_path_shapes *all, uint32_t shape,
                        hs_string *name);

/* Its fingerprint in hex, and text such as `a.Main.cache -> java.lang.Object[] -> a.Item`. */
struct hs_shape_texts {
    hs_string fingerprint, root_type, path;
};

hs_status hs_describe_shape(struct hs_store *store, struct hs_path_shapes *all, uint32_t shape,
                            struct hs_buffer *scratch, struct hs_shape_texts *texts);

#endif
