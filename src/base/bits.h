/* Sets of row numbers, at one bit a row. A zeroed set is empty. */
#ifndef HS_BASE_BITS_H
#define HS_BASE_BITS_H

#include "base/array.h"

struct hs_bits {
    hs_u64_array words;
};

static inline bool hs_bits_has(const struct hs_bits *bits, uint32_t position)
{
    return position / 64 < bits->words.count && bits->words.at[position / 64] >> position % 64 & 1;
}

static inline uint64_t hs_bits_word(const struct hs_bits *bits, uint32_t word)
{
    return word < bits->words.count ? bits->words.at[word] : 0;
}

/* Makes room for the positions below `end`. */
static inline hs_status hs_bits_cover(struct hs_pool *pool, struct hs_bits *bits, uint64_t end)
{
    uint64_t words = (end + 63) / 64;
    return HS_LIKELY(words <= bits->words.count) ? HS_OK : HS_EXTEND(pool, &bits->words, words);
}

/* For these two, the position must be covered. */
static inline void hs_bits_set(struct hs_bits *bits, uint32_t position)
{
    bits->words.at[position / 64] |= (uint64_t)1 << position % 64;
}

static inline void hs_bits_clear(struct hs_bits *bits, uint32_t position)
{
    bits->words.at[position / 64] &= ~((uint64_t)1 << position % 64);
}

static inline hs_status hs_bits_add(struct hs_pool *pool, struct hs_bits *bits, uint32_t position)
{
    if (position / 64 >= bits->words.count)
        HS_TRY(HS_EXTEND(pool, &bits->words, position / 64 + 1));
    hs_bits_set(bits, position);
    return HS_OK;
}

/* Adds the members of `more`. */
static inline hs_status hs_bits_add_all(struct hs_pool *pool, struct hs_bits *bits,
                                        const struct hs_bits *more)
{
    HS_TRY(HS_EXTEND(pool, &bits->words, more->words.count));
    for (uint32_t word = 0; word < more->words.count; word++)
        bits->words.at[word] |= more->words.at[word];
    return HS_OK;
}

/* The first member from `position` on, or `end` if there is none. */
static inline uint32_t hs_bits_next(const struct hs_bits *bits, uint32_t position, uint32_t end)
{
    uint64_t wanted = ~(uint64_t)0 << position % 64;
    for (uint32_t word = position / 64; word < bits->words.count; word++, wanted = ~(uint64_t)0)
        if (bits->words.at[word] & wanted)
            return word * 64 + (uint32_t)__builtin_ctzll(bits->words.at[word] & wanted);
    return end;
}

/* A set that is filled in ascending order and can count its members up to any position. That count is an
 * index into an array that has an item for the members only. */
struct hs_marks {
    struct hs_bits bits;
    hs_u32_array before; /* By word: the members in earlier words. */
    uint32_t count;
};

hs_status hs_marks_cover(struct hs_pool *pool, struct hs_marks *marks, uint32_t position);

static inline hs_status hs_marks_add(struct hs_pool *pool, struct hs_marks *marks, uint32_t position)
{
    if (position / 64 >= marks->before.count)
        HS_TRY(hs_marks_cover(pool, marks, position));
    hs_bits_set(&marks->bits, position);
    marks->count++;
    return HS_OK;
}

/* Adds the members of `more`, moved up by `position`. None of the old ones lies that high. */
hs_status hs_marks_append(struct hs_pool *pool, struct hs_marks *marks, uint32_t position,
                          const struct hs_bits *more);

/* Counts again, after `bits` has been changed directly from `position` on. */
hs_status hs_marks_recount(struct hs_pool *pool, struct hs_marks *marks, uint32_t position);

/* How many members lie below `position`. */
static inline uint32_t hs_marks_below(const struct hs_marks *marks, uint32_t position)
{
    if (position / 64 >= marks->before.count)
        return marks->count;
    uint64_t earlier = marks->bits.words.at[position / 64] & (((uint64_t)1 << position % 64) - 1);
    return marks->before.at[position / 64] + (uint32_t)__builtin_popcountll(earlier);
}

/* The last member that is not above `position`. There must be one. */
uint32_t hs_marks_floor(const struct hs_marks *marks, uint32_t position);

#endif
