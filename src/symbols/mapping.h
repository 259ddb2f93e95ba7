/* Turns the mapping.txt of R8 or ProGuard into deobfuscation packets. */
#ifndef SYMBOLS_MAPPING_H
#define SYMBOLS_MAPPING_H

#include "base/buffer.h"

enum { LARGEST_MAPPING = 1 << 30, MAPPING_START_SIZE = 4096 };

/* Tells a mapping by its first MAPPING_START_SIZE bytes, or by the whole of a shorter file. */
bool mapping_begins(struct hs_bytes start);

/* Appends its packets to `trace`, or nothing. `text` may be any bytes, and an empty `package` means every
 * package. After a failure, the environment of the buffer's pool explains it. */
hs_status mapping_append_packets(struct hs_buffer *trace, struct hs_bytes text, struct hs_bytes package);

#endif
