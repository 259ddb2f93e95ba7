/* Streams gzip, zlib or zstd data through to a sink. Members and frames in a row form one stream. After
 * corrupt data it goes on at the next member or frame. */
#ifndef HS_IMPORTERS_DECOMPRESSOR_H
#define HS_IMPORTERS_DECOMPRESSOR_H

#include "base/bytes.h"
#include "base/pool.h"

enum hs_codec { HS_CODEC_DEFLATE, HS_CODEC_ZSTD };

struct hs_decompressor_sink {
    hs_status (*write)(void *context, struct hs_bytes bytes);
    hs_status (*corrupt)(void *context, const char *why, bool is_checksum);
    void *context;
};

struct hs_decompressor;

hs_status hs_decompressor_open(struct hs_pool *pool, enum hs_codec codec, struct hs_decompressor_sink sink,
                               struct hs_decompressor **out);

hs_status hs_decompress(struct hs_decompressor *decompressor, struct hs_bytes bytes);

/* Like hs_decompress, but it stops where a member ends, and moves `bytes` on. */
hs_status hs_decompress_member(struct hs_decompressor *decompressor, struct hs_bytes *bytes);

/* Whether the next byte, unless it is padding, starts a member. */
bool hs_is_between_members(const struct hs_decompressor *decompressor);

/* Ends the stream and makes ready for another. True if it stopped inside a member or frame. */
bool hs_decompressor_end(struct hs_decompressor *decompressor);

/* Frees what is not in the pool. NULL is allowed. */
void hs_decompressor_close(struct hs_decompressor *decompressor);

#endif
