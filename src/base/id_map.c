#include "base/id_map.h"

/* Room for 1, 4, 8, 16, 32 or 64 children. One is all that a scattered id needs. */
static unsigned size_class(unsigned children)
{
    return children <= 1 ? 0 : children <= 4 ? 2 : 32 - (unsigned)__builtin_clz(children - 1);
}

/* Moves the children of a full node to room of the next size. The words are already reserved. */
static inline void enlarge(struct hs_id_map *map, uint32_t *node, unsigned children, unsigned child_words)
{
    uint32_t *words = map->words.at;
    uint32_t *free_lists = map->free_lists[child_words == 1];
    unsigned class = size_class(children + 1);
    uint32_t room = free_lists[class];
    if (room) {
        free_lists[class] = words[room];
    } else {
        room = map->words.count;
        map->words.count += child_words << class;
    }
    if (children) {
        uint32_t old = node[2];
        memcpy(words + room, words + old, sizeof *words * children * child_words);
        words[old] = free_lists[size_class(children)];
        free_lists[size_class(children)] = old;
    }
    node[2] = room;
}

/* Finds a child of a node, or inserts it zeroed. */
static inline uint32_t *child_of(struct hs_id_map *map, uint32_t *node, unsigned position,
                                 unsigned child_words)
{
    uint64_t bits = hs_id_node_bits(node);
    if (bits >> position & 1)
        return map->words.at + hs_id_child(node, position, child_words);

    unsigned children = (unsigned)__builtin_popcountll(bits);
    if (children != 2 && !(children & (children - 1)))
        enlarge(map, node, children, child_words);
    uint32_t *child = map->words.at + hs_id_child(node, position, child_words);
    size_t later = (size_t)__builtin_popcountll(bits >> position);
    if (later)
        memmove(child + child_words, child, sizeof *child * later * child_words);
    memset(child, 0, sizeof *child * child_words);
    bits |= (uint64_t)1 << position;
    memcpy(node, &bits, sizeof bits);
    return child;
}

hs_status hs_id_map_put(struct hs_pool *pool, struct hs_id_map *map, uint64_t id, uint32_t value)
{
    /* Enough for a new page, and for the largest room for leaves and for values. */
    HS_TRY(HS_RESERVE(pool, &map->words, HS_ID_NODE_WORDS + 64 * (HS_ID_NODE_WORDS + 1)));
    uint64_t key = hs_id_key(id);
    uint32_t page = hs_map_get(&map->pages, key >> 12);
    if (page == HS_NONE) {
        page = map->words.count;
        HS_TRY(HS_EXTEND(pool, &map->words, page + HS_ID_NODE_WORDS));
        HS_TRY(hs_map_put(pool, &map->pages, key >> 12, page));
    }
    uint32_t *leaf = child_of(map, map->words.at + page, key >> 6 & 63, HS_ID_NODE_WORDS);
    *child_of(map, leaf, key & 63, 1) = value;
    return HS_OK;
}

void hs_id_map_clear(struct hs_pool *pool, struct hs_id_map *map)
{
    hs_free(pool, map->pages.entries);
    hs_free(pool, map->words.at);
    *map = (struct hs_id_map){0};
}
