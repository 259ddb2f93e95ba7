/* Sizes as people type them, and the clock. */
#ifndef SHELL_UTIL_UNITS_H
#define SHELL_UTIL_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)

/* Reads a size such as 4096, 500k, 10MB or 1.5 GiB. Every unit is a power of 1024. */
bool units_parse_size(const char *text, uint64_t *bytes);

/* Nanoseconds since some fixed moment. */
int64_t units_now(void);

#endif
