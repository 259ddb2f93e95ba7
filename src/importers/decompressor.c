#include "importers/decompressor.h"

#include <limits.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { OUTPUT_SIZE = 128 << 10, ZLIB_OR_GZIP_WINDOW = MAX_WBITS + 32 };

struct hs_decompressor {
    struct hs_pool *pool;
    struct hs_decompressor_sink sink;
    enum { BETWEEN_MEMBERS, IN_MEMBER, SEEKING_MEMBER } state;
    size_t magic_matched;
    z_stream zlib;
    ZSTD_DCtx *zstd;  /* NULL for deflate. */
    size_t zstd_hint; /* How many bytes it has asked for. */
    uint8_t *output;
};

/* What one call of a codec did. */
struct step {
    size_t consumed, produced;
    bool ended_member, out_of_memory, is_wrong_checksum;
    const char *error;
};

static voidpf zlib_allocate(voidpf pool, uInt count, uInt size)
{
    return hs_realloc(pool, NULL, count, size);
}

static void zlib_free(voidpf pool, voidpf data)
{
    hs_free(pool, data);
}

hs_status hs_decompressor_open(struct hs_pool *pool, enum hs_codec codec, struct hs_decompressor_sink sink,
                               struct hs_decompressor **out)
{
    struct hs_decompressor *decompressor = hs_alloc(pool, 1, sizeof *decompressor);
    uint8_t *output = hs_realloc(pool, NULL, OUTPUT_SIZE, 1);
    if (!decompressor || !output)
        return HS_NOMEM;
    *decompressor = (struct hs_decompressor){
        .pool = pool,
        .sink = sink,
        .output = output,
        .zlib = {.zalloc = zlib_allocate, .zfree = zlib_free, .opaque = pool},
        .zstd = codec == HS_CODEC_ZSTD ? ZSTD_createDCtx() : NULL,
    };
    if (codec == HS_CODEC_ZSTD ? !decompressor->zstd
                               : inflateInit2(&decompressor->zlib, ZLIB_OR_GZIP_WINDOW) != Z_OK)
        return HS_NOMEM;
    *out = decompressor;
    return HS_OK;
}

static struct step step_zlib(struct hs_decompressor *decompressor, struct hs_bytes bytes)
{
    z_stream *zlib = &decompressor->zlib;
    uInt offered = (uInt)HS_MIN(bytes.size, UINT_MAX);
    zlib->next_in = bytes.data;
    zlib->avail_in = offered;
    zlib->next_out = decompressor->output;
    zlib->avail_out = OUTPUT_SIZE;
    int result = inflate(zlib, Z_NO_FLUSH);
    bool failed = result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR;
    return (struct step){
        .consumed = offered - zlib->avail_in,
        .produced = OUTPUT_SIZE - zlib->avail_out,
        .ended_member = result == Z_STREAM_END,
        .out_of_memory = result == Z_MEM_ERROR,
        .is_wrong_checksum = failed && zlib->msg && strcmp(zlib->msg, "incorrect data check") == 0,
        .error = !failed     ? NULL
                 : zlib->msg ? zlib->msg
                             : zError(result),
    };
}

/* A call that fails does not say what it had read and written by then. So no call gets past the end of one
 * block, and headers and checksums go byte by byte. The hint may include the next block's header. */
static struct step step_zstd(struct hs_decompressor *decompressor, struct hs_bytes bytes)
{
    enum { BLOCK_HEADER = 3, LONGEST_FRAME_HEADER = 18 };
    size_t hint = decompressor->zstd_hint;
    size_t wanted = hint > LONGEST_FRAME_HEADER + BLOCK_HEADER ? hint - BLOCK_HEADER : 1;
    ZSTD_inBuffer input = {bytes.data, HS_MIN(bytes.size, wanted), 0};
    ZSTD_outBuffer output = {decompressor->output, OUTPUT_SIZE, 0};
    size_t result = ZSTD_decompressStream(decompressor->zstd, &output, &input);
    decompressor->zstd_hint = result;
    return (struct step){
        .consumed = ZSTD_isError(result) ? input.size : input.pos,
        .produced = output.pos,
        .ended_member = result == 0,
        .out_of_memory = ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation,
        .is_wrong_checksum = ZSTD_getErrorCode(result) == ZSTD_error_checksum_wrong,
        .error = ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL,
    };
}

