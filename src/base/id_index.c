#include "base/id_index.h"

enum { CELL_PLACES = 64, IDS_PER_DESCENT = 32, MOST_SLOT_BYTES_PER_ID = 32, LOOK_AHEAD = 32 };

struct hs_id_cell {
    uint64_t places;
    uint32_t first_row;
    uint32_t lap; /* How often its addresses have wrapped around, plus one. 0 in a free cell. */
};

struct leftover {
    uint64_t id;
    uint32_t row;
};

struct hs_id_leftovers {
    struct hs_id_leftovers *next;
    HS_ARRAY(struct leftover) list;
};

/* Rotated, so that no two ids share a place, whatever the census said. */
static inline uint64_t place_of(const struct hs_id_index *index, uint64_t id)
{
    const uint64_t distance = id - index->lowest;
    return distance >> index->id_shift | distance << (-index->id_shift & 63);
}

static inline struct hs_id_cell *cell_of(const struct hs_id_index *index, uint64_t place)
{
    return &index->cells[place / CELL_PLACES & (((uint64_t)1 << index->cell_bits) - 1)];
}

static inline uint64_t lap_of(const struct hs_id_index *index, uint64_t place)
{
    return (place / CELL_PLACES >> index->cell_bits) + 1;
}

hs_status hs_id_index_open(struct hs_pool *pool, struct hs_id_index *index, struct hs_id_census census)
{
    *index = (struct hs_id_index){.lowest = census.lowest};
    const uint64_t span = census.highest - census.lowest;
    /* A numbering needs 4 bytes for every 16 of address space. */
    if (census.descents > census.count / IDS_PER_DESCENT)
        return hs_numbering_open(pool, &index->numbering,
                                 HS_MIN(span / 4, census.count * MOST_SLOT_BYTES_PER_ID));
    index->id_shift = census.bits ? (unsigned)__builtin_ctzll(census.bits) : 0;
    uint64_t cells = HS_MIN((span >> index->id_shift) / CELL_PLACES + 1, census.count);
    /* Speed is not worth running into the memory limit. */
    if (pool->env->memory_limit)
        cells = HS_MIN(cells, pool->env->memory_limit / 8 / sizeof *index->cells);
    while ((uint64_t)1 << index->cell_bits < cells)
        index->cell_bits++;
    index->cells = hs_alloc(pool, (size_t)1 << index->cell_bits, sizeof *index->cells);
    return index->cells ? HS_OK : HS_NOMEM;
}

/* Takes the first id and those that rise from it within its cell, and says how many they are. False if the
 * cell is not to be had. */
static inline bool fill_cell(const struct hs_id_index *index, const uint64_t *ids, uint32_t most,
                             uint32_t first_row, uint32_t *count)
{
    uint64_t last = place_of(index, ids[0]);
    uint64_t places = (uint64_t)1 << last % CELL_PLACES;
    const uint64_t last_of_cell = last | (CELL_PLACES - 1);
    uint32_t taken = 1;
    for (; taken < most; taken++) {
        const uint64_t place = place_of(index, ids[taken]);
        if (place <= last || place > last_of_cell)
            break;
        places |= (uint64_t)1 << place % CELL_PLACES;
        last = place;
    }
    *count = taken;
    struct hs_id_cell *cell = cell_of(index, last);
    const uint64_t lap = lap_of(index, last);
    if (lap > UINT32_MAX || !__atomic_compare_exchange_n(&cell->lap, &(uint32_t){0}, (uint32_t)lap, false,
                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return false;
    cell->places = places;
    cell->first_row = first_row;
    return true;
}

hs_status hs_id_index_add(struct hs_pool *scratch, struct hs_id_index *index, const uint64_t *ids,
                          uint32_t count, uint32_t first_row)
{
    struct hs_id_leftovers left = {0};
    for (uint32_t i = 0, taken; i < count; i += taken) {
        if (index->cells) {
            if (fill_cell(index, ids + i, count - i, first_row + i, &taken))
                continue;
        } else {
            i += hs_claim_slots(&index->numbering, ids + i, count - i, first_row + i, i == 0);
            taken = i < count;
        }
        for (uint32_t refused = i; refused < i + taken; refused++)
            HS_TRY(HS_PUSH(scratch, &left.list, (struct leftover){ids[refused], first_row + refused}));
    }
    if (!left.list.count)
        return HS_OK;
    struct hs_id_leftovers *kept = hs_alloc(scratch, 1, sizeof *kept);
    if (!kept)
        return HS_NOMEM;
    *kept = left;
    kept->next = atomic_exchange(&index->leftovers, kept);
    return HS_OK;
}

hs_status hs_id_index_seal(struct hs_pool *pool, struct hs_id_index *index, hs_id_repeats *repeats)
{
    for (const struct hs_id_leftovers *left = atomic_exchange(&index->leftovers, NULL); left;
         left = left->next) {
        HS_TRY(hs_check_cancelled(pool->env));
        for (uint32_t i = 0; i < left->list.count; i++) {
            const struct leftover leftover = left->list.at[i];
            const uint32_t indexed = hs_row_of_id(index, leftover.id);
            HS_TRY(indexed == HS_NONE
                       ? hs_id_map_put(pool, &index->numbering.others, leftover.id, leftover.row)
                       : HS_PUSH(pool, repeats, (struct hs_id_repeat){indexed, leftover.row}));
        }
    }
    return HS_OK;
}

static HS_ALWAYS_INLINE uint32_t look_in_cells(const struct hs_id_index *index, uint64_t id)
{
    const uint64_t place = place_of(index, id);
    const struct hs_id_cell *cell = cell_of(index, place);
    const uint64_t up_to_it = cell->places << (CELL_PLACES - 1 - place % CELL_PLACES);
    if (HS_LIKELY(cell->lap == lap_of(index, place) && up_to_it >> (CELL_PLACES - 1)))
        return cell->first_row + (uint32_t)__builtin_popcountll(up_to_it) - 1;
    return hs_id_map_get(&index->numbering.others, id);
}

uint32_t hs_row_of_id(const struct hs_id_index *index, uint64_t id)
{
    return index->cells ? look_in_cells(index, id) : hs_number_of(&index->numbering, id);
}

void hs_rows_of_ids(const struct hs_id_index *index, const uint64_t *ids, uint32_t count,
                    uint32_t *restrict rows)
{
    if (!index->cells) {
        hs_numbers_of(&index->numbering, ids, count, rows);
        return;
    }
    for (uint32_t i = 0; i < HS_MIN(count, LOOK_AHEAD); i++)
        __builtin_prefetch(cell_of(index, place_of(index, ids[i])));
    for (uint32_t i = 0; i < count; i++) {
        if (count - i > LOOK_AHEAD)
            __builtin_prefetch(cell_of(index, place_of(index, ids[i + LOOK_AHEAD])));
        rows[i] = look_in_cells(index, ids[i]);
    }
}

void hs_id_index_clear(struct hs_pool *pool, struct hs_id_index *index)
{
    hs_free(pool, index->cells);
    hs_free(pool, index->numbering.slots);
    hs_free(pool, index->numbering.pages);
    hs_id_map_clear(pool, &index->numbering.others);
    *index = (struct hs_id_index){0};
}
