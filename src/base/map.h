/* A hash map from any 64-bit key to a row number or index. A zeroed map is empty. */
#ifndef HS_BASE_MAP_H
#define HS_BASE_MAP_H

#include "base/pool.h"

struct hs_map_entry {
    uint32_t key_high, key_low; /* Halves, so that an entry takes 12 bytes. */
    uint32_t value;             /* HS_NONE marks a free entry. */
};

struct hs_map {
    struct hs_map_entry *entries;
    size_t mask, count;
    uint64_t seed;
};

/* The entry that holds `key`, or the free one where it would go. The map must have entries. */
static inline struct hs_map_entry *hs_map_probe(const struct hs_map *map, uint64_t key)
{
    uint64_t hash = (key ^ map->seed) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U >> 32;
    for (size_t slot = hash & map->mask;; slot = (slot + 1) & map->mask) {
        struct hs_map_entry *entry = &map->entries[slot];
        if (hs_pair(entry->key_high, entry->key_low) == key || entry->value == HS_NONE)
            return entry;
    }
}

/* HS_NONE if the key is not there. */
static inline uint32_t hs_map_get(const struct hs_map *map, uint64_t key)
{
    return map->entries ? hs_map_probe(map, key)->value : HS_NONE;
}

/* Adds or replaces. `value` must not be HS_NONE. */
hs_status hs_map_put(struct hs_pool *pool, struct hs_map *map, uint64_t key, uint32_t value);

#endif