static struct step step_codec(struct hs_decompressor *decompressor, struct hs_bytes bytes)
{
    decompressor->state = IN_MEMBER;
    return decompressor->zstd ? step_zstd(decompressor, bytes) : step_zlib(decompressor, bytes);
}

static void restart(struct hs_decompressor *decompressor)
{
    decompressor->state = BETWEEN_MEMBERS;
    decompressor->magic_matched = decompressor->zstd_hint = 0;
    if (decompressor->zstd)
        ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
    else
        inflateReset(&decompressor->zlib);
}

static struct hs_bytes magic_of(const struct hs_decompressor *decompressor)
{
    return hs_text(decompressor->zstd ? "\x28\xb5\x2f\xfd" : "\x1f\x8b\x08");
}

/* Drops bytes up to the next member's magic number, and starts that member. */
static struct hs_bytes seek_member(struct hs_decompressor *decompressor, struct hs_bytes bytes)
{
    struct hs_bytes magic = magic_of(decompressor);
    size_t matched = decompressor->magic_matched;
    for (; bytes.size && matched < magic.size; bytes = hs_skip(bytes, 1))
        matched = *bytes.data == magic.data[matched] ? matched + 1 : *bytes.data == magic.data[0];
    decompressor->magic_matched = matched;
    if (matched == magic.size)
        for (size_t i = 0; i < magic.size; i++)
            step_codec(decompressor, hs_bytes_at(&magic.data[i], 1));
    return bytes;
}

/* Decodes to the end of the member, or of the bytes. */
static hs_status decode(struct hs_decompressor *decompressor, struct hs_bytes *bytes)
{
    struct step step;
    bool ended_on_magic;
    do {
        HS_TRY(hs_check_cancelled(decompressor->pool->env));
        step = step_codec(decompressor, *bytes);
        if (step.out_of_memory)
            return HS_NOMEM;
        ended_on_magic = step.consumed && bytes->data[step.consumed - 1] == magic_of(decompressor).data[0];
        *bytes = hs_skip(*bytes, step.consumed);
        if (step.produced)
            HS_TRY(decompressor->sink.write(decompressor->sink.context,
                                            hs_bytes_at(decompressor->output, step.produced)));
    } while (!step.error && !step.ended_member && (bytes->size || step.produced == OUTPUT_SIZE));

    if (step.error || step.ended_member)
        restart(decompressor);
    if (!step.error)
        return HS_OK;
    decompressor->state = SEEKING_MEMBER;
    decompressor->magic_matched = ended_on_magic; /* The byte that did not fit may start the next member. */
    return decompressor->sink.corrupt(decompressor->sink.context, step.error, step.is_wrong_checksum);
}

hs_status hs_decompress_member(struct hs_decompressor *decompressor, struct hs_bytes *bytes)
{
    while (bytes->size) {
        if (decompressor->state == SEEKING_MEMBER)
            *bytes = seek_member(decompressor, *bytes);
        else if (decompressor->state == BETWEEN_MEMBERS && *bytes->data == 0)
            *bytes = hs_skip(*bytes, 1); /* Padding, which gzip allows too. */
        else
            return decode(decompressor, bytes);
    }
    return HS_OK;
}

hs_status hs_decompress(struct hs_decompressor *decompressor, struct hs_bytes bytes)
{
    while (bytes.size)
        HS_TRY(hs_decompress_member(decompressor, &bytes));
    return HS_OK;
}

bool hs_is_between_members(const struct hs_decompressor *decompressor)
{
    return decompressor->state == BETWEEN_MEMBERS;
}

bool hs_decompressor_end(struct hs_decompressor *decompressor)
{
    bool cut = decompressor->state == IN_MEMBER;
    restart(decompressor);
    return cut;
}

void hs_decompressor_close(struct hs_decompressor *decompressor)
{
    if (decompressor)
        ZSTD_freeDCtx(decompressor->zstd);
}
