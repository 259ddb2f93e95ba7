/* A map from a key of several numbers to a row number. A zeroed dictionary is empty. */
#ifndef HS_BASE_DICT_H
#define HS_BASE_DICT_H

#include "base/string_set.h"

struct hs_dict {
    struct hs_strings keys;
    hs_u32_array values;
};

/* The key made of these numbers. It lives to the end of the enclosing block. */
#define HS_KEY(...) hs_bytes_at((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

/* Points *slot at the key's value, which is HS_NONE for a new key. Valid until the next call. */
static inline hs_status hs_dict_slot(struct hs_pool *pool, struct hs_dict *dict, struct hs_bytes key,
                                     uint32_t **slot)
{
    hs_string id;
    HS_TRY(HS_RESERVE(pool, &dict->values, 1));
    HS_TRY(hs_strings_add(pool, &dict->keys, key, &id));
    if (id > dict->values.count)
        dict->values.at[dict->values.count++] = HS_NONE;
    *slot = &dict->values.at[id - 1];
    return HS_OK;
}

/* HS_NONE if the key is not there. */
static inline uint32_t hs_dict_get(const struct hs_dict *dict, struct hs_bytes key)
{
    hs_string id = hs_strings_find(&dict->keys, key);
    return id && id <= dict->values.count ? dict->values.at[id - 1] : HS_NONE;
}

#endif
