/* What V8's snapshots have beyond the graph: ids that last across the snapshots of a process, texts, which
 * stay in their files, and finer kinds of reference. Failures to read are left with the files (dump_files.h).
 */
#ifndef HS_TABLES_SNAPSHOTS_H
#define HS_TABLES_SNAPSHOTS_H

#include "base/bits.h"
#include "base/ints.h"
#include "base/sparse.h"
#include "base/string_set.h"

struct hs_snapshot {
    uint32_t first_object, first_node; /* The second is in `node_ids`. */
    uint32_t file;
    uint32_t last_id; /* The highest odd one. */
};

/* The reference from a WeakMap's key to its value, which also needs the map's table to be alive. */
struct hs_ephemeron {
    uint32_t reference, table;
};

/* Where a function starts. The line and the column count from 1. */
struct hs_function_start {
    hs_string script; /* 0 if it has no name, and then the rest means nothing. */
    uint32_t line, column;
};

struct hs_snapshots {
    HS_ARRAY(struct hs_snapshot) rows;
    hs_u32_array node_ids;
    hs_u32_array eldest;         /* Of each class name in each snapshot, the object with the lowest id. */
    struct hs_sparse capacities; /* By object: the entries that the table of a Map or a Set has room for. */

    HS_ARRAY(struct hs_function_start) definitions;
    struct hs_ints node_definitions; /* One more than the row. It may end before the nodes do. */

    struct hs_ints text_ends;  /* In the file. A text starts at the first quote after the one before. */
    struct hs_marks with_text; /* By object. The n-th mark has the text texts[n]. */
    hs_u32_array texts;

    /* By reference. */
    struct hs_bits keyed;   /* A property whose name may be data. Its own field is the key's object. */
    struct hs_bits detours; /* A path takes it only if there is no other way. */
    /* It adds no holder: a backing store's that the owner has too, a passing handle, or one that lists a
     * root. */
    struct hs_bits repeats;
    /* No path or dominator has it: it leads into what the global object reaches, or is a repeat that cannot
     * matter. */
    struct hs_bits bypassed;
    HS_ARRAY(struct hs_ephemeron) ephemerons;

    hs_string element_type, property_type, weak_type; /* For references that have no field. */
    hs_string module_root; /* What a path that starts at a module has for its kind of root. */
};

/* HS_NONE if the node has none. */
static inline uint32_t hs_definition_row(const struct hs_snapshots *all, uint32_t node)
{
    return node < all->node_definitions.cells.count ? (uint32_t)hs_ints_get(&all->node_definitions, node) - 1
                                                    : HS_NONE;
}

struct hs_graph;

/* `text` is a row of `text_ends`. It gives UTF-8 that lasts until the next call. */
struct hs_bytes hs_read_snapshot_text(const struct hs_graph *graph, uint32_t file, uint32_t text);

/* The same for a string, or for what else reads as text, such as `true`. Absent for any other object. */
struct hs_bytes hs_text_of_node(const struct hs_graph *graph, uint32_t object);

/* V8's id for an object of a snapshot. */
uint32_t hs_node_id(const struct hs_graph *graph, uint32_t object);

/* The string that names a keyed reference, or HS_NONE. */
uint32_t hs_key_of(const struct hs_graph *graph, uint32_t reference);

#endif
