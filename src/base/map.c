#include "base/map.h"

#include <string.h>

static hs_status grow(struct hs_pool *pool, struct hs_map *map)
{
    size_t old_capacity = map->entries ? map->mask + 1 : 0;
    size_t capacity = old_capacity ? 2 * old_capacity : 4;
    struct hs_map grown = {.mask = capacity - 1, .count = map->count, .seed = pool->env->hash_seed};
    grown.entries = hs_realloc(pool, NULL, capacity, sizeof *grown.entries);
    if (!grown.entries)
        return HS_NOMEM;
    memset(grown.entries, 0xff, capacity * sizeof *grown.entries);
    for (size_t i = 0; i < old_capacity; i++) {
        struct hs_map_entry entry = map->entries[i];
        if (entry.value != HS_NONE)
            *hs_map_probe(&grown, hs_pair(entry.key_high, entry.key_low)) = entry;
    }
    hs_free(pool, map->entries);
    *map = grown;
    return HS_OK;
}

hs_status hs_map_put(struct hs_pool *pool, struct hs_map *map, uint64_t key, uint32_t value)
{
    if (!map->entries || map->count > map->mask / 8 * 5)
        HS_TRY(grow(pool, map));
    struct hs_map_entry *entry = hs_map_probe(map, key);
    map->count += entry->value == HS_NONE;
    *entry = (struct hs_map_entry){(uint32_t)(key >> 32), (uint32_t)key, value};
    return HS_OK;
}
