/* Which classes are collections, and which are their inner parts. It goes by names and superclasses, so it
 * costs no look at any object. */
#ifndef HS_ANALYSIS_OBJECTS_COLLECTION_CLASSES_H
#define HS_ANALYSIS_OBJECTS_COLLECTION_CLASSES_H

#include "analysis/objects/class_families.h"
#include "analysis/objects/collection_layouts.h"

struct hs_collection_classes {
    /* By class. */
    struct hs_family *layouts; /* In hs_collection_layouts. */
    struct hs_bits parts;
};

extern const struct hs_derived_kind hs_collection_classes_kind;

/* In these, `type` is a class or HS_NONE. */
static inline const struct hs_collection_layout *hs_layout_of(const struct hs_collection_classes *classes,
                                                              uint32_t type)
{
    uint32_t row = type == HS_NONE ? HS_NONE : classes->layouts[type].row;
    return row != HS_NONE && hs_collection_layouts[row].kind ? &hs_collection_layouts[row] : NULL;
}

/* The next layout to try for the same class, or NULL. */
static inline const struct hs_collection_layout *hs_other_layout(const struct hs_collection_layout *layout)
{
    bool is_last = layout + 1 == hs_collection_layouts + hs_collection_layout_count;
    return !is_last && strcmp(layout[1].class_name, layout->class_name) == 0 ? layout + 1 : NULL;
}

/* A program's own subclass of a collection is one too. */
static inline enum hs_collection_kind hs_collection_kind_of(const struct hs_collection_classes *classes,
                                                            uint32_t type)
{
    const struct hs_collection_layout *layout = hs_layout_of(classes, type);
    return layout && !(layout->traits & HS_PART) ? layout->kind : HS_NO_COLLECTION;
}

/* A node, an entry or a segment, or an array of them. An Object[], or the HashMap in a HashSet, is a part
 * only by where it is: a collection or a part holds it by a field that hs_is_entry_field does not take. */
static inline bool hs_is_collection_part(const struct hs_collection_classes *classes, uint32_t type)
{
    return hs_bits_has(&classes->parts, type);
}

/* Whether a collection or a part keeps a key, a value or an element in the field of this name. */
bool hs_is_entry_field(struct hs_bytes name);

#endif
