/* Growable arrays. A zeroed one is empty. Growing moves the items, so keep indexes, not pointers.
 * The macros evaluate `array` more than once. */
#ifndef HS_BASE_ARRAY_H
#define HS_BASE_ARRAY_H

#include <string.h>

#include "base/pool.h"

#define HS_ARRAY(type)                                                                                       \
    struct {                                                                                                 \
        type *at; /* NOLINT(bugprone-macro-parentheses): a type cannot be in parentheses. */                 \
        uint32_t count, capacity;                                                                            \
    }

typedef HS_ARRAY(char) hs_array;
typedef HS_ARRAY(uint8_t) hs_u8_array;
typedef HS_ARRAY(uint32_t) hs_u32_array;
typedef HS_ARRAY(uint64_t) hs_u64_array;
typedef HS_ARRAY(int64_t) hs_i64_array;

/* Any array, seen without its item type. */
static inline hs_array hs_array_untyped(const void *array)
{
    hs_array untyped;
    memcpy(&untyped, array, sizeof untyped);
    return untyped;
}

hs_status hs_array_grow(struct hs_pool *pool, void *array, size_t item_size, uint64_t capacity);
hs_status hs_array_extend(struct hs_pool *pool, void *array, size_t item_size, uint64_t count);
hs_status hs_array_append(struct hs_pool *pool, void *array, size_t item_size, const void *items,
                          size_t count);

/* Makes room for `extra` more items. */
#define HS_RESERVE(pool, array, extra)                                                                       \
    (HS_LIKELY((uint64_t)(array)->count + (extra) <= (array)->capacity)                                      \
         ? HS_OK                                                                                             \
         : hs_array_grow(pool, array, sizeof *(array)->at, (uint64_t)(array)->count + (extra)))

/* Appends one item. */
#define HS_PUSH(pool, array, ...)                                                                            \
    (HS_RESERVE(pool, array, 1) != HS_OK                                                                     \
         ? HS_NOMEM                                                                                          \
         : ((array)->at[(array)->count] = (__VA_ARGS__), (array)->count++, HS_OK))

/* Appends a copy of `item_count` items. */
#define HS_APPEND(pool, array, items, item_count)                                                            \
    hs_array_append(pool, array, sizeof *(array)->at, items, item_count)

/* Appends zeroed items until there are at least `item_count`. */
#define HS_EXTEND(pool, array, item_count) hs_array_extend(pool, array, sizeof *(array)->at, item_count)

/* Says that about `extra` items will soon be appended. */
#define HS_EXPECT(pool, array, extra)                                                                        \
    hs_expect_writes(pool, (array)->at, (array)->count, extra, sizeof *(array)->at)

#define HS_LAST(array) ((array)->at[(array)->count - 1])

#endif
