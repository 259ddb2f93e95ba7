/* An array of signed integers that is only as wide as its values need: 2, 4 or 8 bytes each. A zeroed
 * array is empty. */
#ifndef HS_BASE_INTS_H
#define HS_BASE_INTS_H

#include "base/array.h"

struct hs_ints {
    hs_array cells;
    enum { HS_INTS_16, HS_INTS_32, HS_INTS_64 } width;
};

static inline int64_t hs_ints_get(const struct hs_ints *ints, uint32_t index)
{
    const void *cells = ints->cells.at;
    if (ints->width == HS_INTS_16)
        return ((const int16_t *)cells)[index];
    return ints->width == HS_INTS_32 ? ((const int32_t *)cells)[index] : ((const int64_t *)cells)[index];
}

static inline const void *hs_ints_address(const struct hs_ints *ints, uint32_t index)
{
    return ints->cells.at + ((size_t)index * 2 << ints->width);
}

/* Stores the value only if it fits. */
static inline bool hs_ints_try_set(struct hs_ints *ints, uint32_t index, int64_t value)
{
    void *cells = ints->cells.at;
    if (ints->width == HS_INTS_16 && value == (int16_t)value)
        ((int16_t *)cells)[index] = (int16_t)value;
    else if (ints->width == HS_INTS_32 && value == (int32_t)value)
        ((int32_t *)cells)[index] = (int32_t)value;
    else if (ints->width == HS_INTS_64)
        ((int64_t *)cells)[index] = value;
    else
        return false;
    return true;
}

hs_status hs_ints_widen(struct hs_pool *pool, struct hs_ints *ints);

static inline hs_status hs_ints_set(struct hs_pool *pool, struct hs_ints *ints, uint32_t index, int64_t value)
{
    while (!hs_ints_try_set(ints, index, value))
        HS_TRY(hs_ints_widen(pool, ints));
    return HS_OK;
}

/* Gives an empty array `count` zeros, without touching their memory. */
static inline hs_status hs_ints_start(struct hs_pool *pool, struct hs_ints *ints, uint32_t count)
{
    ints->cells = (hs_array){hs_alloc(pool, count, (size_t)2 << ints->width), count, count};
    return ints->cells.at ? HS_OK : HS_NOMEM;
}

/* Appends zeros until there are at least `count` values. */
static inline hs_status hs_ints_extend(struct hs_pool *pool, struct hs_ints *ints, uint64_t count)
{
    return hs_array_extend(pool, &ints->cells, (size_t)2 << ints->width, count);
}

static inline void hs_ints_expect(struct hs_pool *pool, struct hs_ints *ints, size_t extra)
{
    hs_expect_writes(pool, ints->cells.at, ints->cells.count, extra, (size_t)2 << ints->width);
}

static inline hs_status hs_ints_push(struct hs_pool *pool, struct hs_ints *ints, int64_t value)
{
    uint32_t index = ints->cells.count;
    if (index == ints->cells.capacity)
        HS_TRY(hs_array_grow(pool, &ints->cells, (size_t)2 << ints->width, (uint64_t)index + 1));
    HS_TRY(hs_ints_set(pool, ints, index, value));
    ints->cells.count++;
    return HS_OK;
}

#endif
