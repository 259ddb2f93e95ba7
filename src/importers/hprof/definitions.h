/* Records that others refer to by an id: strings, loaded classes, stack frames and stacks. They may come
 * after the dump that needs them, and a later dump may define an id anew. So a dump sees the last definition
 * before its end, or else the first one after it. */
#ifndef HS_IMPORTERS_HPROF_DEFINITIONS_H
#define HS_IMPORTERS_HPROF_DEFINITIONS_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/map.h"

struct hs_definition {
    uint64_t id, offset;
    struct hs_bytes body;
};

struct hs_definitions {
    HS_ARRAY(struct hs_definition) list;
    struct hs_map places;
    uint32_t earlier, passed; /* How many lie before the end of the last dump, and of the current one. */
};

static inline hs_status hs_define(struct hs_pool *pool, struct hs_definitions *all,
                                  struct hs_definition definition)
{
    if (hs_map_get(&all->places, definition.id) == HS_NONE)
        HS_TRY(hs_map_put(pool, &all->places, definition.id, all->list.count));
    return HS_PUSH(pool, &all->list, definition);
}

/* Moves on to the dump that ends at `offset`. */
static inline hs_status hs_pass_definitions(struct hs_pool *pool, struct hs_definitions *all, uint64_t offset)
{
    all->earlier = all->passed;
    for (; all->passed < all->list.count && all->list.at[all->passed].offset < offset; all->passed++)
        HS_TRY(hs_map_put(pool, &all->places, all->list.at[all->passed].id, all->passed));
    return HS_OK;
}

/* Absent if the id has none. */
static inline struct hs_bytes hs_definition_of(const struct hs_definitions *all, uint64_t id)
{
    uint32_t place = hs_map_get(&all->places, id);
    return place == HS_NONE ? HS_ABSENT : all->list.at[place].body;
}

#endif
