#include "base/array.h"

enum { LARGE_BYTES = 4 << 20 };

hs_status hs_array_grow(struct hs_pool *pool, void *array, size_t item_size, uint64_t capacity)
{
    hs_array grown = hs_array_untyped(array);
    if (capacity <= grown.capacity)
        return HS_OK;
    if (capacity >= HS_NONE)
        return hs_fail_short(pool->env, HS_SHORT_OF_ROWS);
    /* Spare room counts against the memory limit, and large blocks grow without a copy. */
    uint64_t spare = grown.capacity * item_size < LARGE_BYTES ? grown.capacity + 4 : grown.capacity / 4;
    grown.capacity = (uint32_t)HS_MIN(HS_MAX(capacity, grown.capacity + spare), HS_NONE - 1);
    grown.at = hs_realloc(pool, grown.at, grown.capacity, item_size);
    if (!grown.at)
        return HS_NOMEM;
    memcpy(array, &grown, sizeof grown);
    return HS_OK;
}

hs_status hs_array_append(struct hs_pool *pool, void *array, size_t item_size, const void *items,
                          size_t count)
{
    if (!count)
        return HS_OK;
    HS_TRY(hs_array_grow(pool, array, item_size, (uint64_t)hs_array_untyped(array).count + count));
    hs_array longer = hs_array_untyped(array);
    char *end = longer.at + longer.count * item_size;
    if (items)
        memcpy(end, items, count * item_size);
    else
        memset(end, 0, count * item_size);
    longer.count += (uint32_t)count;
    memcpy(array, &longer, sizeof longer);
    return HS_OK;
}

hs_status hs_array_extend(struct hs_pool *pool, void *array, size_t item_size, uint64_t count)
{
    uint32_t had = hs_array_untyped(array).count;
    return count > had ? hs_array_append(pool, array, item_size, NULL, count - had) : HS_OK;
}
