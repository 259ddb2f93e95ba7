#include "base/numbering.h"

enum { BYTES_PER_SLOT = 16, STRETCH_SLOTS = 256, LOOK_AHEAD = 192 };

static uint64_t slot_of(uint64_t id)
{
    return hs_id_key(id) / 2;
}

static uint32_t half_of(uint64_t id)
{
    return hs_id_key(id) % 2;
}

static uint64_t page_tag(uint64_t id)
{
    return slot_of(id) / STRETCH_SLOTS + 1;
}

static HS_ALWAYS_INLINE void prefetch_slot(const struct hs_numbering *numbering, uint64_t id)
{
    size_t slot = slot_of(id) & numbering->slot_mask;
    __builtin_prefetch(&numbering->slots[slot]);
    __builtin_prefetch(&numbering->pages[slot / STRETCH_SLOTS]);
}

static HS_ALWAYS_INLINE void prefetch_first_slots(const struct hs_numbering *numbering, const uint64_t *ids,
                                                  uint32_t count)
{
    for (uint32_t i = 0; i < HS_MIN(count, LOOK_AHEAD); i++)
        prefetch_slot(numbering, ids[i]);
}

/* Fresh memory that is read before it is written takes two page faults, and the second interrupts the other
 * thread. The table is not aligned to pages of memory, so a stretch can lie on two. */
static void touch_stretch(volatile uint32_t *slots)
{
    slots[0] = 0;
    slots[STRETCH_SLOTS - 1] = 0;
}

hs_status hs_numbering_open(struct hs_pool *pool, struct hs_numbering *numbering, uint64_t input_size)
{
    /* Speed is not worth running into the memory limit. */
    uint64_t bytes = pool->env->memory_limit ? HS_MIN(input_size, pool->env->memory_limit / 8) : input_size;
    size_t slots = STRETCH_SLOTS;
    while (slots < bytes / sizeof *numbering->slots)
        slots *= 2;
    *numbering = (struct hs_numbering){
        .slots = hs_alloc(pool, slots, sizeof *numbering->slots),
        .pages = hs_alloc(pool, slots / STRETCH_SLOTS, sizeof *numbering->pages),
        .slot_mask = slots - 1,
    };
    return numbering->slots && numbering->pages ? HS_OK : HS_NOMEM;
}

static __attribute__((noinline)) hs_status number_other(struct hs_pool *pool, struct hs_id_map *others,
                                                        uint64_t id, uint32_t next, uint32_t *number)
{
    *number = hs_id_map_get(others, id);
    if (*number != HS_NONE)
        return HS_OK;
    *number = next;
    return hs_id_map_put(pool, others, id, next);
}

hs_status hs_number_ids(struct hs_pool *pool, struct hs_numbering *numbering, const uint64_t *ids,
                        uint32_t count, uint32_t *next, uint32_t *numbers)
{
    if ((uint64_t)*next + count > HS_NUMBERING_LIMIT)
        return hs_fail(pool->env, HS_LIMIT, "more than %u objects", HS_NUMBERING_LIMIT);
    const struct hs_numbering table = *numbering; /* A copy stays in registers. */
    uint32_t unused = *next;
    prefetch_first_slots(&table, ids, count);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            prefetch_slot(&table, ids[i + LOOK_AHEAD]);
        const uint64_t id = ids[i];
        const size_t slot = slot_of(id) & table.slot_mask;
        uint64_t *page = &table.pages[slot / STRETCH_SLOTS];
        if (!HS_LIKELY(*page)) {
            *page = page_tag(id);
            touch_stretch(&table.slots[slot - slot % STRETCH_SLOTS]);
        }
        const uint32_t is_new = table.slots[slot] == 0;
        const uint32_t entry = table.slots[slot] | (((unused + 1) * 2 + half_of(id)) & -is_new);
        if (HS_LIKELY(*page == page_tag(id)) && HS_LIKELY(entry % 2 == half_of(id))) {
            table.slots[slot] = entry;
            numbers[i] = entry / 2 - 1;
            unused += is_new;
        } else {
            HS_TRY(number_other(pool, &numbering->others, id, unused, &numbers[i]));
            unused += numbers[i] == unused;
        }
    }
    *next = unused;
    return HS_OK;
}

uint32_t hs_claim_slots(const struct hs_numbering *numbering, const uint64_t *ids, uint32_t count,
                        uint32_t first, bool is_cold)
{
    const struct hs_numbering table = *numbering;
    if (is_cold)
        prefetch_first_slots(&table, ids, count);
    for (uint32_t i = 0; i < count; i++) {
        if (count - i > LOOK_AHEAD)
            prefetch_slot(&table, ids[i + LOOK_AHEAD]);
        const size_t slot = slot_of(ids[i]) & table.slot_mask;
        uint64_t *page = &table.pages[slot / STRETCH_SLOTS];
        uint64_t tag = __atomic_load_n(page, __ATOMIC_RELAXED);
        if (!tag && __atomic_compare_exchange_n(page, &tag, page_tag(ids[i]), false, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED))
            tag = page_tag(ids[i]);
        if (tag != page_tag(ids[i]) ||
            !__atomic_compare_exchange_n(&table.slots[slot], &(uint32_t){0},
                                         (first + i + 1) * 2 + half_of(ids[i]), false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED))
            return i;
    }
    return count;
}

void hs_numbering_expect(struct hs_pool *pool, struct hs_numbering *numbering, uint64_t id, uint64_t span)
{
    hs_expect_writes(pool, numbering->slots, slot_of(id) & numbering->slot_mask, span / BYTES_PER_SLOT,
                     sizeof *numbering->slots);
}

uint32_t hs_number_of(const struct hs_numbering *numbering, uint64_t id)
{
    size_t slot = slot_of(id) & numbering->slot_mask;
    uint32_t entry = numbering->slots[slot];
    if (entry && numbering->pages[slot / STRETCH_SLOTS] == page_tag(id) && entry % 2 == half_of(id))
        return entry / 2 - 1;
    return hs_id_map_get(&numbering->others, id);
}

void hs_numbers_of(const struct hs_numbering *numbering, const uint64_t *ids, uint32_t count,
                   uint32_t *numbers)
{
    prefetch_first_slots(numbering, ids, count);
    for (uint32_t i = 0; i < count; i++) {
        if (count - i > LOOK_AHEAD)
            prefetch_slot(numbering, ids[i + LOOK_AHEAD]);
        numbers[i] = hs_number_of(numbering, ids[i]);
    }
}
