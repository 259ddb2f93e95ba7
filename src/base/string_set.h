/* Each distinct run of bytes, stored once and known by a small number. A zeroed set is empty. */
#ifndef HS_BASE_STRING_SET_H
#define HS_BASE_STRING_SET_H

#include "base/arena.h"
#include "base/array.h"

/* Counts from 1 in order of first use. 0 is the absent string, SQL's NULL. */
typedef uint32_t hs_string;

struct hs_string_entry {
    const uint8_t *data;
    uint32_t size, hash;
};

struct hs_strings {
    struct hs_arena text;
    HS_ARRAY(struct hs_string_entry) entries;
    hs_string *slots;
    size_t mask;
    uint64_t seed;
};

hs_status hs_strings_add(struct hs_pool *pool, struct hs_strings *strings, struct hs_bytes bytes,
                         hs_string *id);

/* 0 if the bytes were never added. */
hs_string hs_strings_find(const struct hs_strings *strings, struct hs_bytes bytes);

/* For looking in several sets with one hash. Their pools must have the seed of `env`. */
struct hs_hashed {
    struct hs_bytes bytes;
    uint32_t hash;
};

struct hs_hashed hs_hashed(const struct hs_env *env, struct hs_bytes bytes);
hs_string hs_strings_find_hashed(const struct hs_strings *strings, struct hs_hashed text);
hs_status hs_strings_add_hashed(struct hs_pool *pool, struct hs_strings *strings, struct hs_hashed text,
                                hs_string *id);

/* The bytes never move, and a NUL follows them. */
static inline struct hs_bytes hs_strings_get(const struct hs_strings *strings, hs_string id)
{
    return id ? hs_bytes_at(strings->entries.at[id - 1].data, strings->entries.at[id - 1].size) : HS_ABSENT;
}

/* Sorts ids by their bytes. 0 goes first. */
void hs_strings_sort(const struct hs_strings *strings, hs_string *ids, size_t count);

#endif
