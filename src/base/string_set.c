#include "base/string_set.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint32_t hash_of(uint64_t seed, struct hs_bytes bytes)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

struct hs_hashed hs_hashed(const struct hs_env *env, struct hs_bytes bytes)
{
    return (struct hs_hashed){bytes, hash_of(env->hash_seed, bytes)};
}

/* The slot that holds the bytes, or the free one where they would go. */
static hs_string *probe(const struct hs_strings *strings, struct hs_bytes bytes, uint32_t hash)
{
    for (size_t slot = hash & strings->mask;; slot = (slot + 1) & strings->mask) {
        hs_string id = strings->slots[slot];
        if (!id || (strings->entries.at[id - 1].hash == hash && hs_equal(hs_strings_get(strings, id), bytes)))
            return &strings->slots[slot];
    }
}

static hs_status grow(struct hs_pool *pool, struct hs_strings *strings)
{
    size_t capacity = strings->slots ? 2 * (strings->mask + 1) : 16;
    hs_string *slots = hs_alloc(pool, capacity, sizeof *slots);
    if (!slots)
        return HS_NOMEM;
    hs_free(pool, strings->slots);
    strings->slots = slots;
    strings->mask = capacity - 1;
    strings->seed = pool->env->hash_seed;
    for (hs_string id = 1; id <= strings->entries.count; id++) {
        size_t slot = strings->entries.at[id - 1].hash;
        while (slots[slot & strings->mask])
            slot++;
        slots[slot & strings->mask] = id;
    }
    return HS_OK;
}

static HS_ALWAYS_INLINE hs_status add(struct hs_pool *pool, struct hs_strings *strings, struct hs_bytes bytes,
                                      uint32_t hash, hs_string *id)
{
    *id = 0;
    if (!bytes.data)
        return HS_OK;
    if (strings->entries.count >= strings->mask / 2)
        HS_TRY(grow(pool, strings));
    hs_string *slot = probe(strings, bytes, hash);
    if (!*slot) {
        const uint8_t *copy = hs_arena_copy(pool, &strings->text, bytes);
        if (!copy)
            return HS_NOMEM;
        HS_TRY(HS_PUSH(pool, &strings->entries, (struct hs_string_entry){copy, (uint32_t)bytes.size, hash}));
        *slot = strings->entries.count;
    }
    *id = *slot;
    return HS_OK;
}

hs_status hs_strings_add(struct hs_pool *pool, struct hs_strings *strings, struct hs_bytes bytes,
                         hs_string *id)
{
    return add(pool, strings, bytes, hash_of(pool->env->hash_seed, bytes), id);
}

hs_status hs_strings_add_hashed(struct hs_pool *pool, struct hs_strings *strings, struct hs_hashed text,
                                hs_string *id)
{
    return add(pool, strings, text.bytes, text.hash, id);
}

hs_string hs_strings_find_hashed(const struct hs_strings *strings, struct hs_hashed text)
{
    return text.bytes.data && strings->slots ? *probe(strings, text.bytes, text.hash) : 0;
}

hs_string hs_strings_find(const struct hs_strings *strings, struct hs_bytes bytes)
{
    return bytes.data && strings->slots ? *probe(strings, bytes, hash_of(strings->seed, bytes)) : 0;
}

static int compare_ids(const void *left, const void *right, void *strings)
{
    hs_string a = *(const hs_string *)left;
    hs_string b = *(const hs_string *)right;
    return a && b ? hs_compare(hs_strings_get(strings, a), hs_strings_get(strings, b)) : !!a - !!b;
}

void hs_strings_sort(const struct hs_strings *strings, hs_string *ids, size_t count)
{
    if (count)
        qsort_r(ids, count, sizeof *ids, compare_ids, (void *)strings);
}
