/* How each known collection keeps its entries. collection_walk.c reads any of them from this alone. */
#ifndef HS_ANALYSIS_OBJECTS_COLLECTION_LAYOUTS_H
#define HS_ANALYSIS_OBJECTS_COLLECTION_LAYOUTS_H

#include "base/common.h"

enum hs_collection_kind { HS_NO_COLLECTION, HS_LIST, HS_SET, HS_QUEUE, HS_MAP };

/* What a layout's `source` holds. */
enum hs_storage {
    HS_IN_NOTHING,
    HS_IN_FIELDS,   /* The value, `size` times or else once. `second` may hold one more. */
    HS_IN_ARRAY,    /* An array of values, or of nodes if the layout has a `value`. */
    HS_IN_BUCKETS,  /* An array of chains. `second` may hold one more. */
    HS_IN_CHAIN,    /* The first node. */
    HS_IN_TREE,     /* The root of nodes that have a `left` and a `right`. */
    HS_IN_SEGMENTS, /* An array of collections. */
    HS_IN_ANOTHER,  /* A collection that it wraps. */
};

enum hs_layout_traits {
    HS_PAIRS = 1,       /* Keys and values take turns in the array. */
    HS_RING = 2,        /* The array goes on at its start. */
    HS_GAPS = 4,        /* A null slot, or a node with a null value, is no entry. */
    HS_TOMBSTONES = 8,  /* A marker may stand where an entry was. */
    HS_WEAK_KEYS = 16,  /* An entry whose key is gone is none. */
    HS_ROUGH_SIZE = 32, /* Threads change `size` and the entries at different times. */
    HS_ONLY_KEYS = 64,  /* Its elements are the keys of the map that it wraps. */
    HS_ONLY_VALUES = 128,
    HS_FIXED = 256,   /* The program has no say in the length of the array. */
    HS_PART = 512,    /* It only occurs inside another collection. */
    HS_CLOSED = 1024, /* The first node is no entry, and the chain ends by leading back to it. */
};

/* Texts are fields. `a.b` is a field's field, `a|b` is whichever exists, and `a|` is null if `a` does not. */
struct hs_collection_layout {
    const char
        *class_name; /* It covers subclasses too. Of several rows, the first whose fields exist counts. */
    enum hs_collection_kind kind;
    enum hs_storage storage;
    const char *source;
    const char *size; /* The number of entries. Without it they are counted. */
    unsigned traits;

    const char *key, *value, *next; /* Of a node. */
    const char *keys;               /* Holds the keys as `source` holds the values. */
    const char *second;
    const char *first, *end; /* Indexes that bound the slots in use. */
    const char *presence; /* Says which slots are entries: bits, or ints from 0 up. In a node, a boolean. */
    const char *cells;    /* An array of objects whose `value` adds to `size`. */
    const char *buckets;  /* A hash table beside the chain, which only counts as its capacity. */
    const char *previous; /* Of a node, if `source` need not be the first. */
    const char *bin;      /* Of an object that stands for a bucket's chain: its first node. */
    const char *forward;  /* Of one that says that the bucket has moved: the array of twice the length. */
    const char *reversed; /* A boolean that a version may have. A view that has it set is refused. */
    const char *version;  /* A number that a view must share with what it wraps, if both have it. */
};

/* A static field whose object stands in a collection for null, or for no entry. */
struct hs_collection_marker {
    const char *class_name, *field;
    enum hs_marker_meaning { HS_MEANS_NULL, HS_MEANS_NO_ENTRY } meaning;
};

extern const struct hs_collection_layout hs_collection_layouts[];
extern const struct hs_collection_marker hs_collection_markers[];
extern const char *const hs_collection_parts[]; /* Classes of nodes and the like. */
extern const size_t hs_collection_layout_count, hs_collection_marker_count, hs_collection_part_count;

#endif
