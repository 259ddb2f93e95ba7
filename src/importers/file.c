#include "importers/file.h"

#include <inttypes.h>
#include <stdio.h>

enum { FINGERPRINT_SIZE = 4096 };

static hs_status write_layer(void *context, struct hs_bytes bytes);

void hs_file_open(struct hs_file *file, struct hs_importers *importers)
{
    *file = (struct hs_file){
        .importers = importers,
        .pool = hs_pool_new(importers->trackers->pool.env),
        .fingerprint = HS_FNV_START,
        .stat_scope = HS_NONE,
        .source = hs_spool_new(&file->pool),
        .content = hs_content_new(&file->pool),
    };
    for (size_t i = 0; i < HS_COUNT(file->layers); i++)
        file->layers[i].file = file;
}

hs_status hs_file_use_descriptor(struct hs_file *file, int fd, uint64_t start, uint64_t size)
{
    file->expected_size = HS_MAX(file->expected_size, size);
    file->regular_size = size;
    return hs_spool_use_file(&file->source, fd, start);
}

static bool is_compressed(const struct hs_layer *layer)
{
    return layer->decompressor || layer->unpacker;
}

bool hs_file_is_plain(const struct hs_file *file)
{
    return file->source.input_fd >= 0 && !is_compressed(file->layers);
}

bool hs_file_is_read_in_place(const struct hs_file *file)
{
    return file->content.fd >= 0 && hs_file_is_plain(file);
}

hs_status hs_begin_content(struct hs_file *file)
{
    if (hs_file_is_plain(file)) {
        file->content.fd = file->source.input_fd;
        file->content.start = file->source.input_start;
        file->content.size = file->regular_size;
    }
    return hs_stats_open_scope(file->importers->trackers->store, 0, file->trace_id);
}

hs_status hs_keep_content(struct hs_file *file, struct hs_bytes bytes)
{
    return hs_file_is_plain(file) ? HS_OK : hs_content_add(&file->content, bytes);
}

/* Counted only at the end: there may be no trace yet to count it in. */
static hs_status note_corruption(void *inner_layer, const char *why, bool is_checksum)
{
    struct hs_layer *layer = inner_layer;
    struct hs_file *file = layer->file;
    file->wrong_checksums += is_checksum;
    if (!file->corruptions++) {
        snprintf(file->first_corruption, sizeof file->first_corruption, "%s", why);
        file->first_corruption_at = layer->size;
    }
    return HS_OK;
}

static hs_status write_unpacked(void *inner_layer, struct hs_relay_message message)
{
    struct hs_layer *layer = inner_layer;
    if (message.kind == HS_UNPACKED_DATA)
        return write_layer(layer, message.bytes);
    layer->file->is_stream_cut |= message.kind == HS_UNPACKED_CUT;
    if (message.kind != HS_UNPACKED_FAULT && message.kind != HS_UNPACKED_FATAL)
        return HS_OK;
    char why[sizeof layer->file->first_corruption];
    snprintf(why, sizeof why, "%.*s", (int)message.bytes.size, (const char *)message.bytes.data);
    return note_corruption(layer, why, hs_is_wrong_checksum(message.bytes));
}

static hs_status pass_on(struct hs_layer *layer, struct hs_bytes bytes)
{
    if (layer->members)
        return hs_gzip_members_feed(layer->members, bytes);
    if (layer->decompressor)
        return hs_decompress(layer->decompressor, bytes);
    if (layer->unpacker)
        return hs_unpacker_feed(layer->unpacker, bytes);
    return layer->file->format.importer->feed(layer->file, bytes);
}

/* As in Perfetto, each layer of compression takes a trace_id too. */
static hs_status begin_trace(struct hs_file *file, uint32_t depth)
{
    file->trace_id = file->importers->next_trace_id + depth;
    file->importers->next_trace_id = file->trace_id + 1;
    HS_TRY(file->format.importer->begin(file));
    file->stat_scope = file->importers->trackers->store->stats.scope;
    return HS_OK;
}

static hs_status begin_format(struct hs_layer *layer)
{
    struct hs_file *file = layer->file;
    uint32_t depth = (uint32_t)(layer - file->layers);
    enum hs_format_kind kind = file->format.kind;
    if (kind == HS_FORMAT_FOREIGN)
        return hs_fail(file->pool.env, HS_FORMAT, "%s is %s", depth ? "the compressed data" : "this",
                       file->format.name);
    if (file->format.importer && file->importers->substitute)
        file->format.importer = file->importers->substitute;
    if (file->format.importer)
        return kind == HS_FORMAT_TRACE ? begin_trace(file, depth) : file->format.importer->begin(file);
    if (depth == HS_MAX_COMPRESSION_LAYERS)
        return hs_fail(file->pool.env, HS_LIMIT, "compressed more than %d times over",
                       HS_MAX_COMPRESSION_LAYERS);
    if (kind == HS_FORMAT_PACKED)
        return hs_unpacker_open(&file->pool, false, (struct hs_unpacker_sink){write_unpacked, layer + 1},
                                &file->importers->lacks_libarchive, &layer->unpacker);
    struct hs_decompressor_sink sink = {write_layer, note_corruption, layer + 1};
    if (kind == HS_FORMAT_ZSTD)
        return hs_decompressor_open(&file->pool, HS_CODEC_ZSTD, sink, &layer->decompressor);
    HS_TRY(hs_decompressor_open(&file->pool, HS_CODEC_DEFLATE, sink, &layer->decompressor));
    return hs_gzip_members_open(&file->pool, layer->decompressor, sink, file->importers->split_size,
                                &layer->members);
}

