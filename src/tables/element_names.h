/* The names `[0]`, `[1]` and so on of the elements of HPROF arrays. There can be hundreds of millions, so
 * they are not interned: a string id with its highest bit set stands for one. */
#ifndef HS_TABLES_ELEMENT_NAMES_H
#define HS_TABLES_ELEMENT_NAMES_H

#include "base/string_set.h"

#define HS_FIRST_ELEMENT_NAME 0x80000000U

static inline hs_string hs_element_name(uint32_t index)
{
    return HS_FIRST_ELEMENT_NAME | index;
}

static inline bool hs_is_element_name(int64_t string)
{
    return string >= HS_FIRST_ELEMENT_NAME;
}

static inline uint32_t hs_element_index(int64_t name)
{
    return (uint32_t)(name - HS_FIRST_ELEMENT_NAME);
}

/* 0 unless the text is exactly such a name. */
static inline hs_string hs_parse_element_name(struct hs_bytes text)
{
    if (text.size < 3 || text.data[0] != '[' || text.data[text.size - 1] != ']' ||
        (text.data[1] == '0' && text.size > 3))
        return 0;
    uint64_t index = 0;
    for (size_t i = 1; i + 1 < text.size; i++) {
        index = index * 10 + (uint64_t)(text.data[i] - '0');
        if (text.data[i] < '0' || text.data[i] > '9' || index >= HS_FIRST_ELEMENT_NAME)
            return 0;
    }
    return hs_element_name((uint32_t)index);
}

#endif
