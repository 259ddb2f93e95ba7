/* Reads the objects of V8's snapshots as JavaScript: their text and their entries. */
#ifndef HS_ANALYSIS_OBJECTS_JAVASCRIPT_H
#define HS_ANALYSIS_OBJECTS_JAVASCRIPT_H

#include "analysis/objects/collection_walk.h"

/* As hs_display. False, with nothing added, unless the object reads as text. */
bool hs_add_javascript_text(const struct hs_graph *graph, uint32_t object, uint32_t most,
                            struct hs_buffer *out);

/* The reference that leads from a Map or a Set to its table, or HS_NONE. An iterator has one too. */
uint32_t hs_table_reference(const struct hs_store *store, uint32_t object);

/* A snapshot leaves out small integers and fractions that are not boxed. Such a key or value has no type, and
 * an entry that has only those is missed. */
struct hs_javascript_walk {
    enum hs_collection_kind kind;
    uint32_t owner;        /* Of the references: the collection, or its table. */
    struct hs_range left;  /* Its references that are still to come. */
    uint32_t index, count; /* Of the next entry, and of all. */
    uint32_t capacity;     /* Of a Map's or a Set's table, and otherwise 0. */
    bool has_table;
    bool may_lack_entries; /* Its table has gaps, numbers for keys, or too few entries for its size. */
};

/* V8 halves a table that is less than a quarter full, unless it has room for only four. */
static inline uint32_t hs_fewest_entries(const struct hs_javascript_walk *walk)
{
    return HS_MAX(walk->count, walk->capacity > 4 ? walk->capacity / 4 : 0);
}

enum hs_collection_kind hs_javascript_kind_of(const struct hs_store *store, uint32_t object);

/* False if the object is no collection. */
bool hs_start_javascript_walk(const struct hs_store *store, uint32_t object, struct hs_javascript_walk *walk);
struct hs_entry hs_next_javascript_entry(const struct hs_store *store, struct hs_javascript_walk *walk);

/* The target of a keyed property, or with an element name that of an element. HS_NONE if there is none. */
uint32_t hs_find_javascript_member(const struct hs_store *store, uint32_t object, struct hs_bytes name);

#endif
