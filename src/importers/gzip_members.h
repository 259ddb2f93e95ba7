/* Inflates the members of a gzip file side by side. The JDK writes one for each megabyte.
 *
 * Nothing says where a member ends, so input is held back, and threads try what looks like the start of one
 * in their parts of it. Their output counts only if the member before ends just there. All that is not a
 * sound member of moderate size goes to the streaming decompressor, which alone finds damage. The sink is
 * called on the feeding thread. */
#ifndef HS_IMPORTERS_GZIP_MEMBERS_H
#define HS_IMPORTERS_GZIP_MEMBERS_H

#include "importers/decompressor.h"

struct hs_gzip_members;

/* `sink` is that of `stream`. A thread takes `part_size` bytes of input at a time. */
hs_status hs_gzip_members_open(struct hs_pool *pool, struct hs_decompressor *stream,
                               struct hs_decompressor_sink sink, uint32_t part_size,
                               struct hs_gzip_members **out);

hs_status hs_gzip_members_feed(struct hs_gzip_members *members, struct hs_bytes bytes);

/* Passes on what is held back. `stream` is then still to be ended. */
hs_status hs_gzip_members_end(struct hs_gzip_members *members);

/* Frees what is not in the pool. NULL is allowed. */
void hs_gzip_members_close(struct hs_gzip_members *members);

#endif
