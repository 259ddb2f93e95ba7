#include "trackers/symbols.h"

hs_status hs_symbol_tracker_open(struct hs_symbol_tracker *tracker, struct hs_store *store,
                                 struct hs_pool *pool)
{
    *tracker = (struct hs_symbol_tracker){.store = store};
    const struct hs_stacks *stacks = &store->stacks;
    for (uint32_t row = stacks->mappings.count; row-- > 0;) {
        const struct hs_mapping *mapping = &stacks->mappings.at[row];
        HS_TRY(hs_map_put(pool, &tracker->modules, hs_pair(mapping->name, mapping->build_id), row));
    }
    for (uint32_t row = 0; row < stacks->frames.count; row++) {
        const struct hs_frame *frame = &stacks->frames.at[row];
        const struct hs_mapping *mapping = &stacks->mappings.at[frame->mapping];
        uint32_t module = hs_find_module(tracker, mapping->name, mapping->build_id);
        uint32_t *first;
        HS_TRY(hs_dict_slot(pool, &tracker->addresses, HS_KEY(module, frame->rel_pc), &first));
        *first = HS_MIN(*first, row);
        HS_TRY(hs_multimap_add(pool, &tracker->frames, *first, row));
    }
    return HS_OK;
}

bool hs_attach_symbols(struct hs_symbol_tracker *tracker, uint32_t module, uint64_t address, uint32_t set)
{
    uint32_t first = hs_dict_get(&tracker->addresses, HS_KEY(module, address));
    for (uint32_t row = hs_multimap_first(&tracker->frames, first); row != HS_NONE;
         row = hs_multimap_next(&tracker->frames, row))
        tracker->store->stacks.frames.at[row].symbol_set = set;
    return first != HS_NONE;
}
