/* The rows of ids that are listed before any is looked up, by several threads at once.
 *
 * Most collectors dump objects in the order of their addresses. Then 64 places in a row need only a cell,
 * which has a bit for each place where an object starts, and the row of the first. That is a thirty-second of
 * the heap, so look-ups mostly hit the cache. As in numbering.h, which serves for ids in any other order,
 * addresses wrap around the table, and ids that find their place taken go to an hs_id_map. */
#ifndef HS_BASE_ID_INDEX_H
#define HS_BASE_ID_INDEX_H

#include "base/numbering.h"

/* What a first look at the ids has found. It affects only speed and memory. */
struct hs_id_census {
    uint64_t count, lowest, highest;
    uint64_t bits;     /* Of all ids together. */
    uint64_t descents; /* Ids below the one before. */
};

struct hs_id_index {
    struct hs_id_cell *cells; /* NULL if the ids are in no order. */
    unsigned id_shift, cell_bits;
    uint64_t lowest;
    struct hs_numbering numbering; /* Beside cells, it has only `others`. */
    struct hs_id_leftovers *_Atomic leftovers;
};

/* Rows must stay below HS_NUMBERING_LIMIT. */
hs_status hs_id_index_open(struct hs_pool *pool, struct hs_id_index *index, struct hs_id_census census);

/* Gives the ids the rows from `first_row` on. Threads may call it together, each with its own `scratch`,
 * whose blocks must last until the index is sealed. */
hs_status hs_id_index_add(struct hs_pool *scratch, struct hs_id_index *index, const uint64_t *ids,
                          uint32_t count, uint32_t first_row);

/* Two rows with one id. Which of them the index has depends on the threads. */
struct hs_id_repeat {
    uint32_t indexed, other;
};

typedef HS_ARRAY(struct hs_id_repeat) hs_id_repeats;

/* After the last id. Appends to `repeats`, in no order. */
hs_status hs_id_index_seal(struct hs_pool *pool, struct hs_id_index *index, hs_id_repeats *repeats);

/* HS_NONE for an id that is not there. */
uint32_t hs_row_of_id(const struct hs_id_index *index, uint64_t id);

/* The same for many ids, whose look-ups then wait for memory together. */
void hs_rows_of_ids(const struct hs_id_index *index, const uint64_t *ids, uint32_t count, uint32_t *rows);

void hs_id_index_clear(struct hs_pool *pool, struct hs_id_index *index);

#endif
