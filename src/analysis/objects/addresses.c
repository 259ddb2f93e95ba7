/* Objects are numbered in file order. Most collectors dump them by address, all at once or a region at a
 * time, but the classes come first in no order, and some collectors follow references. So each search is
 * tried only after the cheaper one has failed: halving the whole dump, halving blocks of it, and reading it
 * all. */
#include "analysis/objects/addresses.h"

#include <stdatomic.h>

#include "analysis/objects/sweeps.h"

enum { BLOCK_OBJECTS = 8192 };

struct search {
    uint64_t address;
    uint32_t first_object;
    bool reads_all;
    atomic_bool *is_over;
};

static uint64_t address_of(const struct hs_store *store, uint32_t object)
{
    return hs_read_object(&store->graph.values, object).header.id;
}

static uint32_t halve(const struct hs_store *store, struct hs_range objects, uint64_t address)
{
    while (objects.begin < objects.end) {
        const uint32_t middle = objects.begin + (objects.end - objects.begin) / 2;
        const uint64_t found = address_of(store, middle);
        if (found == address)
            return middle;
        if (found < address)
            objects.begin = middle + 1;
        else
            objects.end = middle;
    }
    return HS_NONE;
}

static uint32_t read_all(const struct hs_store *store, struct hs_range objects, uint64_t address)
{
    for (uint32_t object = objects.begin; object < objects.end; object++)
        if (address_of(store, object) == address)
            return object;
    return HS_NONE;
}

static uint32_t search_block(const struct search *search, const struct hs_store *store, struct hs_range block)
{
    if (search->reads_all)
        return read_all(store, block, search->address);
    const bool is_after_first = address_of(store, block.begin) <= search->address;
    const bool is_before_last = search->address <= address_of(store, block.end - 1);
    if (is_after_first && is_before_last) { /* It may also span the gap between two regions. */
        const uint32_t object = halve(store, block, search->address);
        return object != HS_NONE ? object : read_all(store, block, search->address);
    }
    /* Where the order starts again, the block has the end of one run and the start of another. */
    const bool starts_again = address_of(store, block.end - 1) < address_of(store, block.begin);
    return starts_again && (is_after_first || is_before_last) ? read_all(store, block, search->address)
                                                              : HS_NONE;
}

static hs_status search_chunk(const void *context, const struct hs_store *store, struct hs_range chunk,
                              struct hs_pool *pool, void *found)
{
    const struct search *search = context;
    for (struct hs_range block = {0, chunk.begin}; block.end < chunk.end && !*search->is_over;) {
        block = (struct hs_range){block.end, block.end + HS_MIN(chunk.end - block.end, BLOCK_OBJECTS)};
        const uint32_t object = search_block(
            search, store,
            (struct hs_range){search->first_object + block.begin, search->first_object + block.end});
        if (object != HS_NONE) {
            *search->is_over = true;
            HS_TRY(HS_PUSH(pool, (hs_u32_array *)found, object));
        }
    }
    return HS_OK;
}

hs_status hs_find_address(struct hs_derivation call, struct hs_range objects, uint64_t address,
                          uint32_t *object)
{
    const struct hs_values *values = &call.store->graph.values;
    *object = HS_NONE;
    if (!address || !hs_record_run_of(values, objects.begin))
        return HS_OK;
    *object = halve(call.store, objects, address);
    HS_TRY(hs_take_read_failure(values->files));
    for (int reads_all = 0; reads_all <= 1 && *object == HS_NONE; reads_all++) {
        atomic_bool is_over = false;
        const struct search search = {address, objects.begin, reads_all, &is_over};
        hs_u32_array found = {0};
        HS_TRY(hs_sweep(&(struct hs_sweep){call.store, objects.end - objects.begin, sizeof *found.at,
                                           search_chunk, &search},
                        call.scratch, &found));
        *object = found.count ? found.at[0] : HS_NONE;
    }
    return HS_OK;
}
