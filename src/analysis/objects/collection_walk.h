/* Goes through the entries of a collection or an array, one at a time and in the order in which they are
 * kept. It trusts nothing in the dump: what does not fit the layout ends the walk with a flaw. */
#ifndef HS_ANALYSIS_OBJECTS_COLLECTION_WALK_H
#define HS_ANALYSIS_OBJECTS_COLLECTION_WALK_H

#include "analysis/objects/collection_classes.h"
#include "analysis/objects/members.h"
#include "base/map.h"

enum hs_flaw {
    HS_NO_FLAW,
    HS_FLAW_UNKNOWN_CLASS,
    HS_FLAW_UNKNOWN_INSIDE,
    HS_FLAW_LAYOUT,
    HS_FLAW_NO_VALUES,
    HS_FLAW_SIZE,
    HS_FLAW_CIRCLE,
    HS_FLAW_STALE,
    HS_FLAW_COUNT
};

/* A sentence about the collection, such as "its nodes run in a circle". NULL for none. */
const char *hs_explain_flaw(enum hs_flaw flaw);

/* A call that meets a flaw notes it here, and fails with HS_SQL and no message. */
struct hs_collection_reader {
    const struct hs_store *store;
    struct hs_pool *pool; /* Of its walks, which end when it is cleared. */
    const struct hs_collection_classes *classes;
    const struct hs_map *markers; /* From objects to what they mean. */
    enum hs_flaw flaw;
};

hs_status hs_open_collection_reader(struct hs_store *store, struct hs_pool *pool,
                                    struct hs_collection_reader *reader);

/* The outcome of calls on the walk of `object`, for a user: a failure to read, or a flaw with its message. */
hs_status hs_explain_walk(const struct hs_collection_reader *reader, uint32_t object, hs_status status);

struct hs_walk;

struct hs_entry {
    struct hs_java_value key, value; /* Only a map's have a key. */
    bool exists;                     /* False at the end. */
};

/* Neither costs more for a larger collection. */
hs_status hs_start_walk(struct hs_collection_reader *reader, uint32_t object, struct hs_walk **walk);
hs_status hs_next_entry(struct hs_walk *walk, struct hs_entry *entry);

/* Passes over entries, in constant time where they lie side by side in an array. */
hs_status hs_skip_entries(struct hs_walk *walk, uint32_t count);

/* Starts a walk at the entry with the position `first`. */
hs_status hs_start_page(struct hs_collection_reader *reader, uint32_t object, int64_t first,
                        struct hs_walk **walk);

/* For a new walk, which it uses up if it has to count. */
hs_status hs_count_entries(struct hs_walk *walk, uint32_t *count);

struct hs_collection_facts {
    struct hs_cell size;     /* NULL if the entries have to be counted. */
    struct hs_cell capacity; /* The entries or buckets that its array has room for. */
    uint32_t backing;        /* The collection that it wraps, or HS_NONE. */
    bool lacks_entries;      /* It has more than a snapshot lists. */
};

struct hs_collection_facts hs_facts_of(const struct hs_walk *walk);

/* The bytes of the slots in its own array that hold nothing, given its size. */
int64_t hs_unused_bytes(const struct hs_walk *walk, uint32_t size);

#endif
