#include "base/ints.h"

hs_status hs_ints_widen(struct hs_pool *pool, struct hs_ints *ints)
{
    struct hs_ints wider = *ints;
    wider.width = ints->width == HS_INTS_16 ? HS_INTS_32 : HS_INTS_64;
    wider.cells.at = hs_realloc(pool, NULL, ints->cells.capacity, (size_t)2 << wider.width);
    if (!wider.cells.at)
        return HS_NOMEM;
    for (uint32_t i = 0; i < ints->cells.count; i++)
        hs_ints_try_set(&wider, i, hs_ints_get(ints, i));
    hs_free(pool, ints->cells.at);
    *ints = wider;
    return HS_OK;
}
