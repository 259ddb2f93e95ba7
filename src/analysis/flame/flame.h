/* The part of a tree of sites that is worth drawing at one zoom, from the top down or from the bottom up. Its
 * nodes are known by a hash of their names, so two traces can be compared, and what is left out is counted.
 */
#ifndef HS_ANALYSIS_FLAME_FLAME_H
#define HS_ANALYSIS_FLAME_FLAME_H

#include "analysis/table_function.h"

/* A step of a root path or a call, with the bytes that end there. */
struct hs_flame_site {
    int64_t size, count;
    uint32_t parent, example;
    uint32_t name, field; /* Whatever the source numbers them by. A field of 0 is none. */
};

typedef HS_ARRAY(struct hs_flame_site) hs_flame_sites;

struct hs_flame_source {
    const struct hs_flame_site *sites; /* Parents first. */
    uint32_t site_count;
    const uint64_t *hashes; /* By name or field. */
    struct hs_bits matching_names, matching_fields;
};

struct hs_flame_amounts {
    int64_t size, count, matched_size;
    uint64_t magnitude; /* In which negative sizes do not cancel others. */
};

struct hs_flame_node {
    struct hs_flame_amounts all;
    int64_t hash, self_size, self_count, pruned_size;
    uint32_t parent, depth, pruned_count, name, field, example;
    bool is_match;
};

/* The last arguments of a flame graph's function, in the order of hs_cut_flame. */
/* clang-format off */
#define HS_FLAME_ARGUMENTS \
    {"in_is_bottom_up", HS_ALWAYS_NULL(HS_TYPE_INTEGER)}, {"in_focus", HS_ALWAYS_NULL(HS_TYPE_TEXT)}, \
    {"in_max_nodes", HS_ALWAYS_NULL(HS_TYPE_INTEGER)}, {"in_hashes", HS_ALWAYS_NULL(HS_TYPE_TEXT)}
#define HS_FLAME_COLUMNS \
    {"id", HS_ROW_NUMBER}, {"parent_id", HS_ROW_OR_NULL(struct hs_flame_node, parent)}, \
    {"hash", HS_INTEGER(struct hs_flame_node, hash)}, {"depth", HS_INTEGER(struct hs_flame_node, depth)}, \
    {"size", HS_INTEGER(struct hs_flame_node, all.size)}, {"count", HS_INTEGER(struct hs_flame_node, all.count)}, \
    {"self_size", HS_INTEGER(struct hs_flame_node, self_size)}, \
    {"self_count", HS_INTEGER(struct hs_flame_node, self_count)}, \
    {"pruned_size", HS_INTEGER(struct hs_flame_node, pruned_size)}, \
    {"pruned_count", HS_INTEGER(struct hs_flame_node, pruned_count)}, \
    {"matched_size", HS_INTEGER(struct hs_flame_node, all.matched_size)}, \
    {"is_match", HS_INTEGER(struct hs_flame_node, is_match)}
/* clang-format on */

/* Fills `rows` with struct hs_flame_node, parents first. The first stands for the whole. Given hashes, in hex
 * and joined by commas, it gives just those; otherwise the focus, its ancestors and its largest descendants,
 * or for a limit of 0 all its children. */
hs_status hs_cut_flame(struct hs_derivation call, const struct hs_flame_source *source,
                       const struct hs_argument *arguments, void *rows);

#endif
