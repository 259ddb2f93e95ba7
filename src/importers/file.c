#include "importers/file.h"

#include <inttypes.h>

enum { FINGERPRINT_SIZE = 4096 };

static hs_status write_layer(void *context, struct hs_bytes bytes);

void hs_file_open(struct hs_file *file, struct hs_importers *importers)
{
    *file = (struct hs_file){
        .importers = importers,
        .pool = hs_pool_new(importers->trackers->pool.env),
        .fingerprint = HS_FNV_START,
        .stat_scope = HS_NONE,
        .dump = hs_spool_new(&file->pool),
    };
    for (size_t i = 0; i < HS_COUNT(file->layers); i++)
        file->layers[i].file = file;
}

hs_status hs_file_use_descriptor(struct hs_file *file, int fd, uint64_t start, uint64_t size)
{
    file->expected_size = HS_MAX(file->expected_size, size);
    file->regular_size = size;
    return hs_spool_use_file(&file->dump, fd, start);
}

static bool is_plain_file(const struct hs_file *file)
{
    return file->dump.input_fd >= 0 && !file->layers[0].decompressor;
}

bool hs_file_is_read_in_place(const struct hs_file *file)
{
    return file->format.kind == HS_FORMAT_HPROF && is_plain_file(file);
}

/* Counted only at the end: there may be no trace yet to count it in. */
static hs_status note_corruption(void *inner_layer, const char *why, bool is_checksum)
{
    struct hs_layer *layer = inner_layer;
    layer->file->wrong_checksums += is_checksum;
    if (!layer->file->corruptions++) {
        layer->file->first_corruption = why;
        layer->file->first_corruption_at = layer->size;
    }
    return HS_OK;
}

static hs_status hold_profile(struct hs_file *file, struct hs_bytes bytes)
{
    uint64_t known = file->layers[0].decompressor ? 0 : file->expected_size;
    if (HS_MAX(known, file->profile.count + bytes.size) > (uint64_t)HS_MAX_PROFILE_GIB << 30)
        return hs_fail(file->pool.env, HS_LIMIT, "the profile is past the limit of %d GiB, decompressed",
                       HS_MAX_PROFILE_GIB);
    return HS_APPEND(&file->pool, &file->profile, bytes.data, bytes.size);
}

static hs_status pass_on(struct hs_layer *layer, struct hs_bytes bytes)
{
    struct hs_file *file = layer->file;
    if (layer->decompressor)
        return hs_decompress(layer->decompressor, bytes);
    if (file->format.kind == HS_FORMAT_PERFETTO)
        return hs_perfetto_feed(file->importers->perfetto, bytes);
    if (file->format.kind == HS_FORMAT_PROFILE)
        return hold_profile(file, bytes);
    return is_plain_file(file) ? HS_OK : hs_spool_append(&file->dump, bytes);
}

/* The spool reads from one file. Later ones are copied, so that no number of them runs out of descriptors. */
static hs_status begin_trace(struct hs_file *file)
{
    struct hs_importers *importers = file->importers;
    bool is_in_spool = is_plain_file(file) && importers->spool.input_fd < 0;
    if (is_in_spool)
        HS_TRY(hs_spool_use_file(&importers->spool, file->dump.input_fd, file->dump.input_start));
    if (!importers->perfetto)
        HS_TRY(hs_perfetto_open(importers->trackers, &importers->spool, &importers->perfetto));
    return hs_perfetto_begin_file(importers->perfetto, file->trace_id, file->name, is_in_spool);
}

/* As in Perfetto, each layer of compression takes a trace_id too. */
static hs_status begin_content(struct hs_file *file, uint32_t depth)
{
    struct hs_store *store = file->importers->trackers->store;
    if (file->format.kind == HS_FORMAT_FOREIGN || file->format.kind == HS_FORMAT_ARCHIVE)
        return hs_fail(file->pool.env, HS_FORMAT, "%s is %s", depth ? "the compressed data" : "this",
                       file->format.name);
    file->trace_id = file->importers->next_trace_id + depth;
    file->importers->next_trace_id = file->trace_id + 1;
    HS_TRY(file->format.kind == HS_FORMAT_PERFETTO ? begin_trace(file)
                                                   : hs_stats_open_scope(store, 0, file->trace_id));
    file->stat_scope = store->stats.scope;
    return HS_OK;
}

