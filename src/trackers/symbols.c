#include "trackers/symbols.h"

#include "base/multimap.h"

struct hs_symbol_tracker {
    struct hs_map modules;     /* Name and build id to the first mapping that has them. */
    struct hs_dict addresses;  /* Module and address to the first frame there. */
    struct hs_multimap frames; /* By that first frame. */
};

static hs_status index_frames(struct hs_pool *pool, const struct hs_stacks *stacks,
                              struct hs_symbol_tracker *tracker)
{
    for (uint32_t row = stacks->mappings.count; row-- > 0;) {
        const struct hs_mapping *mapping = &stacks->mappings.at[row];
        HS_TRY(hs_map_put(pool, &tracker->modules, hs_pair(mapping->name, mapping->build_id), row));
    }
    for (uint32_t row = 0; row < stacks->frames.count; row++) {
        const struct hs_frame *frame = &stacks->frames.at[row];
        const struct hs_mapping *mapping = &stacks->mappings.at[frame->mapping];
        uint32_t module = hs_map_get(&tracker->modules, hs_pair(mapping->name, mapping->build_id));
        uint32_t *first;
        HS_TRY(hs_dict_slot(pool, &tracker->addresses, HS_KEY(module, frame->rel_pc), &first));
        *first = HS_MIN(*first, row);
        HS_TRY(hs_multimap_add(pool, &tracker->frames, *first, row));
    }
    return HS_OK;
}

hs_status hs_find_module(struct hs_trackers *trackers, hs_string name, hs_string build_id, uint32_t *module)
{
    if (!trackers->symbols) {
        trackers->symbols = hs_alloc(&trackers->pool, 1, sizeof *trackers->symbols);
        if (!trackers->symbols)
            return HS_NOMEM;
        HS_TRY(index_frames(&trackers->pool, &trackers->store->stacks, trackers->symbols));
    }
    *module = hs_map_get(&trackers->symbols->modules, hs_pair(name, build_id));
    return HS_OK;
}

hs_status hs_add_symbol(struct hs_store *store, uint32_t set, struct hs_bytes function, struct hs_bytes file,
                        struct hs_cell line)
{
    struct hs_symbol symbol = {.set = set};
    HS_TRY(hs_intern(store, function, &symbol.name));
    if (file.size) {
        symbol.line = line;
        HS_TRY(hs_intern(store, file, &symbol.source_file));
    }
    return HS_PUSH(&store->pool, &store->stacks.symbols, symbol);
}

bool hs_attach_symbols(struct hs_trackers *trackers, uint32_t module, uint64_t address, uint32_t set)
{
    const struct hs_symbol_tracker *tracker = trackers->symbols;
    uint32_t first = hs_dict_get(&tracker->addresses, HS_KEY(module, address));
    for (uint32_t row = hs_multimap_first(&tracker->frames, first); row != HS_NONE;
         row = hs_multimap_next(&tracker->frames, row))
        trackers->store->stacks.frames.at[row].symbol_set = set;
    return first != HS_NONE;
}
