/* Takes apart the classes that R8 merged into one. Each class of the source that has instances gets a row,
 * with the dumped name and its own deobfuscated names. */
#ifndef HS_TRACKERS_MERGED_CLASSES_H
#define HS_TRACKERS_MERGED_CLASSES_H

#include "base/dict.h"
#include "base/multimap.h"
#include "trackers/class_mapping.h"

struct hs_merges {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_map places; /* From a class's row to its place in `wholes`. */
    HS_ARRAY(struct hs_merged_whole) wholes;
    HS_ARRAY(struct hs_merged_part) parts;
    HS_ARRAY(struct hs_part_id) ids;
    struct hs_map field_names; /* By part and dumped name, if the mapping lists a part's fields. */
    struct hs_map part_names;  /* Has each whole with the name of each of its parts. */
    struct hs_dict rows;       /* By whole and the values of its id fields. */
    hs_u32_array names;
    struct hs_buffer text;
};

static inline struct hs_merges hs_merges_new(struct hs_store *store, struct hs_pool *pool)
{
    return (struct hs_merges){.store = store, .pool = pool, .text = hs_buffer_new(pool)};
}

/* Notes that some instances of the class in `row` are of the mapped one. */
hs_status hs_add_merged_class(struct hs_merges *merges, uint32_t row, const struct hs_class_mapping *mapping);

/* Moves the instances, and leaves `merges` empty. */
hs_status hs_split_merged_classes(struct hs_merges *merges);

#endif
