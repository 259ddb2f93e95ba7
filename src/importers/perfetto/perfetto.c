/* From bytes to packets: framing, compressed packets, and the damage that either can meet. */
#include <inttypes.h>

#include "importers/perfetto/payloads.h"

static hs_status note_inner_corruption(void *context, const char *why, bool is_checksum)
{
    (void)is_checksum;
    (void)why;
    ((struct hs_perfetto *)context)->inner_is_damaged = true;
    return HS_OK;
}

static hs_status note_inner_gap(void *context, uint64_t offset, uint64_t size, bool is_cut)
{
    (void)offset;
    (void)size;
    (void)is_cut;
    return note_inner_corruption(context, NULL, false);
}

static hs_status write_inner(void *context, struct hs_bytes bytes)
{
    return hs_framer_feed(&((struct hs_perfetto *)context)->inner_framer, bytes);
}

/* Warnings about it give the offset of the packet around it. */
static hs_status read_inner_packet(void *context, struct hs_bytes packet, uint64_t offset,
                                   uint64_t body_offset)
{
    (void)offset;
    (void)body_offset;
    struct hs_perfetto *importer = context;
    struct hs_compressed_packets nested;
    HS_TRY(hs_read_packet(importer, packet, HS_NOT_IN_FILE, &nested));
    importer->inner_is_damaged |= nested.bytes.data != NULL;
    return HS_OK;
}

static hs_status read_compressed(struct hs_perfetto *importer, struct hs_compressed_packets compressed)
{
    struct hs_decompressor **decompressor = &importer->packet_decompressors[compressed.codec];
    struct hs_decompressor_sink sink = {write_inner, note_inner_corruption, importer};
    if (!*decompressor)
        HS_TRY(hs_decompressor_open(importer->pool, compressed.codec, sink, decompressor));
    importer->inner_is_damaged = false;
    HS_TRY(hs_decompress(*decompressor, compressed.bytes));
    bool is_cut = hs_decompressor_end(*decompressor);
    HS_TRY(hs_framer_end(&importer->inner_framer));
    if (!is_cut && !importer->inner_is_damaged)
        return HS_OK;
    hs_count(importer->store, HS_STAT_INVALID_COMPRESSED_PACKET);
    return hs_warn(importer->store, HS_STAT_INVALID_COMPRESSED_PACKET, hs_packet_offset(importer),
                   "a compressed packet is corrupt or holds another; the whole packets in it are kept");
}

static hs_status read_packet(void *context, struct hs_bytes packet, uint64_t offset, uint64_t body_offset)
{
    struct hs_perfetto *importer = context;
    importer->offset = offset;
    struct hs_compressed_packets compressed;
    HS_TRY(hs_read_packet(importer, packet, importer->file.is_in_spool ? body_offset : HS_NOT_IN_FILE,
                          &compressed));
    return compressed.bytes.data ? read_compressed(importer, compressed) : HS_OK;
}

static hs_status report_gap(void *context, uint64_t offset, uint64_t size, bool is_cut)
{
    struct hs_perfetto *importer = context;
    struct hs_store *store = importer->store;
    hs_enter_machine(importer, importer->machines.at[0]);
    if (is_cut) {
        *hs_stat(store, HS_STAT_TRUNCATED_INPUT) = 1;
        return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)offset),
                       "the trace is cut off inside a packet, whose %" PRIu64 " bytes are skipped", size);
    }
    hs_count(store, HS_STAT_DAMAGED_INPUT);
    return hs_warn(store, HS_STAT_DAMAGED_INPUT, hs_integer((int64_t)offset),
                   "the trace is damaged%s; %" PRIu64 " bytes are skipped",
                   size > HS_MAX_PACKET_SIZE ? ", or has a packet over the limit of 256 MiB" : "", size);
}

hs_status hs_perfetto_open(struct hs_trackers *trackers, struct hs_spool *spool, struct hs_perfetto **out)
{
    struct hs_pool *pool = &trackers->pool;
    struct hs_perfetto *importer = hs_alloc(pool, 1, sizeof *importer);
    if (!importer)
        return HS_NOMEM;
    *importer = (struct hs_perfetto){
        .trackers = trackers,
        .store = trackers->store,
        .pool = pool,
        .spool = spool,
        .text = hs_buffer_new(pool),
        .inner_framer =
            hs_framer_new(pool, (struct hs_framer_sink){read_inner_packet, note_inner_gap, importer}),
    };
    *out = importer;
    return HS_OK;
}

hs_status hs_perfetto_begin_file(struct hs_perfetto *importer, uint32_t trace_id, hs_string name,
                                 bool is_in_spool)
{
    importer->file = (struct hs_trace_file){
        .id = trace_id, .name = name, .is_in_spool = is_in_spool, .first_queued = importer->queue.count};
    importer->latest_ts = 0;
    hs_free(importer->pool, importer->framer.held.at);
    importer->framer =
        hs_framer_new(importer->pool, (struct hs_framer_sink){read_packet, report_gap, importer});
    return hs_enter_packet_machine(importer, 0, true);
}

hs_status hs_perfetto_feed(struct hs_perfetto *importer, struct hs_bytes bytes)
{
    return hs_framer_feed(&importer->framer, bytes);
}

hs_status hs_perfetto_end_file(struct hs_perfetto *importer)
{
    HS_TRY(hs_framer_end(&importer->framer));
    /* Any binary file that starts with a line feed gets this far. */
    if (importer->framer.saw_gap && !importer->framer.saw_real_packet &&
        importer->queue.count == importer->file.first_queued)
        return hs_fail(importer->pool->env, HS_FORMAT,
                       "not a Perfetto trace, or cut off before its first packet ends");
    return hs_describe_trace(importer);
}

bool hs_perfetto_has_uuid(const struct hs_perfetto *importer)
{
    return importer->has_uuid;
}

void hs_perfetto_close(struct hs_perfetto *importer)
{
    for (size_t i = 0; importer && i < HS_COUNT(importer->packet_decompressors); i++)
        hs_decompressor_close(importer->packet_decompressors[i]);
}
