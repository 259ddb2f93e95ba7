/* Numbers the objects of a heap in the order in which their addresses are first mentioned. This is the
 * inner loop of a big load, so it uses a table with a slot for every 16 bytes of address space, where a
 * look-up is one read and has no branch to mispredict.
 *
 * The table's size comes from the size of the input, never from an id, so addresses wrap around it. Each
 * stretch of it belongs to the first page of addresses that lands there. Ids of other pages, and the second
 * of two that share a slot, go to an hs_id_map: any ids work, and those that are not addresses are slower. */
#ifndef HS_BASE_NUMBERING_H
#define HS_BASE_NUMBERING_H

#include "base/id_map.h"

/* Numbers stay below this, because a slot spends a bit on which half of its 16 bytes is meant. */
#define HS_NUMBERING_LIMIT ((uint32_t)INT32_MAX)

struct hs_numbering {
    uint32_t *slots; /* 0, or (number + 1) * 2 + half. */
    uint64_t *pages; /* By stretch: 0, or page + 1. */
    size_t slot_mask;
    struct hs_id_map others;
};

/* The table takes one to two times `input_size` of address space. Only the parts in use become resident. */
hs_status hs_numbering_open(struct hs_pool *pool, struct hs_numbering *numbering, uint64_t input_size);

/* Gives the number of each id. A new id takes *next, which then goes up by one. */
hs_status hs_number_ids(struct hs_pool *pool, struct hs_numbering *numbering, const uint64_t *ids,
                        uint32_t count, uint32_t *next, uint32_t *numbers);

/* Instead of hs_number_ids, for threads that know the numbers: gives the ids those from `first` on, up to one
 * whose slot is taken. Says how many it got through. `is_cold` unless it has just stopped before them. */
uint32_t hs_claim_slots(const struct hs_numbering *numbering, const uint64_t *ids, uint32_t count,
                        uint32_t first, bool is_cold);

/* Says that the addresses in the `span` bytes after `id` will soon be mentioned. */
void hs_numbering_expect(struct hs_pool *pool, struct hs_numbering *numbering, uint64_t id, uint64_t span);

/* HS_NONE if the id was never mentioned. */
uint32_t hs_number_of(const struct hs_numbering *numbering, uint64_t id);

/* The same for many ids, whose look-ups then wait for memory together. */
void hs_numbers_of(const struct hs_numbering *numbering, const uint64_t *ids, uint32_t count,
                   uint32_t *numbers);

#endif
