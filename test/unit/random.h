/* Seeded random numbers, the same on every machine. C leaves the order of arguments open, so draw at most
 * one number in a call's arguments or in an initializer. */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include "base/bytes.h"

void random_seed(uint64_t seed);

uint64_t random_bits(void);

/* From 0 to `end` - 1. */
uint32_t random_below(size_t end);

bool one_in(uint32_t times);

/* Of any width and either sign, and often next to the limit of an integer type. */
int64_t random_integer(void);

struct hs_bytes random_bytes(size_t size);

#define RANDOM_ITEM(array) ((array)[random_below(HS_COUNT(array))])

#endif
