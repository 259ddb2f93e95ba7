/* A chain of layers, each of which reads the one below. The lowest is the source itself. */
#include "shell/unpacker.h"

#include "base/bytes.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum { MOST_LAYERS = 3, BLOCK_SIZE = 256 << 10, GZIP_WINDOW = MAX_WBITS + 16 };

struct unpacker {
    size_t (*read)(struct unpacker *layer, const void **data);
    struct unpacker *below;
    struct hs_bytes peeked; /* Read to tell the next layer, and still to be given out. */
    struct buffer trouble;
    bool has_ended;

    struct source *source;
    z_stream zlib;
    bool is_in_member;
    uint8_t *block;
    const struct libarchive *call;
    struct archive *archive;
};

size_t unpacker_read(struct unpacker *unpacker, const void **data)
{
    size_t size = unpacker->peeked.size;
    *data = unpacker->peeked.data;
    unpacker->peeked.size = 0;
    if (!size && !unpacker->has_ended)
        size = unpacker->read(unpacker, data);
    unpacker->has_ended |= size == 0;
    return size;
}

static void stop(struct unpacker *layer, const char *why)
{
    buffer_append_string(&layer->trouble, why);
    layer->has_ended = true;
}

static size_t read_source(struct unpacker *layer, const void **data)
{
    ssize_t size = source_read(layer->source, data);
    return size < 0 ? 0 : (size_t)size;
}

/* Returns false at the end of the input. Zeros between members are padding, which gzip allows too. */
static bool find_gzip_input(struct unpacker *layer)
{
    z_stream *zlib = &layer->zlib;
    for (;; zlib->next_in++, zlib->avail_in--) {
        if (!zlib->avail_in) {
            const void *input;
            zlib->avail_in = (uInt)unpacker_read(layer->below, &input);
            zlib->next_in = input;
        }
        if (!zlib->avail_in || layer->is_in_member || *zlib->next_in)
            return zlib->avail_in > 0;
    }
}

static size_t read_gzip(struct unpacker *layer, const void **data)
{
    z_stream *zlib = &layer->zlib;
    *data = zlib->next_out = layer->block;
    zlib->avail_out = BLOCK_SIZE;
    while (zlib->avail_out && !layer->has_ended && (find_gzip_input(layer) || layer->is_in_member)) {
        int result = inflate(zlib, Z_NO_FLUSH);
        layer->is_in_member = result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(zlib);
        else if (result != Z_OK)
            stop(layer, result == Z_BUF_ERROR ? "truncated gzip input"
                        : zlib->msg           ? zlib->msg
                                              : zError(result));
    }
    return BLOCK_SIZE - zlib->avail_out;
}

static void start_gzip(struct unpacker *layer)
{
    layer->read = read_gzip;
    layer->block = allocated(malloc(BLOCK_SIZE));
    if (inflateInit2(&layer->zlib, GZIP_WINDOW) != Z_OK)
        allocated(NULL);
}

static size_t read_filtered(struct unpacker *layer, const void **data)
{
    size_t size = 0;
    int result = layer->call->archive_read_data_block(layer->archive, data, &size, &(la_int64_t){0});
    if (result < ARCHIVE_OK)
        stop(layer, libarchive_trouble(layer->call, layer->archive));
    return result == ARCHIVE_OK ? size : 0;
}

static la_ssize_t read_below(struct archive *archive, void *below, const void **data)
{
    (void)archive;
    return (la_ssize_t)unpacker_read(below, data);
}

/* The raw format has one entry, which is all that the filters give. */
static void start_filters(struct unpacker *layer, const struct libarchive *call)
{
    layer->read = read_filtered;
    layer->call = call;
    struct archive *archive = layer->archive = allocated(call->archive_read_new());
    call->archive_read_support_filter_bzip2(archive);
    call->archive_read_support_filter_lz4(archive);
    call->archive_read_support_filter_xz(archive);
    call->archive_read_support_filter_zstd(archive);
    call->archive_read_support_format_raw(archive);
    if (call->archive_read_open(archive, layer->below, NULL, read_below, NULL) != ARCHIVE_OK ||
        call->archive_read_next_header(archive, &(struct archive_entry *){NULL}) != ARCHIVE_OK)
        stop(layer, libarchive_trouble(call, archive));
}

static bool is_for_filters(struct hs_bytes start)
{
    static const char *const signatures[] = {"BZh", "\x04\x22\x4d\x18", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd",
                                             "\x50\x2a\x4d\x18"};
    for (size_t i = 0; i < HS_COUNT(signatures); i++) {
        if (hs_starts_with(start, signatures[i]))
            return true;
    }
    return false;
}

static struct unpacker *new_layer(struct unpacker *below)
{
    struct unpacker *layer = allocated(calloc(1, sizeof *layer));
    layer->below = below;
    return layer;
}

struct unpacker *unpacker_open(struct source *source, const struct libarchive *call)
{
    struct unpacker *top = new_layer(NULL);
    top->read = read_source;
    top->source = source;
    for (int depth = 0; depth < MOST_LAYERS; depth++) {
        const void *data;
        size_t size = unpacker_read(top, &data);
        top->peeked = hs_bytes_at(data, size);
        if (hs_starts_with(top->peeked, "\x1f\x8b"))
            start_gzip(top = new_layer(top));
        else if (is_for_filters(top->peeked))
            start_filters(top = new_layer(top), call);
        else
            break;
    }
    return top;
}

/* The lowest layer's trouble is the cause of the others'. */
const char *unpacker_trouble(struct unpacker *unpacker)
{
    const char *trouble = NULL;
    for (struct unpacker *layer = unpacker; layer; layer = layer->below) {
        const void *rest;
        while (!trouble && unpacker_read(layer, &rest))
            continue;
        if (layer->trouble.size)
            trouble = buffer_string(&layer->trouble);
    }
    return trouble;
}

void unpacker_close(struct unpacker *unpacker)
{
    for (struct unpacker *below; unpacker; unpacker = below) {
        below = unpacker->below;
        if (unpacker->block)
            inflateEnd(&unpacker->zlib);
        if (unpacker->archive)
            unpacker->call->archive_read_free(unpacker->archive);
        buffer_free(&unpacker->trouble);
        free(unpacker->block);
        free(unpacker);
    }
}
