/* Sizes, durations and other numbers as people type them. */
#ifndef HS_BASE_UNITS_H
#define HS_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* Reads a size such as 4096, 500k, 10MB or 1.5 GiB. Every unit is a power of 1024. */
bool hs_parse_size(const char *text, uint64_t *bytes);

/* Reads a duration such as 250ms, 1.5s, 10m or 2h. A bare number is seconds. */
bool hs_parse_duration(const char *text, int64_t *nanoseconds);

/* Reads a share such as 5% or 2.5 %. */
bool hs_parse_percent(const char *text, double *percent);

/* Reads a whole number in decimal, or in hex after 0x. */
bool hs_parse_integer(const char *text, int64_t *number);

#endif
