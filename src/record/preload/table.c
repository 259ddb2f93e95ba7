#include "record/preload/table.h"

#include "record/preload/next.h"

#include <string.h>

enum { FIRST_CAPACITY = 512 };

void *map_zeros(size_t size)
{
    void *pages = next.mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

bool map_reserve(void *array, size_t *capacity, size_t count, size_t item_size)
{
    if (count < *capacity)
        return true;
    void *items;
    memcpy(&items, array, sizeof items);
    size_t grown = items ? 2 * *capacity : FIRST_CAPACITY;
    items = items ? next.mremap(items, *capacity * item_size, grown * item_size, MREMAP_MAYMOVE)
                  : map_zeros(grown * item_size);
    if (!items || items == MAP_FAILED)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return true;
}

static size_t size_of_slots(size_t capacity)
{
    return sizeof(struct slots) + capacity * sizeof(struct entry);
}

static size_t home_of(uint64_t key, size_t mask)
{
    uint64_t hash = key * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U >> 32 & mask;
}

static uint64_t key_of(const struct entry *entry)
{
    return __atomic_load_n(&entry->key, __ATOMIC_RELAXED);
}

/* The entry that holds `key`, or the free one where it would go. */
static inline struct entry *probe(struct slots *slots, uint64_t key)
{
    size_t mask = __atomic_load_n(&slots->mask, __ATOMIC_RELAXED);
    for (size_t slot = home_of(key, mask);; slot = (slot + 1) & mask) {
        uint64_t found = key_of(&slots->at[slot]);
        if (found == key || !found)
            return &slots->at[slot];
    }
}

struct entry *table_find(const struct table *table, uint64_t key)
{
    struct slots *slots = table->slots;
    struct entry *entry = slots && key ? probe(slots, key) : NULL;
    return entry && key_of(entry) == key ? entry : NULL;
}

bool table_may_hold(const struct table *table, uint64_t key)
{
    unsigned moves = atomic_load_explicit(&table->moves, memory_order_acquire);
    bool is_found = table_find(table, key) != NULL;
    atomic_thread_fence(memory_order_acquire);
    return is_found || moves % 2 || moves != atomic_load_explicit(&table->moves, memory_order_relaxed);
}

static void begin_or_end_moving(struct table *table)
{
    unsigned moves = atomic_load_explicit(&table->moves, memory_order_relaxed);
    atomic_store_explicit(&table->moves, moves + 1, memory_order_release);
    atomic_thread_fence(memory_order_release);
}

struct entry *table_next(const struct table *table, struct entry *previous)
{
    struct slots *slots = table->slots;
    if (!slots)
        return NULL;
    for (struct entry *entry = previous ? previous + 1 : slots->at; entry <= slots->at + slots->mask; entry++)
        if (entry->key)
            return entry;
    return NULL;
}

/* Another thread may still be searching the old slots, so they stay mapped, as zeros. */
static void replace_slots(struct table *table, struct slots *slots)
{
    struct slots *old = table->slots;
    begin_or_end_moving(table);
    table->slots = slots;
    if (old)
        madvise(old, size_of_slots(old->mask + 1), MADV_DONTNEED);
    begin_or_end_moving(table);
}

static bool grow(struct table *table)
{
    size_t capacity = table->slots ? 2 * (table->slots->mask + 1) : FIRST_CAPACITY;
    struct slots *slots = map_zeros(size_of_slots(capacity));
    if (!slots)
        return false;
    slots->mask = capacity - 1;
    for (struct entry *entry = NULL; (entry = table_next(table, entry));)
        *probe(slots, entry->key) = *entry;
    replace_slots(table, slots);
    return true;
}

struct entry *table_add(struct table *table, uint64_t key)
{
    if ((!table->slots || table->count > table->slots->mask / 8 * 5) && !grow(table))
        return NULL;
    struct entry *entry = probe(table->slots, key);
    __atomic_store_n(&entry->key, key, __ATOMIC_RELAXED);
    table->count++;
    return entry;
}

/* Later entries move back into the gap, if that does not put them before their home. */
void table_remove(struct table *table, struct entry *entry)
{
    struct slots *slots = table->slots;
    size_t mask = slots->mask;
    size_t gap = (size_t)(entry - slots->at);
    begin_or_end_moving(table);
    for (size_t slot = (gap + 1) & mask; slots->at[slot].key; slot = (slot + 1) & mask) {
        if (((slot - home_of(slots->at[slot].key, mask)) & mask) >= ((slot - gap) & mask)) {
            slots->at[gap] = slots->at[slot];
            gap = slot;
        }
    }
    slots->at[gap].key = 0;
    table->count--;
    begin_or_end_moving(table);
}

void table_clear(struct table *table)
{
    replace_slots(table, NULL);
    table->count = 0;
}
