/* The rows that share a key, as a chain from the newest to the oldest. A zeroed multimap is empty. */
#ifndef HS_BASE_MULTIMAP_H
#define HS_BASE_MULTIMAP_H

#include "base/array.h"
#include "base/map.h"

struct hs_multimap {
    struct hs_map newest;
    hs_u32_array older; /* By row. */
};

/* A row may be added only once. */
static inline hs_status hs_multimap_add(struct hs_pool *pool, struct hs_multimap *map, uint64_t key,
                                        uint32_t row)
{
    HS_TRY(HS_EXTEND(pool, &map->older, (uint64_t)row + 1));
    map->older.at[row] = hs_map_get(&map->newest, key);
    return hs_map_put(pool, &map->newest, key, row);
}

/* Both give HS_NONE at the end of the chain. */
static inline uint32_t hs_multimap_first(const struct hs_multimap *map, uint64_t key)
{
    return hs_map_get(&map->newest, key);
}

static inline uint32_t hs_multimap_next(const struct hs_multimap *map, uint32_t row)
{
    return map->older.at[row];
}

#endif
