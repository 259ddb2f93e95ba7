/* Tells whether a file is still the one that an index was made from, without reading all of it. */
#ifndef HS_TABLES_CACHE_KEY_H
#define HS_TABLES_CACHE_KEY_H

#include "tables/cache/format.h"

/* A checksum of the library's sources, which the build makes. No other sources read an index. */
extern const char hs_sources_checksum[];

/* Fills all but the seed, for the file from its position on. False if it is smaller than `least_size`, or is
 * not one whose changes can be told. */
bool hs_describe_input(int input, uint64_t least_size, uint64_t options, struct hs_index_preamble *preamble);

bool hs_is_input_unchanged(int input, const struct hs_index_key *key);

#endif
