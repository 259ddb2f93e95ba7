/* Sorting of row numbers, in time linear in their count. */
#ifndef HS_BASE_SORT_H
#define HS_BASE_SORT_H

#include "base/env.h"

/* A sort key that orders as the signed value does. */
static inline uint64_t hs_signed_key(int64_t value)
{
    return (uint64_t)value ^ (uint64_t)1 << 63;
}

/* Sorts `keys` and moves rows[i] along with keys[i]. Equal keys keep their order. */
hs_status hs_sort_by_key(struct hs_env *env, uint64_t *keys, uint32_t *rows, size_t count);

/* Sorts in place. Quickest on short or nearly sorted input. */
void hs_sort_rows(uint32_t *rows, size_t count);

#endif
