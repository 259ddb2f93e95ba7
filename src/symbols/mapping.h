/* Reads the mapping.txt of R8 or ProGuard. */
#ifndef HS_SYMBOLS_MAPPING_H
#define HS_SYMBOLS_MAPPING_H

#include "symbols/java_mapping.h"

enum { HS_LARGEST_MAPPING = 1 << 30, HS_MAPPING_START_SIZE = 4096 };

/* Tells a mapping by its first HS_MAPPING_START_SIZE bytes, or by the whole of a shorter file. */
bool hs_mapping_begins(struct hs_bytes start);

/* `text` may be any bytes and is not kept, and an empty `package` means every package. Text that is no
 * mapping is HS_FORMAT or HS_LIMIT, which the pool's environment explains. After a failure the pool is as it
 * was. */
hs_status hs_mapping_read(struct hs_pool *pool, struct hs_bytes text, struct hs_bytes package,
                          struct hs_java_mapping *mapping);

/* The same, from the descriptor's position to its end. */
hs_status hs_mapping_read_file(struct hs_pool *pool, int fd, struct hs_bytes package,
                               struct hs_java_mapping *mapping);

#endif
