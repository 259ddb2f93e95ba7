#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

struct keyed_rows {
    uint64_t *keys;
    uint32_t *rows;
};

static void distribute(struct keyed_rows from, struct keyed_rows to, size_t count, unsigned shift)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[from.keys[i] >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
        total += next[digit];
        next[digit] = total - next[digit];
    }
    for (size_t i = 0; i < count; i++) {
        size_t place = next[from.keys[i] >> shift & (DIGITS - 1)]++;
        to.keys[place] = from.keys[i];
        to.rows[place] = from.rows[i];
    }
}

hs_status hs_sort_by_key(struct hs_env *env, uint64_t *keys, uint32_t *rows, size_t count)
{
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= keys[i] ^ keys[0];
        sorted &= keys[i - 1] <= keys[i];
    }
    if (sorted)
        return HS_OK;

    struct hs_pool scratch = hs_pool_new(env);
    struct keyed_rows from = {keys, rows};
    struct keyed_rows to = {hs_alloc(&scratch, count, sizeof *keys), hs_alloc(&scratch, count, sizeof *rows)};
    hs_status status = to.keys && to.rows ? HS_OK : HS_NOMEM;
    while (varying && status == HS_OK) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        distribute(from, to, count, shift);
        struct keyed_rows emptied = from;
        from = to;
        to = emptied;
        status = hs_check_cancelled(env);
    }
    if (from.keys != keys) {
        memcpy(keys, from.keys, count * sizeof *keys);
        memcpy(rows, from.rows, count * sizeof *rows);
    }
    hs_pool_clear(&scratch);
    return status;
}

static int compare_rows(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void hs_sort_rows(uint32_t *rows, size_t count)
{
    size_t moves_left = 8 * count; /* Insertion is quadratic, so it gives up early. */
    for (size_t i = 1; i < count; i++) {
        uint32_t row = rows[i];
        size_t place = i;
        for (; place && rows[place - 1] > row; place--)
            rows[place] = rows[place - 1];
        rows[place] = row;
        if (i - place > moves_left) {
            qsort(rows, count, sizeof *rows, compare_rows);
            return;
        }
        moves_left -= i - place;
    }
}
