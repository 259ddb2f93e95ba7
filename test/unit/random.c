#include "random.h"

#include "testing.h"

static uint64_t state;

void random_seed(uint64_t seed)
{
    state = seed;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

uint32_t random_below(size_t end)
{
    return (uint32_t)((random_bits() >> 32) * end >> 32);
}

bool one_in(uint32_t times)
{
    return random_below(times) == 0;
}

int64_t random_integer(void)
{
    static const int64_t limits[] = {0,         INT16_MIN,  INT16_MAX, INT32_MIN,
                                     INT32_MAX, UINT32_MAX, INT64_MIN, INT64_MAX};
    if (one_in(3)) {
        int64_t limit = RANDOM_ITEM(limits);
        return hs_wrapping_add(limit, (int64_t)random_below(3) - 1);
    }
    unsigned shift = random_below(64);
    uint64_t bits = random_bits() >> shift;
    return (int64_t)(one_in(4) ? ~bits : bits);
}

struct hs_bytes random_bytes(size_t size)
{
    uint8_t *data = scratch_array(size, 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)random_bits();
    return hs_bytes_at(data, size);
}
