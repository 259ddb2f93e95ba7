/* Attaches symbols to frames by binary and address. It is opened once all frames exist, so it does not
 * matter whether the symbols came before or after them. */
#ifndef HS_TRACKERS_SYMBOLS_H
#define HS_TRACKERS_SYMBOLS_H

#include "base/multimap.h"
#include "tables/store.h"

struct hs_symbol_tracker {
    struct hs_store *store;
    struct hs_map modules;     /* Name and build id to the first mapping that has them. */
    struct hs_dict addresses;  /* Module and address to the first frame there. */
    struct hs_multimap frames; /* By that first frame. */
};

hs_status hs_symbol_tracker_open(struct hs_symbol_tracker *tracker, struct hs_store *store,
                                 struct hs_pool *pool);

/* HS_NONE if no mapping has this name and build id. */
static inline uint32_t hs_find_module(const struct hs_symbol_tracker *tracker, hs_string name,
                                      hs_string build_id)
{
    return hs_map_get(&tracker->modules, hs_pair(name, build_id));
}

/* Points the module's frames at that address to the symbol set. False if there are none. */
bool hs_attach_symbols(struct hs_symbol_tracker *tracker, uint32_t module, uint64_t address, uint32_t set);

#endif