static hs_status open_layer(struct hs_layer *layer)
{
    struct hs_file *file = layer->file;
    uint32_t depth = (uint32_t)(layer - file->layers);
    struct hs_bytes start = hs_bytes_at(layer->start, HS_MIN(layer->size, HS_SNIFF_SIZE));
    file->format = hs_sniff(start);
    if (file->format.kind != HS_FORMAT_GZIP && file->format.kind != HS_FORMAT_ZSTD) {
        HS_TRY(begin_content(file, depth));
    } else if (depth == HS_MAX_COMPRESSION_LAYERS) {
        return hs_fail(file->pool.env, HS_LIMIT, "compressed more than %d times over",
                       HS_MAX_COMPRESSION_LAYERS);
    } else {
        struct hs_decompressor_sink sink = {write_layer, note_corruption, layer + 1};
        enum hs_codec codec = file->format.kind == HS_FORMAT_ZSTD ? HS_CODEC_ZSTD : HS_CODEC_DEFLATE;
        HS_TRY(hs_decompressor_open(&file->pool, codec, sink, &layer->decompressor));
    }
    return pass_on(layer, start);
}

static hs_status write_layer(void *context, struct hs_bytes bytes)
{
    struct hs_layer *layer = context;
    if (layer->size < HS_SNIFF_SIZE) {
        struct hs_bytes head = hs_head(bytes, HS_SNIFF_SIZE - layer->size);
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

static hs_status report_damage(struct hs_file *file, bool is_stream_cut, uint64_t size)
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
    if (!is_stream_cut && file->layers[0].size >= file->expected_size)
        return HS_OK;
    *hs_stat(store, HS_STAT_TRUNCATED_INPUT) = 1;
    if (is_stream_cut)
        return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)size),
                       "the compressed data is cut off; offsets count decompressed bytes");
    return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)size),
                   "the file is cut off; it should have %" PRIu64 " bytes", file->expected_size);
}

static hs_status import(struct hs_file *file, uint64_t size)
{
    struct hs_importers *importers = file->importers;
    if (file->format.kind == HS_FORMAT_PERFETTO)
        return hs_perfetto_end_file(importers->perfetto);
    if (file->format.kind == HS_FORMAT_PROFILE)
        return file->format.import_profile(importers->trackers,
                                           hs_bytes_at(file->profile.at, file->profile.count));
    struct hs_hprof_input dump = {
        .fd = is_plain_file(file) ? file->dump.input_fd : file->dump.overflow_fd,
        .start = is_plain_file(file) ? file->dump.input_start : 0,
        .size = size,
        .references = importers->jvm_references,
    };
    return hs_hprof_import(importers->trackers, dump);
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
    bool is_cut = false;
    for (;; layer++) {
        if (!layer->size && file->corruptions)
            return hs_fail(file->pool.env, HS_FORMAT, "the compressed data is corrupt (%s)",
                           file->first_corruption);
        if (!layer->size)
            return hs_fail(file->pool.env, HS_FORMAT, "the compressed data is %s",
                           is_cut ? "cut off at its start" : "empty");
        if (layer->size < HS_SNIFF_SIZE)
            HS_TRY(open_layer(layer));
        if (!layer->decompressor)
            break;
        is_cut |= hs_decompressor_end(layer->decompressor);
    }
    if (hs_file_is_read_in_place(file))
        layer->size = file->regular_size;
    HS_TRY(report_damage(file, is_cut, layer->size));
    HS_TRY(import(file, layer->size));
    return describe(file, layer->size);
}

void hs_file_close(struct hs_file *file)
{
    for (size_t i = 0; i < HS_COUNT(file->layers); i++)
        hs_decompressor_close(file->layers[i].decompressor);
    hs_spool_close(&file->dump);
    hs_pool_clear(&file->pool);
    hs_file_open(file, file->importers);
}
