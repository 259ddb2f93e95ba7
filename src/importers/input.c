#include "importers/input.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/perfetto/perfetto.h"

enum { READ_SIZE = 256 << 10, FINGERPRINT_SIZE = 4096, CANCEL_POLL_MS = 100 };

static hs_status write_layer(void *context, struct hs_bytes bytes);

static struct hs_env *env_of(const struct hs_input *input)
{
    return input->trackers->pool.env;
}

void hs_input_open(struct hs_input *input, struct hs_trackers *trackers)
{
    *input = (struct hs_input){
        .trackers = trackers, .spool = hs_spool_new(&trackers->pool), .fingerprint = HS_FNV_START};
    for (size_t i = 0; i < HS_COUNT(input->layers); i++)
        input->layers[i].input = input;
}

/* Counted only at the end: there may be no trace yet to count it in. */
static hs_status note_corruption(void *inner_layer, const char *why)
{
    struct hs_layer *layer = inner_layer;
    if (!layer->input->corruptions++) {
        layer->input->first_corruption = why;
        layer->input->first_corruption_at = layer->size;
    }
    return HS_OK;
}

static hs_status pass_on(struct hs_layer *layer, struct hs_bytes bytes)
{
    return layer->decompressor ? hs_decompress(layer->decompressor, bytes)
                               : hs_perfetto_feed(layer->perfetto, bytes);
}

static hs_status open_layer(struct hs_layer *layer)
{
    struct hs_input *input = layer->input;
    uint32_t depth = (uint32_t)(layer - input->layers);
    struct hs_bytes start = hs_bytes_at(layer->start, HS_MIN(layer->size, HS_SNIFF_SIZE));
    const char *name;
    enum hs_format format = hs_sniff(start, &name);
    if (format == HS_FORMAT_PERFETTO) {
        HS_TRY(hs_perfetto_open(input->trackers, &input->spool, depth, &layer->perfetto));
    } else if (format == HS_FORMAT_FOREIGN) {
        return hs_fail(env_of(input), HS_FORMAT, "%s%s, not a Perfetto trace",
                       depth ? "the compressed data is " : "this is ",
                       name ? name : "some other kind of file");
    } else if (depth == HS_MAX_COMPRESSION_LAYERS) {
        return hs_fail(env_of(input), HS_LIMIT, "compressed more than %d times over",
                       HS_MAX_COMPRESSION_LAYERS);
    } else {
        struct hs_decompressor_sink sink = {write_layer, note_corruption, layer + 1};
        enum hs_codec codec = format == HS_FORMAT_ZSTD ? HS_CODEC_ZSTD : HS_CODEC_DEFLATE;
        HS_TRY(hs_decompressor_open(&input->trackers->pool, codec, sink, &layer->decompressor));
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

hs_status hs_input_feed(struct hs_input *input, struct hs_bytes bytes)
{
    struct hs_layer *outermost = input->layers;
    if (outermost->size < FINGERPRINT_SIZE)
        input->fingerprint = hs_fnv(input->fingerprint, hs_head(bytes, FINGERPRINT_SIZE - outermost->size));
    for (; bytes.size; bytes = hs_skip(bytes, READ_SIZE)) {
        HS_TRY(write_layer(outermost, hs_head(bytes, READ_SIZE)));
        HS_TRY(hs_progress(env_of(input), HS_STAGE_READ, outermost->size, input->total_size));
    }
    return HS_OK;
}

/* Waits in short steps, so that a load from a silent pipe can be cancelled. */
static hs_status read_some(struct hs_env *env, int fd, uint8_t *buffer, size_t *size)
{
    for (;;) {
        HS_TRY(hs_check_cancelled(env));
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, CANCEL_POLL_MS) <= 0)
            continue;
        ssize_t got = read(fd, buffer, READ_SIZE);
        if (got >= 0) {
            *size = (size_t)got;
            return HS_OK;
        }
        if (errno != EINTR && errno != EAGAIN)
            return hs_fail_io(env, "cannot read", errno);
    }
}

hs_status hs_input_read(struct hs_input *input, int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return hs_fail_io(env_of(input), "cannot read", errno);
    off_t start = S_ISREG(file.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    if (start >= 0 && start < file.st_size) {
        input->total_size = (uint64_t)(file.st_size - start);
        HS_TRY(hs_spool_use_file(&input->spool, fd, (uint64_t)start));
    }

    uint8_t *buffer = hs_realloc(&input->trackers->pool, NULL, READ_SIZE, 1);
    if (!buffer)
        return HS_NOMEM;
    for (size_t size = 1; size;) {
        HS_TRY(read_some(env_of(input), fd, buffer, &size));
        HS_TRY(hs_input_feed(input, hs_bytes_at(buffer, size)));
    }
    hs_free(&input->trackers->pool, buffer);
    return input->layers[0].size ? HS_OK : hs_fail(env_of(input), HS_FORMAT, "the file is empty");
}

static hs_status report_compression_damage(struct hs_input *input, bool cut, uint64_t size)
{
    struct hs_store *store = input->trackers->store;
    store->stats.scope = 0;
    if (input->corruptions) {
        *hs_stat(store, HS_STAT_DAMAGED_INPUT) += input->corruptions;
        HS_TRY(hs_warn(store, HS_STAT_DAMAGED_INPUT, hs_integer((int64_t)input->first_corruption_at),
                       "the compressed data is corrupt (%s); offsets count decompressed bytes",
                       input->first_corruption));
    }
    if (!cut)
        return HS_OK;
    *hs_stat(store, HS_STAT_TRUNCATED_INPUT) = 1;
    return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)size),
                   "the compressed data is cut off; offsets count decompressed bytes");
}

hs_status hs_input_finish(struct hs_input *input)
{
    if (!input->layers[0].size)
        return HS_OK;
    bool cut = false;
    struct hs_layer *layer = input->layers;
    for (;; layer++) {
        if (!layer->size && input->corruptions)
            return hs_fail(env_of(input), HS_FORMAT, "the compressed data is corrupt (%s)",
                           input->first_corruption);
        if (!layer->size)
            return hs_fail(env_of(input), HS_FORMAT, "the compressed data is %s",
                           cut ? "cut off at its start" : "empty");
        if (layer->size < HS_SNIFF_SIZE)
            HS_TRY(open_layer(layer));
        if (!layer->decompressor)
            break;
        cut |= hs_decompressor_end(layer->decompressor);
    }
    HS_TRY(report_compression_damage(input, cut, layer->size));
    return hs_perfetto_finish(layer->perfetto, input->fingerprint);
}

void hs_input_close(struct hs_input *input)
{
    for (size_t i = 0; i < HS_COUNT(input->layers); i++) {
        hs_decompressor_close(input->layers[i].decompressor);
        hs_perfetto_close(input->layers[i].perfetto);
    }
    hs_spool_close(&input->spool);
    hs_input_open(input, input->trackers);
}
