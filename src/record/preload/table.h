/* A hash table keyed by addresses, with removal, that one thread may search while another changes it. Unlike
 * the containers in base, it never calls malloc. A zeroed table is empty. */
#ifndef RECORD_PRELOAD_TABLE_H
#define RECORD_PRELOAD_TABLE_H

#include <stdatomic.h>

#include "base/common.h"

/* What one sampled allocation stands for. */
struct sample {
    uint64_t bytes;
    uint32_t count : 31;
    uint32_t is_gauged : 1;
    uint32_t account; /* 0 if it is only in its heap's gauge. */
};

struct guarded_block {
    uint64_t size : 56;
    uint64_t front_shift : 7; /* It starts 1 << front_shift bytes into its allocation. */
    uint64_t is_freed : 1;
    uint32_t allocated_by, freed_by;
};

struct entry {
    uint64_t key; /* 0 marks a free entry. */
    union {
        struct sample sample;
        struct guarded_block block;
        uint32_t record;
    };
};

struct slots {
    size_t mask;
    struct entry at[];
};

struct table {
    struct slots *_Atomic slots;
    atomic_uint moves; /* Odd while entries are moving. */
    size_t count;
};

/* NULL if the key is not there. An entry stays where it is until the table next changes. */
struct entry *table_find(const struct table *table, uint64_t key);

/* Adds a key that is not there yet, and leaves the rest of its entry to the caller. NULL without memory. */
struct entry *table_add(struct table *table, uint64_t key);
void table_remove(struct table *table, struct entry *entry);
void table_clear(struct table *table);

/* The entry after `previous`, or the first if that is NULL. NULL after the last. */
struct entry *table_next(const struct table *table, struct entry *previous);

/* Needs no lock. It errs only towards true, when it overlaps a change. */
bool table_may_hold(const struct table *table, uint64_t key);

/* Private pages, or NULL. */
void *map_zeros(size_t size);

/* Makes room in a mapped array for one more than `count` items. `array` points to its pointer. */
bool map_reserve(void *array, size_t *capacity, size_t count, size_t item_size);

#endif