static hs_status open_layer(struct hs_layer *layer)
{
    struct hs_bytes start = hs_bytes_at(layer->start, HS_MIN(layer->size, HS_SNIFF_SIZE));
    layer->file->format = hs_sniff(start);
    HS_TRY(begin_format(layer));
    return pass_on(layer, start);
}

static hs_status write_layer(void *context, struct hs_bytes bytes)
{
    struct hs_layer *layer = context;
    if (layer->size < HS_SNIFF_SIZE) {
        struct hs_bytes head = hs_head(bytes, HS_SNIFF_SIZE - layer->size);
        if (head.size)
            memcpy(layer->start + layer->size, head.data, head.size);
        layer->size += head.size;
        if (layer->size < HS_SNIFF_SIZE)
            return HS_OK;
        HS_TRY(open_layer(layer));
        bytes = hs_skip(bytes, head.size);
    }
    layer->size += bytes.size;
    return pass_on(layer, bytes);
}

hs_status hs_file_feed(struct hs_file *file, struct hs_bytes bytes)
{
    struct hs_layer *outermost = file->layers;
    if (outermost->size < FINGERPRINT_SIZE)
        file->fingerprint = hs_fnv(file->fingerprint, hs_head(bytes, FINGERPRINT_SIZE - outermost->size));
    return write_layer(outermost, bytes);
}

static hs_status report_damage(struct hs_file *file, uint64_t size)
{
    struct hs_store *store = file->importers->trackers->store;
    store->stats.scope = file->stat_scope;
    *hs_stat(store, HS_STAT_DAMAGED_INPUT) += file->corruptions;
    *hs_stat(store, HS_STAT_WRONG_CHECKSUM) += file->wrong_checksums;
    if (file->wrong_checksums)
        HS_TRY(hs_warn(store, HS_STAT_WRONG_CHECKSUM, HS_NULL,
                       "the checksum of the compressed data is wrong, so any value may be"));
    if (file->corruptions > file->wrong_checksums) {
        HS_TRY(hs_warn(store, HS_STAT_DAMAGED_INPUT, hs_integer((int64_t)file->first_corruption_at),
                       "the compressed data is corrupt (%s); offsets count decompressed bytes",
                       file->first_corruption));
    }
    if (!file->is_stream_cut && file->layers[0].size >= file->expected_size)
        return HS_OK;
    *hs_stat(store, HS_STAT_TRUNCATED_INPUT) = 1;
    if (file->is_stream_cut)
        return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)size),
                       "the compressed data is cut off; offsets count decompressed bytes");
    return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)size),
                   "the file is cut off; it should have %" PRIu64 " bytes", file->expected_size);
}

static hs_status describe(const struct hs_file *file, uint64_t size)
{
    struct hs_metadata_tracker *metadata = &file->importers->trackers->metadata;
    struct hs_fact fact = {hs_text("trace_type"), HS_NONE, file->trace_id};
    HS_TRY(hs_set_text(metadata, fact, hs_text(file->format.name)));
    fact.name = hs_text("trace_size_bytes");
    return hs_set_number(metadata, fact, (int64_t)size);
}

hs_status hs_file_end(struct hs_file *file)
{
    struct hs_layer *layer = file->layers;
    if (!layer->size)
        return hs_fail(file->pool.env, HS_FORMAT, "the file is %s",
                       file->expected_size ? "cut off at its start" : "empty");
    for (;; layer++) {
        if (!layer->size && file->corruptions)
            return hs_fail(file->pool.env, HS_FORMAT, "the compressed data is corrupt (%s)",
                           file->first_corruption);
        if (!layer->size)
            return hs_fail(file->pool.env, HS_FORMAT, "the compressed data is %s",
                           file->is_stream_cut ? "cut off at its start" : "empty");
        if (layer->size < HS_SNIFF_SIZE)
            HS_TRY(open_layer(layer));
        if (layer->members)
            HS_TRY(hs_gzip_members_end(layer->members));
        if (layer->decompressor)
            file->is_stream_cut |= hs_decompressor_end(layer->decompressor);
        else if (layer->unpacker)
            HS_TRY(hs_unpacker_end(layer->unpacker, NULL));
        else
            break;
    }
    if (file->format.kind == HS_FORMAT_ARCHIVE)
        return file->format.importer->end(file);
    if (hs_file_is_read_in_place(file))
        layer->size = file->regular_size;
    HS_TRY(report_damage(file, layer->size));
    HS_TRY(hs_content_status(&file->content, file->format.importer->end(file)));
    return describe(file, layer->size);
}

void hs_file_close(struct hs_file *file)
{
    if (file->format.importer && file->format.importer->close)
        file->format.importer->close(file);
    for (size_t i = 0; i < HS_COUNT(file->layers); i++) {
        hs_gzip_members_close(file->layers[i].members);
        hs_decompressor_close(file->layers[i].decompressor);
        hs_unpacker_close(file->layers[i].unpacker);
    }
    hs_content_close(&file->content);
    hs_spool_close(&file->source);
    hs_pool_clear(&file->pool);
    hs_file_open(file, file->importers);
}
