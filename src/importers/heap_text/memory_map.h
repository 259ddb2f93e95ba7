/* The memory map that ends a text heap profile. A line is either as in /proc/self/maps, or the brief
 * `start-end: path (@offset) build_id`, or `name=value`, which gives later paths a prefix `$name`. */
#ifndef HS_IMPORTERS_HEAP_TEXT_MEMORY_MAP_H
#define HS_IMPORTERS_HEAP_TEXT_MEMORY_MAP_H

#include "importers/profiles/text_file.h"
#include "trackers/stacks.h"

/* The mappings of code, by ascending address. A zeroed map is empty. */
struct hs_memory_map {
    hs_u64_array starts;
    hs_u32_array rows;
};

bool hs_starts_memory_map(struct hs_bytes line);

/* Finds the map in the rest of the text, if there is one, and adds its mappings. */
hs_status hs_read_memory_map(struct hs_stack_tracker *tracker, struct hs_pool *pool,
                             struct hs_text_file lines, struct hs_memory_map *map);

/* The row of the mapping that holds the address, or HS_NONE. */
uint32_t hs_find_mapping(const struct hs_memory_map *map, const struct hs_stacks *stacks, uint64_t address);

#endif
