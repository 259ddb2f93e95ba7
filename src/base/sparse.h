/* A number for a few rows among many; the others cost one bit. A zeroed one is empty. */
#ifndef HS_BASE_SPARSE_H
#define HS_BASE_SPARSE_H

#include "base/bits.h"
#include "base/map.h"

struct hs_sparse {
    struct hs_bits rows;
    struct hs_map index;
    hs_i64_array values;
};

static inline bool hs_sparse_has(const struct hs_sparse *sparse, uint32_t row)
{
    return hs_bits_has(&sparse->rows, row);
}

/* 0 for a row without a number. */
static inline int64_t hs_sparse_get(const struct hs_sparse *sparse, uint32_t row)
{
    return hs_sparse_has(sparse, row) ? sparse->values.at[hs_map_get(&sparse->index, row)] : 0;
}

static inline hs_status hs_sparse_set(struct hs_pool *pool, struct hs_sparse *sparse, uint32_t row,
                                      int64_t value)
{
    if (hs_sparse_has(sparse, row)) {
        sparse->values.at[hs_map_get(&sparse->index, row)] = value;
        return HS_OK;
    }
    HS_TRY(HS_PUSH(pool, &sparse->values, value));
    HS_TRY(hs_map_put(pool, &sparse->index, row, sparse->values.count - 1));
    return hs_bits_add(pool, &sparse->rows, row);
}

#endif
