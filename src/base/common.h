/* Small vocabulary that every folder shares. */
#ifndef HS_BASE_COMMON_H
#define HS_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* No row, no index, no value. Row numbers stay below it. */
#define HS_NONE UINT32_MAX

#define HS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HS_MAX(a, b) ((a) > (b) ? (a) : (b))

#define HS_LIKELY(condition) __builtin_expect(!!(condition), 1)
/* A function that only prefetches needs this too, or GCC drops its calls as having no effect. */
#define HS_ALWAYS_INLINE inline __attribute__((always_inline))
#define HS_PRINTF(format_position, first) __attribute__((format(printf, format_position, first)))

/* From `begin` up to, but not including, `end`. */
struct hs_range {
    uint32_t begin, end;
};

/* One map key from two small ones. */
static inline uint64_t hs_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Numbers from a trace may be anything, so arithmetic on them wraps instead of overflowing. */
static inline int64_t hs_wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline void hs_accumulate(int64_t *sum, int64_t amount)
{
    *sum = hs_wrapping_add(*sum, amount);
}

static inline int64_t hs_wrapping_subtract(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline int64_t hs_wrapping_multiply(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

#endif
