/* A map from the ids of a trace to row numbers. A zeroed map is empty.
 *
 * Ids are usually addresses or counters, met in nearly ascending order. Near ids share memory here, so the
 * map stays in the cache and takes about 8 bytes an id, where a hash of each id would miss on every
 * look-up. Scattered ids work too, and no allocation depends on an id's value.
 *
 *   key = id rotated right by 3 (addresses are multiples of 8)
 *
 *   | 52 bits: page, hashed | 6 bits: leaf in the page | 6 bits: value in the leaf |
 *
 * Pages and leaves are both nodes of three words: 64 bits that say which children exist, and where those
 * children lie, packed in order. The children of a page are leaves; those of a leaf are values. */
#ifndef HS_BASE_ID_MAP_H
#define HS_BASE_ID_MAP_H

#include "base/array.h"
#include "base/map.h"

enum { HS_ID_NODE_WORDS = 3, HS_ID_SIZE_CLASSES = 7 };

struct hs_id_map {
    struct hs_map pages; /* To a place in `words`. */
    hs_u32_array words;
    uint32_t free_lists[2][HS_ID_SIZE_CLASSES]; /* Outgrown room for leaves and for values; 0 ends a list. */
};

static inline uint64_t hs_id_key(uint64_t id)
{
    return id >> 3 | id << 61;
}

static inline uint64_t hs_id_node_bits(const uint32_t *node)
{
    uint64_t bits;
    memcpy(&bits, node, sizeof bits);
    return bits;
}

/* Where child `position` of a node lies, or would be inserted. */
static inline uint32_t hs_id_child(const uint32_t *node, unsigned position, unsigned child_words)
{
    uint64_t earlier = hs_id_node_bits(node) & (((uint64_t)1 << position) - 1);
    return node[2] + (uint32_t)__builtin_popcountll(earlier) * child_words;
}

/* HS_NONE if the id is not there. */
static inline uint32_t hs_id_map_get(const struct hs_id_map *map, uint64_t id)
{
    uint64_t key = hs_id_key(id);
    uint32_t page_at = hs_map_get(&map->pages, key >> 12);
    if (page_at == HS_NONE)
        return HS_NONE;
    const uint32_t *page = map->words.at + page_at;
    if (!(hs_id_node_bits(page) >> (key >> 6 & 63) & 1))
        return HS_NONE;
    const uint32_t *leaf = map->words.at + hs_id_child(page, key >> 6 & 63, HS_ID_NODE_WORDS);
    if (!(hs_id_node_bits(leaf) >> (key & 63) & 1))
        return HS_NONE;
    return map->words.at[hs_id_child(leaf, key & 63, 1)];
}

/* Adds or replaces. */
hs_status hs_id_map_put(struct hs_pool *pool, struct hs_id_map *map, uint64_t id, uint32_t value);

/* Empties the map and frees its memory. */
void hs_id_map_clear(struct hs_pool *pool, struct hs_id_map *map);

#endif
