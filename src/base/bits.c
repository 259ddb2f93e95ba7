#include "base/bits.h"

hs_status hs_marks_cover(struct hs_pool *pool, struct hs_marks *marks, uint32_t position)
{
    while (marks->before.count <= position / 64) {
        HS_TRY(HS_PUSH(pool, &marks->bits.words, 0));
        HS_TRY(HS_PUSH(pool, &marks->before, marks->count));
    }
    return HS_OK;
}

hs_status hs_marks_recount(struct hs_pool *pool, struct hs_marks *marks, uint32_t position)
{
    if (position / 64 < marks->before.count) {
        marks->before.count = position / 64;
        marks->count = marks->before.at[position / 64];
    }
    while (marks->before.count < marks->bits.words.count) {
        uint64_t word = marks->bits.words.at[marks->before.count];
        HS_TRY(HS_PUSH(pool, &marks->before, marks->count));
        marks->count += (uint32_t)__builtin_popcountll(word);
    }
    return HS_OK;
}

static uint32_t highest_member(uint32_t word, uint64_t bits)
{
    return word * 64 + 63 - (uint32_t)__builtin_clzll(bits);
}

hs_status hs_marks_append(struct hs_pool *pool, struct hs_marks *marks, uint32_t position,
                          const struct hs_bits *more)
{
    uint32_t count = more->words.count;
    while (count && !more->words.at[count - 1])
        count--;
    if (!count)
        return HS_OK;
    HS_TRY(hs_bits_cover(pool, &marks->bits,
                         (uint64_t)position + highest_member(count - 1, more->words.at[count - 1]) + 1));
    uint64_t *words = marks->bits.words.at + position / 64;
    uint64_t carried = 0;
    for (uint32_t i = 0; i < count; i++) {
        words[i] |= more->words.at[i] << position % 64 | carried;
        carried = more->words.at[i] >> 1 >> (63 - position % 64);
    }
    if (carried)
        words[count] = carried;
    return hs_marks_recount(pool, marks, position);
}

uint32_t hs_marks_floor(const struct hs_marks *marks, uint32_t position)
{
    const uint64_t *words = marks->bits.words.at;
    uint32_t word = position / 64;
    if (word >= marks->before.count)
        return highest_member(marks->before.count - 1, words[marks->before.count - 1]);
    uint64_t here = words[word] & ~(uint64_t)0 >> (63 - position % 64);
    if (here)
        return highest_member(word, here);

    /* A gap may be millions long: search for the last word that has fewer members before it. */
    uint32_t low = words[word - 1] ? word - 1 : 0;
    for (uint32_t high = word; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (marks->before.at[middle] < marks->before.at[word])
            low = middle;
        else
            high = middle;
    }
    return highest_member(low, words[low]);
}
