/* Turns the mapping.txt of R8 or ProGuard into a deobfuscation packet. */
#ifndef SYMBOLS_MAPPING_H
#define SYMBOLS_MAPPING_H

#include "base/buffer.h"

/* Appends one packet to `trace`. `text` may be any bytes, and an empty `package` means every package. For
 * HS_FORMAT, the environment of the buffer's pool has a message that gives the line. */
hs_status mapping_append_packet(struct hs_buffer *trace, struct hs_bytes text, struct hs_bytes package);

#endif
