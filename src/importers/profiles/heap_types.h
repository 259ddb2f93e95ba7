/* Which of a profile's sample types measure a heap, and whether as live or as allocated bytes. */
#ifndef HS_IMPORTERS_PROFILES_HEAP_TYPES_H
#define HS_IMPORTERS_PROFILES_HEAP_TYPES_H

#include "tables/store.h"

/* Places among a sample's values, or HS_NONE. */
struct hs_amount_places {
    uint32_t count, bytes;
};

struct hs_measured_heap {
    const char *name;
    struct hs_amount_places allocated, live;
    bool lacks_counts; /* Then both places of counts are HS_NONE. */
};

typedef HS_ARRAY(struct hs_measured_heap) hs_measured_heap_array;

/* Lists the heaps that the rows `types` of aggregate_profile measure. `default_type` may be empty. */
hs_status hs_find_measured_heaps(const struct hs_store *store, struct hs_pool *pool, struct hs_range types,
                                 struct hs_bytes default_type, hs_measured_heap_array *heaps);

#endif
